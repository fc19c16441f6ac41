import type { Session } from '../../feed/calendar.js';
import type { EntityFrame } from './frame.js';

/** What one check keeps for one entity. Everything starts as zeros. */
export class CheckState {
  constructor(
    /** The window state: it changes with every period, and only `scan` writes it. */
    readonly state: Float64Array,
    /** The part of the baseline that `scan` reads. Only `learn` writes it, for the next session. */
    readonly model: Float32Array,
    /** The part of the baseline that only `learn` uses. */
    readonly memory: Float32Array,
    /** What `scan` leaves for the `learn` right after it: `sizes.trace` numbers for each period, from the frame's first. */
    readonly trace: Float32Array,
  ) {}

  /** How many sessions a check that learns has learned from. */
  get learned(): number {
    return this.model[this.model.length - 1];
  }

  countSession(): void {
    this.model[this.model.length - 1]++;
  }
}

/** The feed layer's word on a session, for learning. Plain JSON. */
export interface SessionVerdict {
  /** The periods that were part of a feed-wide fault, and so teach nothing. */
  faultyPeriods: number[];
  /** Whether any entity reported. */
  feedAlive: boolean;
}

/** What may be learned from the periods `from` up to `to` of a session. */
export class TrainingWindow {
  /** By period: 1 where nothing may be learned. */
  readonly faulty: Uint8Array;
  /** How many of the periods are not faulty. */
  readonly sound: number;
  readonly feedAlive: boolean;

  constructor(
    readonly session: Session,
    /** The session that the new model is for. */
    readonly next: Session,
    readonly from: number,
    readonly to: number,
    verdict: SessionVerdict,
  ) {
    this.faulty = new Uint8Array(session.periods);
    for (const period of verdict.faultyPeriods) this.faulty[period] = 1;
    this.sound = this.faulty.subarray(from, to).filter((isFaulty) => !isFaulty).length;
    this.feedAlive = verdict.feedAlive;
  }
}

/**
 * One constraint on one entity at a time. A scan of many periods gives exactly what scans of one period each give,
 * so all that carries from a period to the next lives in `checkState.state`.
 */
export interface Check {
  /** Stored state is kept across a change of settings for as long as the id and sizes stay the same. */
  readonly id: string;
  readonly sizes: { state?: number; model?: number; memory?: number; trace?: number };
  scan(frame: EntityFrame, checkState: CheckState): void;
  /** Forgets the latest records, since time has passed unwatched and the next one does not follow them. */
  resume?(checkState: CheckState): void;
  learn?(training: TrainingWindow, checkState: CheckState): void;
}
