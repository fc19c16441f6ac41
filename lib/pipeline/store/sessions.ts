import type { PeriodOutcome } from '../../engine/monitor/minute-monitor.js';
import type { Feed } from '../../feed/feed.js';
import { shardOf } from '../../feed/hash.js';
import { noRows } from '../../feed/rows.js';
import type { Cloud } from '../cloud.js';
import { slices } from '../pool.js';
import { getBlobs } from './blobs.js';
import type { Commit } from './documents.js';
import { fromJson, toJson } from './format.js';
import { type Parcel, ParcelBuilder } from './parcel.js';
import { decodeParcel, encodeParcel } from './parcel-bytes.js';
import type { Counts, SealState, Segment, SessionIndex } from './state.js';

export const noCounts = (): Counts => ({ files: 0, ...noRows() });
export const newIndex = (): SessionIndex => ({ segments: [], counts: noCounts() });
export const everyShard = (shards: number): number[] => Array.from({ length: shards }, (_, shard) => shard);

/** Stores a parcel's rows by shard, so that learning can read one shard's alone. */
export function addRecords(feed: Feed, commit: Commit<SealState>, id: string, parcel: Parcel, shards: number): void {
  const builders = everyShard(shards).map(() => new ParcelBuilder(feed));
  const homes = parcel.entities.map((entity) => builders[shardOf(entity, shards)]);
  for (let row = 0; row < parcel.entity.length; row++) homes[parcel.entity[row]].copy(parcel, row);
  for (const rejection of parcel.rejections) builders[shardOf(rejection.entity, shards)].rejections.push(rejection);
  for (const [shard, builder] of builders.entries()) {
    if (builder.size > 0) commit.addBlob(`${id}/${shard}`, encodeParcel(feed, builder.build()));
  }
}

/** Only `repair` reads the ends of runs, so they are not stored. */
export const addOutcomes = (commit: Commit<SealState>, id: string, outcomes: PeriodOutcome[]): void =>
  commit.addBlob(`${id}/outcomes`, toJson(outcomes.map((outcome) => ({ ...outcome, runEnds: [] }))));

export const sealedIn = (index: SessionIndex | undefined, from: number, to: number): Segment[] =>
  (index?.segments ?? []).filter(([, start, end, late]) => !late && start < to && end > from);

export async function readRecords(
  cloud: Cloud,
  segments: readonly Segment[],
  shards: readonly number[],
): Promise<Parcel[]> {
  const blobs = await getBlobs(
    cloud,
    segments.flatMap(([id]) => shards.map((shard) => `${id}/${shard}`)),
  );
  return blobs.flatMap((bytes) => (bytes ? decodeParcel(cloud.feed, bytes) : []));
}

/** Segments that are read together, where reading all at once could take too much memory. */
export const inHandfuls = (segments: readonly Segment[]): Segment[][] => slices(segments, 6);

/** `abridge` sees each outcome as it is read. */
export async function readOutcomes(
  cloud: Cloud,
  index: SessionIndex | undefined,
  from: number,
  to: number,
  abridge = (outcome: PeriodOutcome) => outcome,
): Promise<PeriodOutcome[]> {
  const outcomes: PeriodOutcome[] = [];
  for (const segments of inHandfuls(sealedIn(index, from, to))) {
    for (const bytes of await getBlobs(
      cloud,
      segments.map(([id]) => `${id}/outcomes`),
    )) {
      const all = bytes ? fromJson<PeriodOutcome[]>(bytes) : [];
      outcomes.push(...all.filter(({ time }) => time >= from && time < to).map(abridge));
    }
  }
  return outcomes;
}
