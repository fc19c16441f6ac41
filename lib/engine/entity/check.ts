import type { EntityEpisode } from '../episodes/entity-episode.js';
import type { EntityFrame } from './frame.js';
import type { TrainingWindow } from './training.js';

/** What one check keeps for one entity. Everything starts as zeros. */
export class CheckState {
  constructor(
    /** The window state: it changes with every period, and only `scan` writes it. */
    readonly state: Float64Array,
    /** More window state: the numbers of the check's episode, if it has one. */
    readonly episode: Float64Array,
    /** The part of the baseline that `scan` reads. Only `learn` writes it, for the next session. */
    readonly model: Float32Array,
    /** The part of the baseline that only `learn` uses. */
    readonly memory: Float32Array,
    /** What `scan` leaves for the `learn` right after it: up to `sizes.trace` numbers for each period. */
    readonly trace: Float32Array,
  ) {}

  /** How many sessions a check that learns has learned from. */
  get learned(): number {
    return this.model[this.model.length - 1];
  }

  /** Starts its baseline afresh. */
  forget(): void {
    this.model.fill(0);
    this.memory.fill(0);
  }

  countSession(): void {
    this.model[this.model.length - 1]++;
  }
}

/**
 * One constraint on one entity at a time. A scan of many periods gives exactly what scans of one period each give,
 * so all that carries from a period to the next lives in the check's state.
 */
export interface Check {
  /** Stored state is kept across a change of settings for as long as the id and sizes stay the same. */
  readonly id: string;
  readonly sizes: { state?: number; model?: number; memory?: number; trace?: number };
  /** The one field that it learns, so that a fault in another does not stop it. */
  readonly fieldName?: string;
  /** Set if it has safe limits before it has learned, so that no entity is said to warm up for its sake. */
  readonly needsNoWarmUp?: boolean;
  readonly episode?: EntityEpisode;
  scan(frame: EntityFrame, checkState: CheckState): void;
  /** Forgets the latest records, since time has passed unwatched and the next one does not follow them. */
  resume?(checkState: CheckState): void;
  learn?(training: TrainingWindow, checkState: CheckState): void;
}
