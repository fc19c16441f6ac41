import type { Feed } from '../../feed/feed.js';
import type { Diagnoser } from '../diagnose/diagnosis.js';
import { BARS } from './bars.js';

/** What real events do to a kind of feed, and so what is no fault in it. Sizes are log ratios. */
export interface News {
  /** The level and the amount that news moves together. */
  level: string;
  amount: string;
  /** A smaller step is nothing, even if the whole feed takes it. */
  leastStep: number;
  /** A smaller step may be news in one entity, and so may one overnight. */
  lastingStep: number;
  overnightStep: number;
  /** A larger step is no news, whatever comes with it. */
  extremeStep: number;
  /** The rise of the amount that shows a step to be news. */
  busy(step: number): number;
  /** A surge is news if the level's range has risen, or the level moved since the last close, by these shares of it. */
  turbulent: number;
  move: number;
  /** A surge that no news keeps up from one session to the next. */
  beyondNews: number;
  /** An amount within these may be an entity's own quiet or busy day. */
  quietest: number;
  busiest: number;
}

/** What the engine knows of one kind of feed. */
export interface Preset {
  news?: News;
  /** The ratios within which a change that many entities share is the weather, a holiday or the like. */
  sharedDrift: { low: number; high: number };
  /** Names the split, such as `4-for-1`, that would change a level by a ratio overnight. */
  splitOf?(ratio: number): string | undefined;
  /** Tried before the diagnoses of steps and drifts that any feed has. */
  diagnosers: Diagnoser[];
  words: {
    /** Likely causes: of one entity's silence, of the whole feed's, and of a step that many entities take at once. */
    silent: string;
    stopped: string;
    sharedStep: string;
    /** Explanations of a violation that most entities share. */
    sharedMove: string;
    sharedChange: string;
  };
}

const ANY_FEED: Preset = {
  sharedDrift: { low: 0.5, high: 3 },
  diagnosers: [],
  words: {
    silent: 'The source has stopped, or has been renamed or dropped from the feed.',
    stopped: 'The feed or its upload has stopped.',
    sharedStep: 'So many seldom step at once: the source, its unit or the mapping of ids may have changed.',
    sharedMove: 'a move across the feed',
    sharedChange: 'a change across the feed',
  },
};

export const presetOf = ({ settings }: Feed): Preset => (settings.preset === 'minute-bars' ? BARS : ANY_FEED);
