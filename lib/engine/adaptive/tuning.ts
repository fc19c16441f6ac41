import type { Feed } from '../../feed/feed.js';
import { DAY, durationOf, MINUTE } from '../../feed/time.js';
import { Slots } from './slots.js';

/**
 * How the allowance of false flags is shared out. The shares add up to more than one, because most entities leave
 * the allowance for runs unused: a liquid stock has no gaps to flag.
 */
export const SHARES = {
  jump: 0.07,
  move: 0.02,
  wick: 0.07,
  spike: 0.42,
  dip: 0.05,
  surge: 0.01,
  gap: 0.8,
  flat: 0.06,
  stale: 0.04,
  zero: 0.05,
} as const;

/** How many periods a condition lasts in one entity before it is grave. */
export function gravePeriods({ settings, period }: Feed): number {
  const { graveAfter } = settings.incidents;
  const usual = Math.max(30 * MINUTE, Math.min(8 * period, Math.max(DAY, 2 * period)));
  return Math.max(1, Math.ceil((graveAfter ? durationOf(graveAfter) : usual) / period));
}

const isByWeekday = ({ settings, calendar }: Feed): boolean => settings.adaptive.weekday ?? calendar.neverCloses;

/** The sessions after which the adaptive checks start. A week must be seen before its days can be told apart. */
const adaptiveWarmUp = (feed: Feed): number => Math.max(feed.settings.warmUpSessions, isByWeekday(feed) ? 7 : 0);

/** The sessions after which the chosen detector's learned checks start. */
export const warmUpOf = (feed: Feed): number =>
  feed.settings.detector === 'adaptive' ? adaptiveWarmUp(feed) : feed.settings.warmUpSessions;

/** What the adaptive checks of one feed have in common. */
export class Tuning {
  readonly slots: Slots;
  readonly byWeekday: boolean;
  /** What is left of a baseline's weight after one more session. */
  readonly retention: number;
  /** The chance with which a sound record may be flagged. */
  readonly allowance: number;
  /** A score is minus the log10 of a chance over its check's share, so every check flags from this score up. */
  readonly flagScore: number;
  readonly warmUp: number;
  readonly gravePeriods: number;
  /** Tells apart baselines that were learned on other slots. */
  readonly shape: string;

  constructor(readonly feed: Feed) {
    const { adaptive, period } = feed.settings;
    this.slots = new Slots(feed);
    this.byWeekday = isByWeekday(feed);
    this.retention = 1 - 1 / (adaptive.memorySessions * (this.byWeekday ? 2 : 1));
    this.allowance = adaptive.falseFlagsPer1000 / 1000;
    this.flagScore = -Math.log10(this.allowance);
    this.warmUp = adaptiveWarmUp(feed);
    this.gravePeriods = gravePeriods(feed);
    this.shape = `${period}:${feed.calendar.open}`;
  }
}
