import { inOrder } from '../../engine/monitor/order.js';
import { OUTBOX, sendHeldAlerts } from '../alerts.js';
import type { Cloud } from '../cloud.js';
import type { CloseInput } from '../contract.js';
import { readSession } from '../results/session.js';
import { writeRanking, writeSummary } from '../results/write.js';
import { deleteBaselines, readParts } from '../store/baselines.js';
import { retryingConflicts } from '../store/documents.js';
import { fromJson } from '../store/format.js';
import type { LearnedDays } from './learn.js';
import { exclusively } from './lease.js';
import { crossCheck } from './reference.js';
import { Step } from './step.js';
import { hourlyWorkIn } from './work.js';

async function closeSession(cloud: Cloud, { day, origin, sessions, learned }: CloseInput): Promise<void> {
  const step = await Step.begin(cloud);
  if (step?.sealed.day !== day) return;
  const { state, sealed, progress, monitor } = step;
  const { session, closing } = hourlyWorkIn(cloud.feed, sealed, progress);
  if (!closing) return;

  const shards = learned.map(({ baseline }) => baseline);
  const parts = (await readParts(cloud, shards, 'days')).map((bytes) => fromJson<LearnedDays>(bytes));
  const days = inOrder(parts.flatMap((part) => part.days));
  const stored = await readSession(cloud, session);
  Object.assign(stored.record, { days, portraits: inOrder(parts.flatMap((part) => part.portraits)) });
  await crossCheck(step, stored);
  const closed = monitor.closeSession(session, days, stored.index.outOfSession, step.overrides);
  stored.record.incidents.push(...closed.incidents);
  step.alerts.push(...closed.alerts);
  await step.keep(stored);
  await writeRanking(cloud, session, monitor.ranking().entities);
  const entities = days.filter(({ records }) => records > 0).length;
  await writeSummary(cloud, session, { entities, ...stored.index.counts });

  // A baseline outlives its session by one, for the sake of any step that is still reading it.
  await deleteBaselines(cloud, state.retired);
  state.retired = progress.baseline?.shards ?? [];
  progress.baseline = {
    through: day,
    scoredTo: sealed.sealedTo,
    origin,
    shards,
    sessions: sessions + Math.min(1, entities),
  };
  await step.apply();
}

/** The state machine's last step: the cross-check, SD(S), the digest and the report. Then the next session can open. */
export const close = (cloud: Cloud, input: CloseInput): Promise<void> =>
  exclusively(cloud, async () => {
    await retryingConflicts(() => closeSession(cloud, input));
    await sendHeldAlerts(cloud, OUTBOX.hourly);
  });
