// Which incident a faulty episode belongs to. Being near in time is never reason enough: it takes the same symptom
// with the same start, or the same entity with a symptom that came with the incident or follows from its cause.

import { clockOf, isWithin } from '../../feed/distance.js';
import type { Feed } from '../../feed/feed.js';
import { median } from '../../feed/lists.js';
import { DAY } from '../../feed/time.js';
import { traitsOf } from '../diagnose/causes.js';
import { accountsFor } from '../diagnose/diagnose.js';
import { type Episode, hasTrait, SYMPTOMS, type Symptom, Trait } from '../episodes/episode.js';
import { gravePeriods, Pooling } from '../episodes/thresholds.js';
import { INCIDENTS, togetherPeriods } from './thresholds.js';
import { isLive, isOpen, isPresent, type Member, membersIn, type Onset, shows, type Tracked } from './tracked.js';

const ODD_VALUES: Symptom[] = ['shift', 'low', 'high', 'spike', 'wide', 'erratic'];

/** An amount that is off shows as low at one time and as high at another. */
const isSameSort = (a: Symptom, b: Symptom): boolean =>
  a === b || [a, b].every((one) => one !== 'shift' && ODD_VALUES.includes(one));

const sizeOf = ({ symptom, observed, expected }: Episode): number =>
  ((symptom === 'low' || symptom === 'high' || symptom === 'shift') && Math.log(observed / expected)) || 0;

export function onsetOf(episodes: readonly Episode[]): Onset {
  const shared = episodes.some(({ entity }) => entity !== episodes[0].entity);
  const [{ symptom, check, field }] = episodes;
  const since = median(
    episodes.map((episode) => episode.since),
    'upper',
  );
  const size = median(episodes.map(sizeOf));
  const chronic = episodes.some((episode) => hasTrait(episode, Trait.intermittent) || episode.severity === 'critical');
  const crept = episodes.some((episode) => hasTrait(episode, Trait.crept));
  return { symptom, check, field, crept, since, size: Number.isFinite(size) ? size : 0, shared, chronic };
}

export class Grouping {
  private readonly grave: number;
  private readonly together: number;
  private readonly vague: number;

  /** `due` is the periods of a session. */
  constructor(
    private readonly feed: Feed,
    due: number,
  ) {
    this.grave = gravePeriods(feed);
    this.vague = due + 2 * this.grave;
    this.together = togetherPeriods(feed);
  }

  /** How an episode is tied to an incident by its own entity's `members`, if it is. */
  tie(tracked: Tracked, members: readonly Member[], episode: Episode): 'follows' | 'together' | undefined {
    if (members.some(({ released, symptom, idle }) => released && symptom === episode.symptom && idle <= 0))
      return undefined;
    if (tracked.fault) {
      const { entities, fields = [], alerted } = tracked.incident;
      const isNamed = entities.length === 0 || entities.includes(episode.entity);
      if (!tracked.fault.quiet && isNamed && tracked.fault.explains?.includes(episode.symptom)) return 'follows';
      const isSame = alerted && isNamed && fields.includes(episode.field);
      return isSame && ['low', 'high', 'wide', 'erratic'].includes(episode.symptom) ? 'follows' : undefined;
    }
    const present = members.filter((member) => isPresent(member) && member.state !== 'accepted');
    // A wrong clock shows in only some of its entities, and bends the values of all.
    const isShifted = tracked.diagnosis.cause === 'clock' && tracked.idle === 0 && ODD_VALUES.includes(episode.symptom);
    if (
      isOpen(tracked) &&
      isShifted &&
      tracked.incident.entities.includes(episode.entity) &&
      episode.symptom !== 'shift'
    )
      return 'follows';
    if (!isOpen(tracked) || present.length === 0) return undefined;
    const { cause } = tracked.diagnosis;
    // While most of an entity's records are invalid, the rest are no fair sample of it.
    const isSampled =
      cause === 'invalid' &&
      present.some(
        ({ symptom, idle, state }) =>
          symptom === 'invalid' && idle <= 0 && state !== 'suspect' && tracked.idle <= this.together,
      );
    const follows =
      cause === 'invalid'
        ? isSampled && traitsOf(cause).explains.includes(episode.symptom)
        : accountsFor(this.feed, tracked.diagnosis, episode);
    if (tracked.incident.id && follows) return 'follows';
    // Odd values that fit no cause say nothing new of an entity whose values are known to be wrong.
    const isVague = episode.symptom === 'wide' || episode.symptom === 'erratic';
    if (isVague && present.some(({ symptom }) => symptom !== 'duplicate' && symptom !== 'schema')) return 'follows';
    const isAdrift = (member: Member) => member.field === episode.field || hasTrait(member, Trait.crept);
    if (hasTrait(episode, Trait.crept) && present.some(isAdrift)) return 'follows';
    // It may be the cause of what the incident has seen so far.
    const { symptom: own, field } = episode;
    const causes = (member: Member) =>
      (own === 'precision' || own === 'twin' || own === 'clock') &&
      member.idle <= 0 &&
      [member.field, ''].includes(field) &&
      traitsOf(own).explains.includes(member.symptom);
    if (traitsOf(cause).rank > traitsOf('precision').rank && present.some(causes)) return 'together';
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

  /** Whether a member's entity had no valid records until an onset. */
  hid({ symptom, lastShown }: Member, { since }: Onset): boolean {
    return (symptom === 'missing' || symptom === 'invalid') && isWithin(this.feed, lastShown, since, this.together + 1);
  }

  /** Whether an entity that left an open incident a moment ago is back with the same symptom. */
  returnsTo(tracked: Tracked, { key, since, field, symptom }: Episode): boolean {
    const member = tracked.members[key];
    if (!isOpen(tracked) || member?.released || member?.state === 'accepted') return false;
    // An incident that keeps coming waits for just this, in any entity.
    if (tracked.isRepeat && tracked.sent.opened > 1)
      return tracked.onsets.some((own) => own.field === field && isSameSort(own.symptom, symptom));
    if (!member) return false;
    return isWithin(
      this.feed,
      member.lastShown,
      since,
      SYMPTOMS[member.symptom].onset === 'vague' ? this.vague : this.grave,
    );
  }

  /**
   * Whether a fault that comes and goes is spreading to an episode's entity. Such a one has no start to share, and
   * shows as one symptom here and another there. It must be in the same field, and have shown a moment ago.
   */
  spreadsTo(tracked: Tracked, episode: Episode): boolean {
    const { entity, symptom, field, check } = episode;
    if (isOpen(tracked) && hasTrait(episode, Trait.crept)) {
      const isNamed = tracked.incident.entities.includes(entity);
      if (tracked.onsets.some((own) => own.crept && (isNamed || (own.shared && own.field === field)))) return true;
    }
    if (!isOpen(tracked) || tracked.idle > this.grave) return false;
    const isAlike = (member: Member) =>
      ODD_VALUES.includes(symptom)
        ? ODD_VALUES.includes(member.symptom)
        : member.symptom === symptom && tracked.checks.includes(check);
    const alike = membersIn(tracked).filter((member) => member.field === field && !member.follows && isAlike(member));
    const isRagged = (member: Member) =>
      member.idle <= 0 && (SYMPTOMS[member.symptom].onset === 'vague' || (member.traits & Trait.intermittent) !== 0);
    const hasPaused = ({ state, streak }: Member) =>
      ODD_VALUES.includes(symptom) && state === 'recovering' && streak < this.together + 1;
    return alike.some((member) => isRagged(member) || hasPaused(member));
  }

  /** Whether an episode is a straggler: a shared fault has the same sort of symptom in its field, in most of the feed or just now. */
  trails(tracked: Tracked, { symptom, field, since }: Episode, live: number): boolean {
    const { onsets, idle, incident } = tracked;
    const isAlike = (other: Onset | Member) => other.field === field && isSameSort(other.symptom, symptom);
    const shared = incident.entities.length >= Pooling.fewest ? onsets.filter(isAlike) : [];
    if (shared.length === 0 || idle > 0 || !isOpen(tracked)) return false;
    if (symptom === 'erratic' && shared.some((onset) => isWithin(this.feed, onset.since, since, this.grave)))
      return true;
    return membersIn(tracked).filter((member) => isAlike(member) && shows(member)).length > INCIDENTS.most * live;
  }

  /** Whether other entities' fault, with its `onset`, is the one that an incident is about. */
  shares(tracked: Tracked, onset: Onset): boolean {
    if (!isLive(tracked)) return false;
    if (tracked.recurrence && this.returnsDaily(tracked, onset)) return true;
    return (
      isOpen(tracked) &&
      tracked.onsets.some((own) => {
        // One fault in a field can show as a step in some entities and as a freeze in others.
        if (own.symptom !== onset.symptom)
          return (
            own.shared &&
            onset.shared &&
            own.field !== '' &&
            own.field === onset.field &&
            isWithin(this.feed, own.since, onset.since, Math.min(1, this.grave - 3))
          );
        // One entity's odd value and another's in another field have nothing in common but the time.
        if (ODD_VALUES.includes(own.symptom) && own.field !== onset.field && !own.shared && !onset.shared) return false;
        // A creep's start is too vague to tie it to a step, so their sizes must agree too.
        if (own.crept || onset.crept)
          return (
            own.field === onset.field &&
            isWithin(this.feed, own.since, onset.since, this.vague) &&
            (own.crept === onset.crept || Math.abs(own.size - onset.size) < Math.log(INCIDENTS.stepFromCreep))
          );
        if (own.chronic && onset.chronic && own.check === onset.check) return true;
        // Two splits on one day are two events.
        if ((own.check === 'split' || onset.check === 'split') && Math.abs(own.size - onset.size) > 0.1 && !own.shared)
          return false;
        const { onset: sharpness } = SYMPTOMS[own.symptom];
        if (sharpness === 'vague')
          return own.check === onset.check && isWithin(this.feed, own.since, onset.since, this.vague);
        return isWithin(
          this.feed,
          own.since,
          onset.since,
          own.shared || sharpness === 'gradual' ? this.grave : this.together,
        );
      })
    );
  }

  /** Whether a suspect, too slight to be a fault alone, is part of an incident's shared one. */
  isLatecomer(tracked: Tracked, episode: Episode, time: number): boolean {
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
      // A short gap or rest of its own may fall together with the fault by chance.
      if (
        ['missing', 'frozen', 'zero'].includes(symptom) &&
        isWithin(this.feed, episode.since, time, Math.min(1, this.grave - 3))
      )
        return false;
      const reach = SYMPTOMS[symptom].onset !== 'sharp' || episode.since < since ? this.together : INCIDENTS.latecomer;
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
    if (!tracked.onsets.some(({ symptom }) => isSameSort(symptom, onset.symptom))) return undefined;
    const isDaily = this.returnsDaily(tracked, onset);
    if (!isDaily && !isWithin(this.feed, resolved, onset.since, this.grave)) return undefined;
    const known = new Set(named);
    const common = entities.filter((entity) => known.has(entity)).length;
    if (2 * common < Math.max(entities.length, named.length)) return undefined;
    return isDaily ? 'daily' : 'soon';
  }

  /** Whether a fault is in the same entities and field as an incident that recovered within the last session. */
  repeats({ incident, onsets }: Tracked, onset: Onset, entities: readonly string[]): boolean {
    const { resolved, resolution, alerted } = incident;
    if (resolved === undefined || resolution !== 'recovered' || !alerted || onset.symptom === 'missing') return false;
    return (
      onsets.some(({ symptom, field }) => isSameSort(symptom, onset.symptom) && field === onset.field) &&
      entities.every((entity) => incident.entities.includes(entity)) &&
      isWithin(this.feed, resolved, onset.since, this.vague)
    );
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
