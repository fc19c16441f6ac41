import { PARTS } from '../../engine/entity/entity.js';
import { seriesOf } from '../../engine/entity/series.js';
import { Shard } from '../../engine/entity/shard.js';
import type { LearnedDays } from '../../engine/processor.js';
import { shardOf } from '../../feed/hash.js';
import { periodFrom } from '../../feed/schedule.js';
import { between, recordsOf } from '../../records/batch.js';
import type { Runtime } from '../ports.js';
import { restoreBaseline, saveBaseline } from '../store/baselines.js';
import { readDocuments } from '../store/documents.js';
import { toJson } from '../store/format.js';
import { readRecords, sealedIn } from '../store/sessions.js';
import { indexOf, PROGRESS, SEAL } from '../store/state.js';
import type { LearnInput, LearnOutput } from './payloads.js';
import { hourlyWorkIn } from './work.js';

/** Replays one shard's sealed session, learns from it and stores the next baseline. Only `close` puts that to use. */
export async function learn(runtime: Runtime, input: LearnInput): Promise<LearnOutput> {
  const { feed } = runtime;
  const [{ value: sealed }, progress] = await readDocuments(runtime, [SEAL, PROGRESS]);
  if (!sealed?.training || sealed.day !== input.day) return { baseline: '' };
  const { session, closing } = hourlyWorkIn(feed, sealed, progress.value);
  if (!closing) return { baseline: '' };

  const shard = new Shard(feed, (entity) => shardOf(entity, sealed.shards) === input.shard);
  await restoreBaseline(runtime, shard, input.baseline ? [input.baseline] : [], PARTS);
  if (input.resumes) shard.resume();
  const from = periodFrom(session, sealed.scoredFrom);
  const to = periodFrom(session, sealed.sealedTo);
  const span = [session.starts[from], session.starts[to]] as const;
  const [index] = await readDocuments(runtime, [indexOf(session.day)]);
  const batches = await readRecords(runtime, sealedIn(index.value, ...span), [input.shard]);
  const records = recordsOf(between(batches, feed, ...span), session);
  shard.scoreSession(session, from, to, records, { plan: sealed.training });
  const entitySeries = input.drawn.flatMap((entity) => seriesOf(shard, session, entity) ?? []);
  const learned: LearnedDays = { entitySeries, days: shard.learn(sealed.training) };
  return {
    baseline: await saveBaseline(runtime, `${session.day}-${input.shard}`, {
      ...shard.saveAll(),
      days: toJson(learned),
    }),
  };
}
