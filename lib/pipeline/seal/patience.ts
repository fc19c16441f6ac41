import { GetQueueAttributesCommand } from '@aws-sdk/client-sqs';
import { periodAt, type Session } from '../../feed/calendar.js';
import { MINUTE } from '../../feed/time.js';
import type { Cloud } from '../cloud.js';
import { allowanceOf } from '../schedule.js';
import type { Parcel } from '../store/parcel.js';
import type { Turn } from './turn.js';

/** The longest that a period waits for the queue. */
const LONGEST_WAIT = 10 * MINUTE;
/** A period is short with less than this share of the fewest records of the latest periods. */
const SHORT = 0.98;
const RECENT_PERIODS = 10;

export async function queueLength({ sqs, resources }: Cloud): Promise<number> {
  const AttributeNames = ['ApproximateNumberOfMessages', 'ApproximateNumberOfMessagesNotVisible'] as const;
  const { Attributes = {} } = await sqs.send(
    new GetQueueAttributesCommand({ QueueUrl: resources.queueUrl, AttributeNames: [...AttributeNames] }),
  );
  return AttributeNames.reduce((sum, name) => sum + Number(Attributes[name] ?? 0), 0);
}

/**
 * The monitor's own delay is not the feed's fault. Returns the first of the periods `from` up to `to` that is short
 * of records while the queue could still hold them, or else `to`.
 */
export async function firstToWaitFor(
  turn: Turn,
  session: Session,
  from: number,
  to: number,
  parcel: Parcel,
): Promise<number> {
  const { cloud, state, surroundings } = turn;
  const { records, filesPerRecord } = state.recent;
  const usual = records.length > 0 ? Math.min(...records) : Infinity;
  const counts = new Uint32Array(session.periods);
  for (const time of parcel.time) counts[periodAt(session, time)]++;
  let queued: number | undefined;
  for (let period = from; period < to; period++) {
    const overdue = surroundings.now - session.starts[period + 1] - allowanceOf(cloud.feed);
    if (counts[period] >= Math.max(1, SHORT * usual) || overdue >= LONGEST_WAIT) continue;
    queued ??= await queueLength(cloud);
    // A few messages that are being retried do not explain a dead feed, and must not delay its alert.
    const missingFiles = usual < Infinity ? (usual - counts[period]) * filesPerRecord : 0;
    if (queued >= Math.max(1, missingFiles / 2) && (usual < Infinity || counts[period] === 0)) return period;
  }
  return to;
}

export function noteRecent({ state: { recent } }: Turn, records: number[], parcel: Parcel): void {
  recent.records = [...recent.records, ...records].slice(-RECENT_PERIODS);
  recent.peak = Math.max(recent.peak, ...records);
  if (parcel.time.length > 0) recent.filesPerRecord = parcel.deliveries.length / parcel.time.length;
}
