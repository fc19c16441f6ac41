import { newUploadState } from '../../engine/uploads/upload-monitor.js';
import { lagOf, nextPeriod } from '../../feed/schedule.js';
import { MINUTE, SECOND } from '../../feed/time.js';
import { hourlyWorkIn } from '../hourly/work.js';
import { OUTBOX, publishHeldAlerts } from '../outbox.js';
import type { Runtime } from '../ports.js';
import { readDocuments, retryingConflicts } from '../store/documents.js';
import { noCounts } from '../store/sessions.js';
import { BACKFILL, CLOCK, OVERRIDES, PROGRESS, SEAL, type SealState } from '../store/state.js';
import { takeLatecomers } from './latecomers.js';
import { sealPeriods } from './periods.js';
import { takeReceipts } from './receipts.js';
import { keepWarm, takeWarm } from './scorer.js';
import { SealTransaction, type WaitingFor } from './transaction.js';

/** No transaction begins after this long, so that a tick is over before the next. */
const TIME_BUDGET = 40 * SECOND;
/** If the hourly steps fail, they are started again after this long. */
const RESTART_AFTER = 5 * MINUTE;

export interface SealOutput {
  /** Every period that starts before this instant is sealed. */
  sealedTo: number;
  waitingFor?: WaitingFor;
}

/** The state before anything is sealed. Watching begins with the first period that starts at or after `now`. */
export function firstState({ feed }: Runtime, now: number): SealState {
  const { session, period } = nextPeriod(feed, now);
  const since = session.starts[period];
  return {
    shards: feed.settings.deploy.shards,
    since,
    day: session.day,
    sealedTo: since,
    scoredFrom: since,
    recent: { records: [], peak: 0, filesPerRecord: 0 },
    uploads: newUploadState(),
    totals: noCounts(),
  };
}

/** `time` takes the place of the feed's clock. */
export async function beginSeal(runtime: Runtime, time?: number): Promise<SealTransaction> {
  const [document, clock, progress, backfill, overrides] = await readDocuments(runtime, [
    SEAL,
    CLOCK,
    PROGRESS,
    BACKFILL,
    OVERRIDES,
  ]);
  const now = time ?? (runtime.feed.settings.deploy.clock === 'stored' ? clock.value : runtime.clock.now());
  if (now === undefined) throw new Error('The stack runs on a stored clock, which has not been set.');
  const surroundings = { now, progress: progress.value, backfill: backfill.value, overrides: overrides.value };
  return new SealTransaction(runtime, document, document.value ?? firstState(runtime, now), surroundings);
}

async function transact(runtime: Runtime): Promise<SealTransaction> {
  const transaction = await beginSeal(runtime);
  const warm = takeWarm(transaction);
  await takeReceipts(transaction);
  await takeLatecomers(transaction, true);
  const shard = await sealPeriods(transaction, warm);
  keepWarm(runtime, shard, await transaction.apply());
  return transaction;
}

async function startHourlySteps({ runtime, state, surroundings }: SealTransaction): Promise<void> {
  const { hours, closing } = hourlyWorkIn(runtime.feed, state, surroundings.progress);
  if (hours.length === 0 && !closing) return;
  // Ticks that find the same work name the same execution, which then runs once.
  const name = [state.day, hours.at(-1)?.to ?? 'close', Math.floor(runtime.clock.now() / RESTART_AFTER)].join('-');
  await runtime.scheduler.startHourly(name);
}

/** The minute tick: it seals every period that is due, takes in whatever came late, and publishes the urgent alerts. */
export async function seal(runtime: Runtime): Promise<SealOutput> {
  const deadline = runtime.clock.now() + TIME_BUDGET;
  let transaction: SealTransaction;
  let unsent: unknown;
  do {
    transaction = await retryingConflicts(runtime, () => transact(runtime));
    // Sealing goes on while the topic fails. The alerts wait in the outbox.
    if (transaction.alerts.length > 0 || !transaction.more || runtime.clock.now() >= deadline) {
      unsent = await publishHeldAlerts(runtime, OUTBOX.seal).catch((error) => error);
    }
  } while (transaction.more && runtime.clock.now() < deadline);

  const { state, surroundings, more, waitingFor } = transaction;
  runtime.telemetry.measure({ lag: lagOf(runtime.feed, state.sealedTo, surroundings.now) / SECOND });
  await startHourlySteps(transaction);
  if (unsent) throw unsent;
  return { sealedTo: state.sealedTo, waitingFor: waitingFor ?? (more ? 'time' : undefined) };
}
