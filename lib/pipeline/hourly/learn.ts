import type { EntityDay } from '../../engine/entity/day.js';
import { type EntitySeries, portray } from '../../engine/entity/series.js';
import { Shard } from '../../engine/entity/shard.js';
import { shardOf } from '../../feed/hash.js';
import type { Cloud } from '../cloud.js';
import type { LearnInput, LearnOutput } from '../contract.js';
import { endOf, periodFrom } from '../schedule.js';
import { ALL_PARTS, partsOf, restoreBaseline, saveBaseline } from '../store/baselines.js';
import { readDocuments } from '../store/documents.js';
import { toJson } from '../store/format.js';
import { between, recordsOf } from '../store/parcel.js';
import { readRecords, sealedIn } from '../store/sessions.js';
import { indexOf, PROGRESS, SEAL } from '../store/state.js';
import { hourlyWorkIn } from './work.js';

/** What `learn` leaves for `close`, beside the new baseline. */
export interface LearnedDays {
  days: EntityDay[];
  portraits: EntitySeries[];
}

/** Replays one shard's sealed session, learns from it and stores the next baseline. Only `close` puts that to use. */
export async function learn(cloud: Cloud, input: LearnInput): Promise<LearnOutput> {
  const { feed } = cloud;
  const [{ value: sealed }, progress] = await readDocuments(cloud, [SEAL, PROGRESS]);
  if (!sealed?.verdict || sealed.day !== input.day) return { baseline: '' };
  const { session, closing } = hourlyWorkIn(feed, sealed, progress.value);
  if (!closing) return { baseline: '' };

  const shard = new Shard(feed, (entity) => shardOf(entity, sealed.shards) === input.shard);
  await restoreBaseline(cloud, shard, input.baseline ? [input.baseline] : [], ALL_PARTS);
  if (input.resumes) shard.resume();
  const from = periodFrom(session, sealed.scoredFrom);
  const span = [session.starts[from], endOf(session)] as const;
  const [index] = await readDocuments(cloud, [indexOf(session.day)]);
  const parcels = await readRecords(cloud, sealedIn(index.value, ...span), [input.shard]);
  const records = recordsOf(between(parcels, feed, ...span), session);
  shard.scoreSession(session, from, session.periods, records, { verdict: sealed.verdict });
  const portraits = input.portrayed.flatMap((entity) => portray(shard, session, entity) ?? []);
  const learned: LearnedDays = { portraits, days: shard.learn(sealed.verdict) };
  return {
    baseline: await saveBaseline(cloud, `${session.day}-${input.shard}`, { ...partsOf(shard), days: toJson(learned) }),
  };
}
