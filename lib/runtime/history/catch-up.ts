// Brings the store up to date with files that are already at hand. It is what a live driver does, in bulk.

import { referenceNews } from '../../engine/processor.js';
import type { Feed } from '../../feed/feed.js';
import { addRows, noRows, type ReferenceRow } from '../../feed/rows.js';
import { sessionOn } from '../../feed/schedule.js';
import { between, sizeOf } from '../../records/batch.js';
import { encodeBatch } from '../../records/bytes.js';
import type { Intake } from '../../replay/intake.js';
import { type SessionResult, sessionResult } from '../../report/session-result.js';
import { checkLateReference } from '../hourly/reference.js';
import { runHourly } from '../hourly/run.js';
import { HourlyTransaction } from '../hourly/transaction.js';
import { hourlyWorkIn } from '../hourly/work.js';
import type { Runtime } from '../ports.js';
import { readSession } from '../results/session.js';
import { writeReplayed } from '../results/write.js';
import { takeLatecomers } from '../seal/latecomers.js';
import { takeReceipts } from '../seal/receipts.js';
import { beginSeal } from '../seal/seal.js';
import { putStowed } from '../store/blobs.js';
import { readValue } from '../store/documents.js';
import { INBOX, inboxItem } from '../store/inbox.js';
import { dayRecordOf, PROGRESS, SEAL, type SealState } from '../store/state.js';
import { type Advanced, type AdvanceOptions, advance } from './advance.js';
import { newFindings, revise } from './revise.js';
import { withdrawRows } from './withdraw.js';

export interface CatchUpOptions extends Omit<AdvanceOptions, 'onSession'> {
  /** Told of each session that was added to or judged again, in order. `added` is what it did not have before. */
  onSession?(whole: SessionResult, added: SessionResult): void;
  /** Whether results go into the runtime's folders too, as a live driver's do. */
  writesResults: boolean;
}

export interface CaughtUp extends Advanced {
  /** The dates that were judged again. */
  revised: string[];
  /** Rows for sessions that are no longer held, which could not be checked. */
  tooOld: { rows: number; files: string[]; before: number };
  /** Whether any finding or the watermark has changed. */
  hasMoved: boolean;
}

/** The time from which rows can still be judged. */
export function horizonOf(feed: Feed, state: SealState | undefined): number {
  if (!state) return -Infinity;
  return state.held?.length ? sessionOn(feed, state.held[0]).starts[0] : state.sealedTo;
}

/** Passes the rows of sealed periods through the inbox, where they are compared with those that stand. */
async function takeLateRows(runtime: Runtime, intake: Intake, state: SealState, caughtUp: CaughtUp): Promise<void> {
  const { feed } = runtime;
  const { tooOld, counts } = caughtUp;
  for (const day of intake.days) {
    const session = feed.calendar.session(day);
    if (!session || session.starts[0] >= state.sealedTo || intake.first >= state.sealedTo) continue;
    const batch = between([intake.batchOn(day)], feed, -Infinity, state.sealedTo);
    if (sizeOf(batch) === 0) continue;
    // The intake has counted its unreadable rows already.
    if (state.held?.includes(day))
      await putStowed(runtime, [inboxItem(runtime, INBOX.late, [session.starts[0], day], encodeBatch(feed, batch))]);
    else {
      tooOld.rows += batch.time.length;
      tooOld.files = [...new Set([...tooOld.files, ...batch.deliveries.map(([, file]) => file)])];
    }
  }
  for (let more = true; more; ) {
    const transaction = await beginSeal(runtime, runtime.clock.now());
    await takeReceipts(transaction);
    const before = { ...transaction.counts };
    await takeLatecomers(transaction, false);
    for (const fate of ['duplicate', 'restated', 'late'] as const) {
      counts[fate] += transaction.counts[fate] - before[fate];
      counts.rows += transaction.counts[fate] - before[fate];
    }
    await transaction.apply();
    more = transaction.more;
  }
  addRows(counts, { ...noRows(), rows: tooOld.rows, late: tooOld.rows });
}

/** Compares the closed sessions that are held with reference rows that they have not met. */
async function takeLateReference(runtime: Runtime, day: number, rows: readonly ReferenceRow[]) {
  const record = rows.length > 0 ? await readValue(runtime, dayRecordOf(day)) : undefined;
  const transaction =
    record?.days && referenceNews(record, rows).length > 0 && (await HourlyTransaction.begin(runtime));
  if (!transaction) return undefined;
  const stored = await readSession(runtime, sessionOn(runtime.feed, day));
  const before = sessionResult(structuredClone(stored));
  await checkLateReference(transaction, stored, rows);
  await transaction.apply();
  const whole = sessionResult(stored);
  return { whole, added: { ...newFindings(before, whole), periods: [], alerts: transaction.alerts } };
}

/** Takes in an intake: its late rows and the sessions that they change, a late reference, and then its new periods. */
export async function catchUp(runtime: Runtime, intake: Intake, options: CatchUpOptions): Promise<CaughtUp> {
  const { reference, writesResults, onSession } = options;
  const state = await readValue(runtime, SEAL);
  const caughtUp: CaughtUp = {
    counts: noRows(),
    unmatchedSymbols: new Set(),
    withheld: [],
    continued: new Set(),
    waiting: { rows: 0, from: Infinity },
    outside: [],
    revised: [],
    tooOld: { rows: 0, files: [], before: horizonOf(runtime.feed, state) },
    hasMoved: false,
  };
  const changed: { whole: SessionResult; added: SessionResult }[] = [];
  if (state) {
    const { hours, closing } = hourlyWorkIn(runtime.feed, state, await readValue(runtime, PROGRESS));
    if (hours.length > 0 || closing) await runHourly(runtime);
    await withdrawRows(runtime, intake);
    await takeLateRows(runtime, intake, state, caughtUp);
    for (const revision of await revise(runtime, intake.workers.length)) {
      if (writesResults) await writeReplayed(runtime, revision.whole);
      caughtUp.revised.push(revision.whole.session.date);
      changed.push(revision);
    }
    for (const day of state.held ?? []) {
      const checked = await takeLateReference(runtime, day, reference?.get(day) ?? []);
      if (checked) changed.push(checked);
    }
    for (const { whole, added } of changed.sort((a, b) => a.whole.session.day - b.whole.session.day))
      onSession?.(whole, added);
  }

  let hasSealed = false;
  const advanced = await advance(runtime, intake, {
    ...options,
    async onSession(replayed) {
      if (replayed.added.periods.length === 0) return;
      hasSealed = true;
      if (writesResults) await writeReplayed(runtime, replayed);
      onSession?.(replayed, replayed.added);
    },
  });
  const { counts } = caughtUp;
  addRows(counts, advanced?.counts ?? intake.unscored);
  return { ...caughtUp, ...advanced, counts, hasMoved: hasSealed || changed.length > 0 };
}
