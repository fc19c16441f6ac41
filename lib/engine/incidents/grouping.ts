// Which incident a faulty episode belongs to. Being near in time is never reason enough: it takes the same symptom
// with the same start, or the same entity with a symptom that came with the incident or follows from its cause.
import type { Feed } from '../../feed/feed.js';
import { median } from '../../feed/lists.js';
import { DAY } from '../../feed/time.js';
import { traitsOf } from '../diagnose/diagnose.js';
import { type Episode, hasTrait, SYMPTOMS, Trait } from '../episodes/episode.js';
import { gravePeriods, Pooling } from '../episodes/thresholds.js';
import { clockOf, isWithin } from './distance.js';
import { INCIDENTS, togetherPeriods } from './thresholds.js';
import { isLive, isOpen, isPresent, type Member, type Onset, type Tracked } from './tracked.js';

const sizeOf = ({ symptom, observed, expected }: Episode): number =>
  ((symptom === 'low' || symptom === 'high' || symptom === 'shift') && Math.log(observed / expected)) || 0;

export function onsetOf(episodes: readonly Episode[]): Onset {
  const shared = episodes.some(({ entity }) => entity !== episodes[0].entity);
  const [{ symptom, check }] = episodes;
  const since = episodes.map((episode) => episode.since).sort((a, b) => a - b)[episodes.length >> 1];
  const size = median(episodes.map(sizeOf));
  const chronic = episodes.some((episode) => hasTrait(episode, Trait.intermittent) || episode.severity === 'critical');
  return { symptom, check, since, size: Number.isFinite(size) ? size : 0, shared, chronic };
}

export class Grouping {
  private readonly grave: number;
  private readonly together: number;

  constructor(private readonly feed: Feed) {
    this.grave = gravePeriods(feed);
    this.together = togetherPeriods(feed);
  }

  /** How an episode is tied to an incident by its own entity's `members`, if it is. */
  tie(tracked: Tracked, members: readonly Member[], episode: Episode): 'follows' | 'together' | undefined {
    if (members.some(({ released, symptom, idle }) => released && symptom === episode.symptom && idle <= 0))
      return undefined;
    const present = members.filter((member) => isPresent(member) && member.state !== 'accepted');
    if (!isOpen(tracked) || present.length === 0) return undefined;
    const { cause, fields } = tracked.diagnosis;
    const leader = (name: string) => this.feed.fields.find((field) => field.name === name)?.follows ?? name;
    const isOwnField =
      !episode.field || fields.length === 0 || cause === 'split' || fields.map(leader).includes(leader(episode.field));
    // While most of an entity's records are invalid, the rest are no fair sample of it.
    const isSampled =
      cause === 'invalid' &&
      present.some(
        ({ symptom, idle, state }) =>
          symptom === 'invalid' && idle <= 0 && state !== 'suspect' && tracked.idle <= this.together,
      );
    const { explains } = traitsOf(cause);
    if (tracked.incident.id && explains.includes(episode.symptom) && (cause === 'invalid' ? isSampled : isOwnField))
      return 'follows';
    const cameWith = ({ symptom, since, lastShown }: Member) => {
      // While records are missing, any other episode only seems to go on.
      const pair = [symptom, episode.symptom];
      if (pair.includes('missing') && !pair.includes('clock')) return false;
      const isSharp = SYMPTOMS[symptom].onset === 'sharp' && SYMPTOMS[episode.symptom].onset === 'sharp';
      return (
        episode.since <= lastShown && isWithin(this.feed, since, episode.since, isSharp ? this.together : this.grave)
      );
    };
    return present.some(cameWith) ? 'together' : undefined;
  }

  /** Whether other entities' fault, with its `onset`, is the one that an incident is about. */
  shares(tracked: Tracked, onset: Onset): boolean {
    if (!isLive(tracked)) return false;
    if (tracked.recurrence && this.returnsDaily(tracked, onset)) return true;
    return (
      isOpen(tracked) &&
      tracked.onsets.some((own) => {
        if (own.symptom !== onset.symptom) return false;
        if (own.chronic && onset.chronic && own.check === onset.check) return true;
        // Two splits on one day are two events.
        if ((own.check === 'split' || onset.check === 'split') && Math.abs(own.size - onset.size) > 0.1 && !own.shared)
          return false;
        const isWide = own.shared || SYMPTOMS[own.symptom].onset === 'gradual';
        return isWithin(this.feed, own.since, onset.since, isWide ? this.grave : this.together);
      })
    );
  }

  /** Whether a suspect, too slight to be a fault alone, is part of an incident's shared one. */
  isLatecomer(tracked: Tracked, episode: Episode): boolean {
    if (tracked.idle > 0 || episode.evidence < Pooling.joining) return false;
    return tracked.onsets.some(({ symptom, check, since, size, shared }) => {
      if (!shared || symptom !== episode.symptom) return false;
      if (symptom === 'low' || symptom === 'high') {
        const isAlike = check === episode.check && sizeOf(episode) / size >= INCIDENTS.alikeSize;
        const isNamed = episode.key in tracked.members;
        return (
          isAlike &&
          (isNamed ||
            (episode.evidence >= Pooling.driftEvidence && isWithin(this.feed, since, episode.since, this.grave)))
        );
      }
      const reach =
        SYMPTOMS[symptom].onset === 'gradual' || episode.since < since ? this.together : INCIDENTS.latecomer;
      return (
        (check === episode.check || symptom === 'shift') &&
        isWithin(this.feed, since, episode.since, Math.min(reach, this.grave - 2))
      );
    });
  }

  /** How a fault is the return of an incident that has recovered: soon after its end, or at its time on the next day. */
  relapse(tracked: Tracked, onset: Onset, entities: readonly string[]): 'soon' | 'daily' | undefined {
    const { resolved, resolution, alerted, entities: named } = tracked.incident;
    if (resolved === undefined || resolution !== 'recovered' || !alerted) return undefined;
    if (!tracked.onsets.some(({ symptom }) => symptom === onset.symptom)) return undefined;
    const isDaily = this.returnsDaily(tracked, onset);
    if (!isDaily && !isWithin(this.feed, resolved, onset.since, this.grave)) return undefined;
    const known = new Set(named);
    const common = entities.filter((entity) => known.has(entity)).length;
    if (2 * common < Math.max(entities.length, named.length)) return undefined;
    return isDaily ? 'daily' : 'soon';
  }

  private returnsDaily({ onsets, recurrence }: Tracked, { symptom, since }: Onset): boolean {
    const { feed } = this;
    const isAtClock = (clock: number) => Math.abs(clockOf(feed, since) - clock) <= this.together * feed.period;
    if (feed.period === DAY) return false;
    if (recurrence) return isAtClock(recurrence.clock) && onsets.some((own) => own.symptom === symptom);
    return onsets.some(
      (own) =>
        own.symptom === symptom &&
        isAtClock(clockOf(feed, own.since)) &&
        feed.calendar.after(feed.zone.dayOf(own.since)).day === feed.zone.dayOf(since),
    );
  }
}
