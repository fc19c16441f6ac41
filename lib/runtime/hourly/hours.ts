import { shardOf } from '../../feed/hash.js';
import { sessionOn, skipsPeriods } from '../../feed/schedule.js';
import { SeriesPicker } from '../../report/html/series-picker.js';
import { OUTBOX, publishHeldAlerts } from '../outbox.js';
import type { Runtime } from '../ports.js';
import { readSession } from '../results/session.js';
import { writeHour } from '../results/write.js';
import { retryingConflicts } from '../store/documents.js';
import { everyShard, readOutcomes } from '../store/sessions.js';
import { writingResults } from './lease.js';
import type { HoursOutput } from './payloads.js';
import { checkLateReference, lateReferenceDay, takeReference } from './reference.js';
import { HourlyTransaction } from './transaction.js';
import { hourlyWorkIn } from './work.js';

const NOTHING_TO_CLOSE: HoursOutput = { closing: false, day: 0, origin: '', sessions: 0, shards: [] };
/** Sessions that one execution compares with references that came after their close. */
const MOST_REFERENCE_DAYS = 40;

async function scoreHours(runtime: Runtime): Promise<HoursOutput> {
  const transaction = await HourlyTransaction.begin(runtime);
  if (!transaction) return NOTHING_TO_CLOSE;
  const { sealed, progress, processor, backfill } = transaction;
  const { session, hours, closing } = hourlyWorkIn(runtime.feed, sealed, progress);
  if (hours.length === 0 && !closing) return NOTHING_TO_CLOSE;

  const stored = await readSession(runtime, session);
  const { periods, record } = stored;
  for (const hour of hours) {
    const outcomes = await readOutcomes(runtime, stored.index, session.starts[hour.from], session.starts[hour.to]);
    transaction.alerts.push(...processor.closeHour(session, hour, outcomes, record));
    progress.hoursTo = session.starts[hour.to];
    await writeHour(runtime, session, hour, outcomes, processor.recentIncidents);
  }
  if (hours.length > 0) {
    await transaction.keep(stored);
    await transaction.apply();
    runtime.telemetry.measure({ distortion: record.hours[record.hours.length - 1].distortion.observed });
  }
  if (!closing) return NOTHING_TO_CLOSE;

  // A backfill takes effect here: the session is learned on top of it, so that nothing live is lost.
  const isNews = backfill && backfill.origin !== sealed.baseline?.origin && backfill.through < session.day;
  const baseline = isNews ? backfill : sealed.baseline;
  const picked = new SeriesPicker().pick(periods);
  const shards = everyShard(sealed.shards).map((shard) => ({
    day: session.day,
    shard,
    baseline: baseline?.shards[shard] ?? '',
    resumes: skipsPeriods(runtime.feed, baseline?.scoredTo, sealed.scoredFrom),
    drawn: picked.filter((entity) => shardOf(entity, sealed.shards) === shard),
  }));
  return { closing, day: session.day, origin: baseline?.origin ?? '', sessions: baseline?.sessions ?? 0, shards };
}

/** Takes the earliest closed session that a reference waits for. Returns whether there was one. */
async function takeLateReference(runtime: Runtime): Promise<boolean> {
  const transaction = await HourlyTransaction.begin(runtime);
  const closed = transaction?.progress.baseline?.through;
  if (!transaction || closed === undefined) return false;
  const day = await lateReferenceDay(runtime, closed);
  if (day === undefined) return false;
  const stored = await readSession(runtime, sessionOn(runtime.feed, day));
  await checkLateReference(transaction, stored, await takeReference(transaction, day));
  await transaction.apply();
  return true;
}

/** The state machine's first step: it scores every fully sealed hour, and says whether the session is to be closed. */
export const hours = (runtime: Runtime): Promise<HoursOutput> =>
  writingResults(runtime, async () => {
    const output = await retryingConflicts(runtime, () => scoreHours(runtime));
    for (let days = 0; days < MOST_REFERENCE_DAYS; days++) {
      if (!(await retryingConflicts(runtime, () => takeLateReference(runtime)))) break;
    }
    // Learning must not wait for the topic. `close` sends these alerts with its own.
    if (!output.closing) await publishHeldAlerts(runtime, OUTBOX.hourly);
    return output;
  });
