import type { Session } from '../../feed/calendar.js';
import { isWithin } from '../../feed/distance.js';
import type { Feed } from '../../feed/feed.js';
import type { Exclusion } from '../entity/training.js';
import { SYMPTOMS } from '../episodes/episode.js';
import { compareText } from '../monitor/order.js';
import type { Tracked } from './tracked.js';

/** What a session's incidents keep from the baselines: each member's field, from its start to just after its end. */
export function exclusionsOf(feed: Feed, incidents: readonly Tracked[], { starts, periods }: Session): Exclusion[] {
  const periodOf = (time: number) => (time <= starts[0] ? 0 : starts.findIndex((start) => start >= time));
  const between = (entity: string, field: string, since: number, lastShown: number): Exclusion[] =>
    lastShown >= starts[0]
      ? [[entity, field, periodOf(since), Math.min(periods, periodOf(lastShown) + 2)]]
      : isWithin(feed, lastShown, starts[0], 1)
        ? [[entity, field, 0, 1]]
        : [];
  const exclusions = incidents.flatMap(({ members, fault, accepted }) => {
    if (accepted) return [];
    if (fault) return fault.biases ? between('', '', fault.since, fault.lastShown) : [];
    return Object.values(members).flatMap(({ entity, symptom, field, since, lastShown, state, follows }) => {
      const isHeld =
        SYMPTOMS[symptom].biases && entity !== '' && !(follows && state === 'suspect' && symptom === 'shift');
      return isHeld ? between(entity, field, since, lastShown) : [];
    });
  });
  return exclusions.sort((a, b) => compareText(a.join(), b.join()));
}
