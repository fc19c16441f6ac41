import type { Feed } from '../../feed/feed.js';
import { MINUTE } from '../../feed/time.js';
import { gravePeriods } from '../episodes/thresholds.js';
import { type Preset, presetOf } from '../presets/preset.js';
import { Slots } from './slots.js';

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
  readonly periodsInSession: number;
  /** Tells apart baselines that were learned on other slots. */
  readonly shape: string;
  readonly preset: Preset;
  /** Whether the feed closes between sessions of several periods. */
  readonly hasNights: boolean;

  constructor(readonly feed: Feed) {
    const { adaptive, period } = feed.settings;
    this.slots = new Slots(feed);
    this.byWeekday = isByWeekday(feed);
    this.retention = 1 - 1 / (adaptive.memorySessions * (this.byWeekday ? 2 : 1));
    this.allowance = adaptive.falseFlagsPer1000 / 1000;
    this.flagScore = -Math.log10(this.allowance);
    this.warmUp = adaptiveWarmUp(feed);
    this.gravePeriods = gravePeriods(feed);
    this.periodsInSession = Math.ceil(((feed.calendar.close - feed.calendar.open) * MINUTE) / feed.period);
    this.preset = presetOf(feed);
    this.hasNights = !feed.calendar.neverCloses && feed.period < (feed.calendar.close - feed.calendar.open) * MINUTE;
    this.shape = `${period}:${feed.calendar.open}`;
  }
}
