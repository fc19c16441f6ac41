import type { Session } from '../../feed/calendar.js';
import type { Span } from './span.js';

/** What one check keeps for one entity. Everything starts as zeros. */
export interface Own {
  /** The window state: it changes with every period, and only `scan` writes it. */
  readonly state: Float64Array;
  /** The part of the baseline that `scan` reads. Only `learn` writes it, for the next session. */
  readonly model: Float32Array;
  /** The part of the baseline that only `learn` uses. */
  readonly memory: Float32Array;
  /** What `scan` leaves for `learn`: `sizes.trace` numbers for each period, from the span's first. */
  trace: Float32Array;
  /** How many sessions it has learned from. */
  learned: number;
}

/** The feed layer's word on a session, for learning. Plain JSON. */
export interface SessionVerdict {
  /** The periods that were part of a feed-wide fault, and so teach nothing. */
  faultyPeriods: number[];
  /** Whether any entity reported. */
  feedAlive: boolean;
}

export interface Lesson {
  readonly session: Session;
  /** The session that the new model is for. */
  readonly next: Session;
  readonly from: number;
  readonly to: number;
  /** By period: 1 where nothing may be learned. */
  readonly faulty: Uint8Array;
  readonly feedAlive: boolean;
}

/**
 * One constraint on one entity at a time. A scan of many periods gives exactly what scans of one period each give,
 * so all that carries from a period to the next lives in `own.state`.
 */
export interface Check {
  /** Stored state is kept across a change of settings for as long as the id and sizes stay the same. */
  readonly id: string;
  readonly sizes: { state?: number; model?: number; memory?: number; trace?: number };
  scan(span: Span, own: Own): void;
  /** Forgets the latest records, since time has passed unwatched and the next one does not follow them. */
  resume?(own: Own): void;
  learn?(lesson: Lesson, own: Own): void;
}
