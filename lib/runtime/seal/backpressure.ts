import { periodAt, type Session } from '../../feed/calendar.js';
import { allowanceOf } from '../../feed/schedule.js';
import { MINUTE } from '../../feed/time.js';
import type { RecordBatch } from '../../records/batch.js';
import type { SealTransaction } from './transaction.js';

/** The longest that a period waits for the queue. */
const LONGEST_WAIT = 10 * MINUTE;
/** A period is short with less than this share of the fewest records of the latest periods. */
const SHORT = 0.98;
const RECENT_PERIODS = 10;

/**
 * The monitor's own delay is not the feed's fault. Returns the first of the periods `from` up to `to` that is short
 * of records while the queue could still hold them, or else `to`.
 */
export async function firstToWaitFor(
  transaction: SealTransaction,
  session: Session,
  from: number,
  to: number,
  batch: RecordBatch,
): Promise<number> {
  const { runtime, state, surroundings } = transaction;
  const { records, filesPerRecord } = state.recent;
  const usual = records.length > 0 ? Math.min(...records) : Infinity;
  const counts = new Uint32Array(session.periods);
  for (const time of batch.time) counts[periodAt(session, time)]++;
  let queued: number | undefined;
  for (let period = from; period < to; period++) {
    const overdue = surroundings.now - session.starts[period + 1] - allowanceOf(runtime.feed);
    if (counts[period] >= Math.max(1, SHORT * usual) || overdue >= LONGEST_WAIT) continue;
    queued ??= await runtime.scheduler.backlog();
    // A few messages that are being retried do not explain a dead feed, and must not delay its alert.
    const missingFiles = usual < Infinity ? (usual - counts[period]) * filesPerRecord : 0;
    if (queued >= Math.max(1, missingFiles / 2) && (usual < Infinity || counts[period] === 0)) return period;
  }
  return to;
}

export function noteRecent({ state: { recent } }: SealTransaction, records: number[], batch: RecordBatch): void {
  recent.records = [...recent.records, ...records].slice(-RECENT_PERIODS);
  recent.peak = Math.max(recent.peak, ...records);
  if (batch.time.length > 0) recent.filesPerRecord = batch.deliveries.length / batch.time.length;
}
