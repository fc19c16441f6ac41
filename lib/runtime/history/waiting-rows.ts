// Rows that are read before their period can be sealed wait in the inbox, where a live driver's rows wait too.

import pMap from 'p-map';
import { periodAt } from '../../feed/calendar.js';
import { groupBy, sum } from '../../feed/lists.js';
import { endOf, sessionOn } from '../../feed/schedule.js';
import { between, type RecordBatch, sizeOf, timesOf } from '../../records/batch.js';
import { encodeBatch } from '../../records/bytes.js';
import type { Intake } from '../../replay/intake.js';
import type { Item, Runtime } from '../ports.js';
import { putStowed } from '../store/blobs.js';
import { batchesIn, INBOX, inboxItem, orderOf } from '../store/inbox.js';
import type { SessionRows } from './reach.js';

export interface InboxEntry {
  item: Item;
  start: number;
  day: number;
  batches: RecordBatch[];
}

export async function readInbox(runtime: Runtime): Promise<InboxEntry[]> {
  const items = await runtime.store.query(INBOX.records);
  return pMap(items, async (item) => {
    const [start, day] = orderOf(item);
    return { item, start, day, batches: await batchesIn(runtime, [item]) };
  });
}

/** The sessions that have rows from `sealedTo` on, in order. */
export function sessionRowsOf(intake: Intake, inbox: readonly InboxEntry[], sealedTo: number): SessionRows[] {
  const read = intake.rowsBySession();
  const waiting = groupBy(inbox, ({ day }) => day);
  const days = [...new Set([...read.keys(), ...waiting.keys()])].filter(
    (day) => endOf(sessionOn(intake.feed, day)) > sealedTo,
  );
  return days
    .sort((a, b) => a - b)
    .map((day) => {
      const entries = waiting.get(day) ?? [];
      const latestBefore = (limit: number) => {
        const isLast =
          intake.last < limit && intake.feed.calendar.locate(Math.max(0, intake.last))?.session.day === day;
        const times = [
          ...(isLast ? [intake.last] : timesOf(intake.batchOn(day))),
          ...entries.map(({ start }) => start),
        ];
        return times.reduce((latest, time) => (time < limit ? Math.max(latest, time) : latest), -Infinity);
      };
      return {
        day,
        latestBefore,
        rows: (read.get(day) ?? 0) + sum(entries.flatMap(({ batches }) => batches.map(sizeOf))),
      };
    });
}

/** Puts an intake's rows from `end` on into the inbox, a period at a time. Returns how many, and the time of the first. */
export async function leaveWaiting(
  runtime: Runtime,
  intake: Intake,
  end: number,
): Promise<{ rows: number; from: number }> {
  const { feed } = runtime;
  const waiting = { rows: 0, from: Infinity };
  for (const day of intake.last < end ? [] : intake.days) {
    const session = feed.calendar.session(day);
    if (!session || endOf(session) <= end) continue;
    const batch = between([intake.batchOn(day)], feed, end, Infinity);
    const items = [...new Set(timesOf(batch).map((time) => periodAt(session, time)))].map((period) => {
      const [from, to] = session.starts.subarray(period);
      waiting.from = Math.min(waiting.from, from);
      return inboxItem(runtime, INBOX.records, [from, day], encodeBatch(feed, between([batch], feed, from, to)));
    });
    waiting.rows += batch.time.length;
    await putStowed(runtime, items);
  }
  return waiting;
}
