import { Shard } from '../../engine/entity/shard.js';
import type { Session } from '../../feed/calendar.js';
import { periodFrom, skipsPeriods } from '../../feed/schedule.js';
import { between, recordsOf } from '../../records/batch.js';
import type { Runtime } from '../ports.js';
import { restoreBaseline } from '../store/baselines.js';
import { getBlobs } from '../store/blobs.js';
import { everyShard, inHandfuls, readRecords, sealedIn } from '../store/sessions.js';
import type { SealTransaction } from './transaction.js';

// Window state follows from the baseline and the sealed records alone. So it stays in memory between ticks, and is
// stored only now and then, which saves most of what the store would cost.
const PERIODS_BETWEEN_CHECKPOINTS = 20;

interface Warm {
  shard: Shard;
  /** The revision of seal's state that it belongs to. */
  revision?: string;
}

const warm = new WeakMap<Runtime, Warm>();

/** Takes the shard out of memory, so that a transaction that fails leaves nothing half scored behind. */
export function takeWarm({ runtime, document }: SealTransaction): Shard | undefined {
  const kept = warm.get(runtime);
  warm.delete(runtime);
  return kept?.revision === document.revision ? kept?.shard : undefined;
}

export function keepWarm(runtime: Runtime, shard: Shard | undefined, revision: string | undefined): void {
  if (shard) warm.set(runtime, { shard, revision });
}

/** The shard as it stood after the last sealed period. */
export async function rebuild(transaction: SealTransaction, session: Session): Promise<Shard> {
  const { runtime, state } = transaction;
  const { baseline, checkpoint, sealedTo } = state;
  const shard = new Shard(runtime.feed);
  const [saved] = await getBlobs(runtime, checkpoint ? [checkpoint.blob] : []);
  await restoreBaseline(runtime, shard, baseline?.shards ?? [], saved ? ['model'] : ['state', 'model']);
  if (saved) shard.restore('state', saved);
  else if (skipsPeriods(runtime.feed, baseline?.scoredTo, state.scoredFrom)) shard.resume();

  const replayFrom = saved && checkpoint ? checkpoint.time : state.scoredFrom;
  let from = periodFrom(session, replayFrom);
  for (const segments of inHandfuls(sealedIn(await transaction.indexOn(session.day), replayFrom, sealedTo))) {
    const to = periodFrom(session, segments[segments.length - 1][2]);
    const batches = await readRecords(runtime, segments, everyShard(state.shards));
    shard.score(
      session,
      from,
      to,
      recordsOf(between(batches, runtime.feed, session.starts[from], session.starts[to]), session),
    );
    from = to;
  }
  return shard;
}

export function checkpointIfDue({ runtime, state, commit }: SealTransaction, shard: Shard): void {
  const last = state.checkpoint?.time ?? state.scoredFrom;
  const interval = PERIODS_BETWEEN_CHECKPOINTS * runtime.feed.period;
  if (state.training || state.sealedTo - last < interval) return;
  state.checkpoint = { blob: `${commit.id}/state`, time: state.sealedTo };
  commit.addBlob(state.checkpoint.blob, shard.save('state'), 3 * interval);
}
