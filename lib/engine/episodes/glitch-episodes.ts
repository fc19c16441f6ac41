import type { Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import type { Violation } from '../findings.js';
import { presetOf } from '../presets/preset.js';
import { type Episode, episodeKey, type Symptom } from './episode.js';
import {
  confirm,
  improve,
  isReported,
  newEpisodeState,
  Phase,
  Slot,
  type Subject,
  snapshot,
  worsen,
} from './machine.js';
import { fewestShared } from './pooling.js';
import { Glitches, gravePeriods, Recovery, scatteredEvidence } from './thresholds.js';

/** An entity's glitches of one sort, over time. Plain JSON. */
export interface GlitchEpisode extends Subject, Pick<Episode, 'file' | 'detail' | 'severity'> {
  numbers: number[];
  /** The latest session with a glitch, and how many in a row have had one. */
  day: number;
  sessions: number;
}

/** These are judged with the uploads, at the close, or by a check that keeps an episode of its own. */
const JUDGED_ELSEWHERE = new Set([
  ...['late', 'file', 'minimum-records', 'columns', 'divergence', 'fit', 'tr', 'gap', 'flat-run', 'stale-repeat'],
  ...['zero-run', 'time-shift', 'replayed', 'twin', 'lost-digits', 'no-range', 'faint', 'noise', 'cycle', 'empty-run'],
]);

function isExtreme(feed: Feed, { check, field, observed, expected = 0, low = 0, high = 0 }: Violation): boolean {
  // A level's own steps have an episode that follows them.
  const standsAlone = check === 'bad-tick' ? feed.field(field).follows : check.endsWith('-outlier');
  if (!standsAlone || typeof observed !== 'number') return false;
  const { news } = presetOf(feed);
  if (news && check === 'bad-tick') return Math.abs(Math.log(observed / expected)) >= news.extremeStep;
  return (observed - expected) / ((observed > expected ? high : low) - expected) >= Glitches.extreme;
}

function subjectOf(feed: Feed, glitch: Violation): Subject | undefined {
  const { entity, check, field, score, severity } = glitch;
  const subject = (symptom: Symptom, about: string, scope = about) => ({
    key: episodeKey(entity, symptom, scope),
    entity,
    symptom,
    field: about,
    check,
  });
  if (severity === 'info' || (!severity && (JUDGED_ELSEWHERE.has(check) || glitch.run))) return undefined;
  if (severity) return subject('invalid', field, check);
  if (entity === '' && check !== 'unreadable') return undefined;
  if (check === 'duplicate' || check === 'restated') return subject('duplicate', '');
  if (check === 'missing') return subject('empty', field);
  if (score === undefined) return subject('invalid', field, `${check} ${field}`);
  if (isExtreme(feed, glitch)) return subject('spike', field);
  return subject('erratic', feed.fields.find(({ name }) => name === field)?.follows ?? field);
}

/** Episodes made of glitches: breaches of hard rules, repeated rows, extreme values, and any others that keep coming. */
export class GlitchEpisodes {
  private readonly open: Map<string, GlitchEpisode>;
  private readonly grave: number;

  constructor(
    private readonly feed: Feed,
    state: readonly GlitchEpisode[],
  ) {
    this.open = new Map(state.map((episode) => [episode.key, episode]));
    this.grave = gravePeriods(feed);
  }

  get state(): GlitchEpisode[] {
    return [...this.open.values()];
  }

  get isEmpty(): boolean {
    return this.open.size === 0;
  }

  /** Takes a period's glitches. `isUnseen` says which entities sent nothing that could show a recovery. */
  advance(
    session: Session,
    period: number,
    glitches: readonly Violation[],
    live: number,
    isUnseen: (entity: string) => boolean,
  ): Episode[] {
    const hit = new Map<string, number>();
    for (const glitch of glitches) {
      const subject = subjectOf(this.feed, glitch);
      if (!subject) continue;
      const rows = (hit.get(subject.key) ?? 0) + 1;
      hit.set(subject.key, rows);
      if (rows === 1) this.worsen(session, period, subject, glitch);
      // Rows that name no entity count as many entities would.
      if (subject.entity === '' && rows >= fewestShared(live)) this.confirm(subject.key);
    }
    const episodes: Episode[] = [];
    for (const episode of this.open.values()) {
      const { key, numbers, file, detail, severity } = episode;
      if (!hit.has(key) && period < session.due && !isUnseen(episode.entity)) this.improve(session, episode);
      if (numbers[Slot.phase] === Phase.healthy) this.open.delete(key);
      else if (isReported(numbers) && (episode.symptom !== 'erratic' || numbers[Slot.phase] !== Phase.suspect))
        episodes.push({ ...snapshot(numbers, episode, file), detail, severity });
    }
    return episodes;
  }

  /** Makes a suspect faulty, so that it has to recover. */
  confirm(key: string): void {
    const episode = this.open.get(key);
    if (episode) confirm(episode.numbers);
  }

  forget(isOver: (episode: GlitchEpisode) => boolean): void {
    for (const episode of this.open.values()) if (isOver(episode)) this.open.delete(episode.key);
  }

  private worsen(session: Session, period: number, subject: Subject, glitch: Violation): void {
    const { detail, severity, file, observed, expected } = glitch;
    let episode = this.open.get(subject.key);
    if (!episode) {
      const value = observed === undefined || severity ? undefined : `the value is ${observed}`;
      episode = {
        ...subject,
        numbers: newEpisodeState(),
        day: session.day,
        sessions: 1,
        detail: detail ?? value,
        severity,
      };
      this.open.set(subject.key, episode);
    }
    const { numbers, symptom } = episode;
    if (episode.day !== session.day) episode.sessions++;
    Object.assign(episode, { day: session.day, file });
    worsen(numbers, session.starts[period], Glitches.evidence);
    if (numbers[Slot.phase] !== Phase.suspect) return;
    numbers[Slot.observed] = typeof observed === 'number' ? observed : 0;
    numbers[Slot.expected] = expected ?? 0;
    const affected = numbers[Slot.affected];
    const isFault =
      symptom === 'erratic'
        ? affected >= Glitches.fewest && numbers[Slot.evidence] >= scatteredEvidence(this.grave)
        : affected >= Math.min(this.grave, Glitches.breaches) || episode.sessions >= Glitches.breachSessions;
    if (isFault || symptom === 'spike' || severity === 'critical') confirm(numbers);
  }

  private improve({ day, due }: Session, { numbers, symptom, day: latest }: GlitchEpisode): void {
    const allowed = this.feed.settings.adaptive.falseFlagsPer1000;
    // A suspect breach is forgotten once a whole session has passed without another.
    const isStale = numbers[Slot.sound] + 1 >= due && this.feed.calendar.after(latest).day < day;
    const decay = symptom === 'erratic' ? Glitches.decay * Math.max(1, allowed / 3) : isStale ? Infinity : 0;
    improve(numbers, decay, Math.max(Recovery.periods, symptom === 'spike' ? 0 : this.grave), due);
  }
}
