import type { LearnedDays } from '../../engine/processor.js';
import { OUTBOX, publishHeldAlerts } from '../outbox.js';
import type { Runtime } from '../ports.js';
import { readSession } from '../results/session.js';
import { writeRanking, writeSummary, writeViolations } from '../results/write.js';
import { blobsOfBaselines, readParts } from '../store/baselines.js';
import { deleteBlobs } from '../store/blobs.js';
import { retryingConflicts } from '../store/documents.js';
import { fromJson } from '../store/format.js';
import { writingResults } from './lease.js';
import type { CloseInput } from './payloads.js';
import { takeReference } from './reference.js';
import { HourlyTransaction } from './transaction.js';
import { hourlyWorkIn } from './work.js';

async function closeSession(runtime: Runtime, { day, origin, sessions, learned }: CloseInput): Promise<void> {
  const transaction = await HourlyTransaction.begin(runtime);
  if (transaction?.sealed.day !== day) return;
  const { state, sealed, progress, processor } = transaction;
  const { session, closing } = hourlyWorkIn(runtime.feed, sealed, progress);
  if (!closing) return;

  const shards = learned.map(({ baseline }) => baseline);
  const parts = (await readParts(runtime, shards, 'days')).map((bytes) => fromJson<LearnedDays>(bytes));
  const stored = await readSession(runtime, session);
  const { record, index } = stored;
  const reference = await takeReference(transaction, day);
  transaction.alerts.push(
    ...processor.close(session, record, { learned: parts, reference, outOfSession: index.outOfSession }).alerts,
  );

  if (reference.length > 0) await writeViolations(runtime, session, 'reference', record.violations);
  await transaction.keep(stored);
  await writeRanking(runtime, session, processor.ranking().entities);
  const entities = record.days?.filter(({ records }) => records > 0).length ?? 0;
  await writeSummary(runtime, session, { entities, ...index.counts });

  state.retired.push(...(progress.baseline?.shards ?? []));
  await deleteBlobs(
    runtime,
    blobsOfBaselines(
      state.retired.splice(0, state.retired.length - runtime.feed.settings.keepSessions * sealed.shards),
    ),
  );
  progress.baseline = {
    through: day,
    scoredTo: sealed.sealedTo,
    origin,
    shards,
    sessions: sessions + Math.min(1, entities),
  };
  await transaction.apply();
}

/** The state machine's last step: the cross-check, SD(S), the digest and the report. Then the next session can open. */
export const close = (runtime: Runtime, input: CloseInput): Promise<void> =>
  writingResults(runtime, async () => {
    await retryingConflicts(runtime, () => closeSession(runtime, input));
    await publishHeldAlerts(runtime, OUTBOX.hourly);
  });
