import type { Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { pushTo } from '../../feed/lists.js';
import { plural } from '../../feed/words.js';
import type { Violation } from '../findings.js';
import { compareText } from '../monitor/order.js';
import { Fingerprint, type Fingerprints } from '../tally.js';
import { type Episode, episodeKey } from './episode.js';
import { confirm, improve, newEpisodeState, Phase, Slot, snapshot, worsen } from './machine.js';
import { Copy, Recovery } from './thresholds.js';

/** An entity whose latest records equal another's. Plain JSON. */
interface Match {
  entity: string;
  other: string;
  numbers: number[];
  /** Set if the other one stepped onto this one's values, so that this one is sound. */
  isSource: boolean;
  /** The latest session in which they matched during a warm-up, and how many such there have been. */
  day: number;
  sessions: number;
}

/** Plain JSON. */
export interface TwinState {
  matches: Match[];
  /** Entities that have shared a source from the start, each with a name for that source. */
  aliases: [entity: string, source: string][];
}

export const newTwinState = (): TwinState => ({ matches: [], aliases: [] });

/** One of two twins is the one that changed if its step was this many times the other's. */
const CLEARLY_LARGER = 2;

/** The places of the entities that have each hash, for the hashes that several have. */
function collisions({ entities, numbers }: Fingerprints): number[][] {
  const hashes = new Float64Array(entities.length);
  for (let i = 0; i < hashes.length; i++) hashes[i] = numbers[i * Fingerprint.width];
  const sorted = hashes.slice().sort();
  const repeated = new Set<number>();
  for (let i = 1; i < sorted.length; i++) if (sorted[i] === sorted[i - 1]) repeated.add(sorted[i]);
  const groups = new Map<number, number[]>();
  for (let i = 0; i < hashes.length && repeated.size > 0; i++)
    if (repeated.has(hashes[i])) pushTo(groups, hashes[i], i);
  return [...groups.values()].map((group) => group.sort((a, b) => compareText(entities[a], entities[b])));
}

/** Finds entities that have begun to carry another's records. */
export class Twins {
  private readonly matches: Map<string, Match>;
  private readonly aliases: Map<string, string>;

  constructor(
    private readonly feed: Feed,
    state: TwinState,
  ) {
    this.matches = new Map(state.matches.map((match) => [match.entity, match]));
    this.aliases = new Map(state.aliases);
  }

  get state(): TwinState {
    return {
      matches: [...this.matches.values()].sort((a, b) => compareText(a.entity, b.entity)),
      aliases: [...this.aliases].sort(([a], [b]) => compareText(a, b)),
    };
  }

  advance(session: Session, period: number, prints: Fingerprints): { episodes: Episode[]; violations: Violation[] } {
    const violations: Violation[] = [];
    const matched = new Set<string>();
    for (const group of prints.entities.length > 1 ? collisions(prints) : []) {
      const members = new Map(group.map((place) => [prints.entities[place], place]));
      for (const place of group) {
        const other = this.partnerOf(prints.entities[place], members);
        if (other === undefined) continue;
        if (this.match(session, period, prints, place, other, violations)) matched.add(prints.entities[place]);
      }
    }
    if (this.matches.size === 0) return { episodes: [], violations };
    for (const entity of prints.entities) {
      const match = matched.has(entity) ? undefined : this.matches.get(entity);
      if (match) improve(match.numbers, Infinity, Recovery.periods, session.due);
      if (match?.numbers[Slot.phase] === Phase.healthy) this.matches.delete(entity);
    }
    const episodes = [...this.matches.values()].flatMap(({ entity, other, numbers, isSource }) => {
      if (isSource || numbers[Slot.phase] === Phase.suspect) return [];
      const subject = {
        key: episodeKey(entity, 'twin', ''),
        entity,
        symptom: 'twin',
        field: '',
        check: 'twin',
      } as const;
      return { ...snapshot(numbers, subject), detail: other };
    });
    return { episodes, violations };
  }

  forget(entity: string): void {
    this.matches.delete(entity);
  }

  /** The place of the entity that one has matched before, or else of the first that is not its alias. */
  private partnerOf(entity: string, members: ReadonlyMap<string, number>): number | undefined {
    const known = members.get(this.matches.get(entity)?.other ?? '');
    if (known !== undefined) return known;
    const source = this.aliases.get(entity);
    for (const [other, place] of members)
      if (other !== entity && (!source || this.aliases.get(other) !== source)) return place;
    return undefined;
  }

  /** Returns whether the entity has a match. */
  private match(
    session: Session,
    period: number,
    prints: Fingerprints,
    place: number,
    otherPlace: number,
    violations: Violation[],
  ): boolean {
    const [entity, other] = [prints.entities[place], prints.entities[otherPlace]];
    const both = (number: Fingerprint) =>
      [place, otherPlace].map((at) => prints.numbers[at * Fingerprint.width + number]);
    const informations = both(Fingerprint.information);
    let evidence = Math.min(...informations.map(Math.abs));
    let match = this.matches.get(entity);
    if (match && match.numbers[Slot.phase] !== Phase.suspect) match.other = other;
    if (match?.other !== other) {
      // The more entities there are, the likelier it is that some other has this record.
      evidence -= Math.log10(prints.entities.length - 1);
      if (evidence <= 0) return false;
      const [step, otherStep] = both(Fingerprint.step);
      match = {
        entity,
        other,
        numbers: newEpisodeState(),
        isSource: otherStep > CLEARLY_LARGER * step,
        day: 0,
        sessions: 0,
      };
      this.matches.set(entity, match);
    }
    const time = session.starts[period];
    worsen(match.numbers, time, evidence);
    if (match.numbers[Slot.phase] !== Phase.suspect || match.numbers[Slot.evidence] < Copy.twinEvidence) return true;
    if (informations.some((information) => information < 0) || match.sessions >= Copy.aliasSessions - 1)
      this.learnAlias(session, match);
    else {
      confirm(match.numbers);
      const detail = `the same ${plural(this.feed.settings.words.record)} as ${this.feed.nameOf(other)}`;
      if (!match.isSource)
        violations.push({
          entity,
          time,
          detected: time,
          type: 4,
          check: 'twin',
          field: '',
          score: Copy.evidence,
          detail,
        });
    }
    return true;
  }

  private learnAlias({ day }: Session, match: Match): void {
    if (match.day !== day) match.sessions++;
    match.day = day;
    if (match.sessions < Copy.aliasSessions) return;
    const { entity, other } = match;
    const source = this.aliases.get(other) ?? this.aliases.get(entity) ?? other;
    for (const one of [entity, other]) {
      this.aliases.set(one, source);
      this.matches.delete(one);
    }
  }
}
