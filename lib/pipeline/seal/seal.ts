import { ExecutionAlreadyExists, StartExecutionCommand } from '@aws-sdk/client-sfn';
import { newUploadState } from '../../engine/uploads/upload-monitor.js';
import { MINUTE, SECOND } from '../../feed/time.js';
import { OUTBOX, sendHeldAlerts } from '../alerts.js';
import type { Cloud } from '../cloud.js';
import type { SealOutput } from '../contract.js';
import { hourlyWorkIn } from '../hourly/work.js';
import { measure } from '../metrics.js';
import { lagOf, nextPeriod } from '../schedule.js';
import { readDocuments, retryingConflicts } from '../store/documents.js';
import { noCounts } from '../store/sessions.js';
import { BACKFILL, CLOCK, OVERRIDES, PROGRESS, SEAL, type SealState } from '../store/state.js';
import { takeLatecomers } from './latecomers.js';
import { sealPeriods } from './periods.js';
import { takeReceipts } from './receipts.js';
import { keepWarm, takeWarm } from './scorer.js';
import { Turn } from './turn.js';

/** No turn begins after this long, so that a tick is over before the next. */
const TIME_BUDGET = 40 * SECOND;
/** If the hourly steps fail, they are started again after this long. */
const RESTART_AFTER = 5 * MINUTE;

function firstState({ feed }: Cloud, now: number): SealState {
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

async function takeTurn(cloud: Cloud): Promise<Turn> {
  const [document, clock, progress, backfill, overrides] = await readDocuments(cloud, [
    SEAL,
    CLOCK,
    PROGRESS,
    BACKFILL,
    OVERRIDES,
  ]);
  const now = cloud.feed.settings.deploy.clock === 'stored' ? clock.value : cloud.now();
  if (now === undefined) throw new Error('The stack runs on a stored clock, which has not been set.');
  const surroundings = { now, progress: progress.value, backfill: backfill.value, overrides: overrides.value };
  const turn = new Turn(cloud, document, document.value ?? firstState(cloud, now), surroundings);
  const warm = takeWarm(turn);
  await takeReceipts(turn);
  await takeLatecomers(turn);
  const shard = await sealPeriods(turn, warm);
  keepWarm(cloud, shard, await turn.apply());
  return turn;
}

async function startHourlySteps({ cloud, state, surroundings }: Turn): Promise<void> {
  const { hours, closing } = hourlyWorkIn(cloud.feed, state, surroundings.progress);
  if (hours.length === 0 && !closing) return;
  // Ticks that find the same work name the same execution, which then runs once.
  const name = [state.day, hours.at(-1)?.to ?? 'close', Math.floor(cloud.now() / RESTART_AFTER)].join('-');
  try {
    await cloud.sfn.send(new StartExecutionCommand({ stateMachineArn: cloud.resources.stateMachineArn, name }));
  } catch (error) {
    if (!(error instanceof ExecutionAlreadyExists)) throw error;
  }
}

/** The minute tick: it seals every period that is due, takes in whatever came late, and sends the urgent alerts. */
export async function seal(cloud: Cloud): Promise<SealOutput> {
  const deadline = cloud.now() + TIME_BUDGET;
  let turn: Turn;
  let unsent: unknown;
  do {
    turn = await retryingConflicts(() => takeTurn(cloud));
    // Sealing goes on while the topic fails. The alerts wait in the outbox.
    if (turn.alerts.length > 0 || !turn.more || cloud.now() >= deadline) {
      unsent = await sendHeldAlerts(cloud, OUTBOX.seal).catch((error) => error);
    }
  } while (turn.more && cloud.now() < deadline);

  const { state, surroundings, more, waitingFor } = turn;
  measure(cloud, { lag: lagOf(cloud.feed, state.sealedTo, surroundings.now) / SECOND });
  await startHourlySteps(turn);
  if (unsent) throw unsent;
  return { sealedTo: state.sealedTo, waitingFor: waitingFor ?? (more ? 'time' : undefined) };
}
