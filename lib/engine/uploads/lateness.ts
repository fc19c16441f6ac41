import type { Feed } from '../../feed/feed.js';
import { durationOf, MINUTE } from '../../feed/time.js';
import { counted, lengthText, plural } from '../../feed/words.js';
import type { FeedFault } from '../incidents/feed-fault.js';

/** A streak is made of periods that each brought more late records than had come on time since the one before. */
export interface LatenessState {
  streak: number;
  /** The streak's earliest late record, the period in which it began, and its longest delay. */
  since: number;
  began: number;
  delay: number;
  /** The late records of its latest period, and those on time since. */
  late: number;
  onTime: number;
  always: boolean;
}

/** The records that have come after their seal through the feed's own delay. */
export interface LateRecords {
  count: number;
  earliest: number;
  /** The longest time from a period's end to the upload of its record. */
  delay: number;
}

export const newLatenessState = (): LatenessState => ({
  streak: 0,
  since: 0,
  began: 0,
  delay: 0,
  late: 0,
  onTime: 0,
  always: false,
});

/** One backlog that is caught up is no habit. A habit shows in many periods, or twice and far apart, as hourly files do. */
const HABIT = { streak: 6, orPeriodsApart: 30 };

/** Notices a feed whose files come later than the settings allow, time after time. */
export function latenessFault(
  feed: Feed,
  state: LatenessState,
  time: number,
  onTime: number,
  late?: LateRecords,
): FeedFault | undefined {
  state.onTime += onTime;
  if (late && late.count > state.onTime) {
    if (state.streak++ === 0) Object.assign(state, { since: late.earliest, began: time, delay: 0 });
    Object.assign(state, { late: late.count, onTime: 0, delay: Math.max(state.delay, late.delay) });
    state.always ||= state.streak >= HABIT.streak || time - state.began >= HABIT.orPeriodsApart * feed.period;
  } else if (late || state.onTime > state.late) Object.assign(state, newLatenessState());
  if (!state.always) return undefined;

  const { deploy, words } = feed.settings;
  const enough = Math.ceil(Math.max(state.delay, durationOf(deploy.expectedDelay) + MINUTE) / MINUTE);
  return {
    kind: 'always-late',
    cause: 'late',
    advice: 'Otherwise ask the producer to send its files sooner.',
    severity: 'critical',
    since: state.since,
    neverNormal: true,
    biases: true,
    summary: `Most ${plural(words.record)} come too late to be checked`,
    explanation: `If this is how the feed is delivered, set \`deploy.expectedDelay\` to ${enough}m or more.`,
    observed: `${counted(state.late, `late ${words.record}`)}, up to ${lengthText(state.delay)} after their period`,
    expected: `within ${deploy.expectedDelay}, and ${deploy.grace} of grace`,
  };
}
