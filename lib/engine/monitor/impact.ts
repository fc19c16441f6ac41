import type { Feed } from '../../feed/feed.js';
import { HOUR } from '../../feed/time.js';
import { type Episode, isShowing, SYMPTOMS } from '../episodes/episode.js';
import { fewestShared } from '../episodes/pooling.js';
import { gravePeriods } from '../episodes/thresholds.js';
import { INCIDENTS } from '../incidents/thresholds.js';
import { isLive, isOpen, membersIn, shows, type Tracked } from '../incidents/tracked.js';

/** What a period's episodes and incidents mean for the hourly steps and the report. Plain JSON. */
export interface Impact {
  /** Whether a shared fault showed that would bend a baseline. */
  spoiled: boolean;
  /** The records that were absent for a reason that the minute clock is following. */
  excused: number;
  /** How many entities in an incident were frozen, and how many at zero. */
  frozen: number;
  zero: number;
  /** The open incidents that say nothing against this period's data, such as one that returns at another hour. */
  dormant?: string[];
  /** The entities whose values have been odd for a while, and may yet get an incident. */
  suspects?: string[];
}

/** A suspect that has been silent for this many periods is likely to get an incident of its own. */
const FOLLOWED_AFTER = 2;

export function impactOf(
  incidents: readonly Tracked[],
  episodes: readonly Episode[],
  feed: Feed,
  time: number,
  live: number,
): Impact {
  const impact: Impact = { spoiled: false, excused: 0, frozen: 0, zero: 0 };
  const followed = incidents.filter(isLive);
  const [frozen, zero] = [new Set<string>(), new Set<string>()];
  for (const tracked of followed.filter(isOpen)) {
    const { incident, fault, idle } = tracked;
    const fewest = Math.max(1, fewestShared(live));
    const biased = new Set<string>();
    for (const member of membersIn(tracked)) {
      if (!shows(member)) continue;
      const { entity, symptom } = member;
      if (biased.size < fewest && SYMPTOMS[symptom].biases) biased.add(entity);
      if (symptom === 'frozen') frozen.add(entity);
      if (symptom === 'zero') zero.add(entity);
    }
    impact.spoiled ||= fault ? Boolean(fault.biases) && idle === 0 : biased.size >= fewest;
    const isPast = incident.cause === 'split' ? time > incident.detected : idle >= INCIDENTS.quietTicks;
    if (isPast) impact.dormant = [...(impact.dormant ?? []), incident.id];
  }
  const suspects = episodes.filter(({ state, symptom }) => state === 'suspect' && SYMPTOMS[symptom].onset === 'vague');
  if (suspects.length > 0) impact.suspects = [...new Set(suspects.map(({ entity }) => entity))].sort();
  // Where a gap takes over an hour to become a fault, the hourly rate would tell of it first, and so twice.
  const outlastsHour = gravePeriods(feed) * feed.period >= HOUR;
  let excused = 0;
  for (const episode of episodes) {
    if (episode.symptom !== 'missing' || !isShowing(episode)) continue;
    const isFollowed =
      outlastsHour ||
      time - episode.since >= FOLLOWED_AFTER * feed.period ||
      followed.some(({ members }) => episode.key in members);
    // Whole hundredths, so that the sum is the same in any order.
    if (isFollowed) excused += Math.round(100 * episode.expected);
  }
  return { ...impact, excused: excused / 100, frozen: frozen.size, zero: zero.size };
}
