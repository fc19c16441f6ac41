import { Shard } from '../../engine/entity/shard.js';
import type { Session } from '../../feed/calendar.js';
import { DAY } from '../../feed/time.js';
import type { Cloud } from '../cloud.js';
import { periodFrom, skipsPeriods } from '../schedule.js';
import { restoreBaseline } from '../store/baselines.js';
import { getBlobs } from '../store/blobs.js';
import { between, recordsOf } from '../store/parcel.js';
import { everyShard, inHandfuls, readRecords, sealedIn } from '../store/sessions.js';
import type { Turn } from './turn.js';

// Window state follows from the baseline and the sealed records alone. So it stays in memory between ticks, and is
// stored only now and then, which saves most of what the table would cost.
const PERIODS_BETWEEN_CHECKPOINTS = 20;
const CHECKPOINT_LIFETIME = 2 * DAY;

interface Warm {
  shard: Shard;
  /** The revision of seal's state that it belongs to. */
  revision?: string;
}

const warm = new WeakMap<Cloud, Warm>();

/** Takes the entity layer out of memory, so that a turn that fails leaves nothing half scored behind. */
export function takeWarm({ cloud, document }: Turn): Shard | undefined {
  const kept = warm.get(cloud);
  warm.delete(cloud);
  return kept?.revision === document.revision ? kept?.shard : undefined;
}

export function keepWarm(cloud: Cloud, shard: Shard | undefined, revision: string | undefined): void {
  if (shard) warm.set(cloud, { shard, revision });
}

/** The entity layer as it stood after the last sealed period. */
export async function rebuild(turn: Turn, session: Session): Promise<Shard> {
  const { cloud, state } = turn;
  const { baseline, checkpoint, sealedTo } = state;
  const shard = new Shard(cloud.feed);
  const [saved] = await getBlobs(cloud, checkpoint ? [checkpoint.blob] : []);
  await restoreBaseline(cloud, shard, baseline?.shards ?? [], saved ? ['model'] : ['state', 'model']);
  if (saved) shard.restore('state', saved);
  else if (skipsPeriods(cloud.feed, baseline?.scoredTo, state.scoredFrom)) shard.resume();

  const replayFrom = saved && checkpoint ? checkpoint.time : state.scoredFrom;
  let from = periodFrom(session, replayFrom);
  for (const segments of inHandfuls(sealedIn(await turn.indexOn(session.day), replayFrom, sealedTo))) {
    const to = periodFrom(session, segments[segments.length - 1][2]);
    const parcels = await readRecords(cloud, segments, everyShard(state.shards));
    shard.score(
      session,
      from,
      to,
      recordsOf(between(parcels, cloud.feed, session.starts[from], session.starts[to]), session),
    );
    from = to;
  }
  return shard;
}

export function checkpointIfDue({ cloud, state, commit }: Turn, shard: Shard): void {
  const last = state.checkpoint?.time ?? state.scoredFrom;
  if (state.verdict || state.sealedTo - last < PERIODS_BETWEEN_CHECKPOINTS * cloud.feed.period) return;
  state.checkpoint = { blob: `${commit.id}/state`, time: state.sealedTo };
  commit.addBlob(state.checkpoint.blob, shard.save('state'), CHECKPOINT_LIFETIME);
}
