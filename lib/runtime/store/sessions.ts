import type { PeriodExtras, PeriodOutcome } from '../../engine/monitor/minute-monitor.js';
import { slices } from '../../feed/lists.js';
import { addRows, noRows, type RowCounts } from '../../feed/rows.js';
import type { RecordBatch } from '../../records/batch.js';
import { decodeBatches } from '../../records/bytes.js';
import type { Key, Runtime } from '../ports.js';
import { blobKeys, getBlobs } from './blobs.js';
import type { Commit } from './documents.js';
import { readValue } from './documents.js';
import { fromJson, toJson } from './format.js';
import { alone } from './items.js';
import type { Counts, SealState, Segment, SessionIndex } from './state.js';
import { dayRecordOf, indexOf, type SessionStart, startOf } from './state.js';

export const noCounts = (): Counts => ({ files: 0, ...noRows() });
export function addCounts(total: Counts, more: RowCounts & { files?: number }): void {
  addRows(total, more);
  total.files += more.files ?? 0;
}

export const newIndex = (): SessionIndex => ({ segments: [], counts: noCounts() });
export const everyShard = (shards: number): number[] => Array.from({ length: shards }, (_, shard) => shard);

/** A batch's rows by shard, so that learning can read one shard's alone. */
export function addRecords(commit: Commit<SealState>, id: string, shards: readonly Uint8Array[]): void {
  for (const [shard, bytes] of shards.entries()) if (bytes.length > 0) commit.addBlob(`${id}/${shard}`, bytes);
}

/** An outcome, with what the checks on the uploads gave it. The records alone could not give that again. */
export interface StoredOutcome extends PeriodOutcome {
  uploads?: Pick<PeriodExtras, 'violations' | 'faults'>;
}

/** Only `repair` reads the ends of runs, so they are not stored. */
export const addOutcomes = (commit: Commit<SealState>, id: string, outcomes: readonly StoredOutcome[]): void =>
  commit.addBlob(`${id}/outcomes`, toJson(outcomes.map((outcome) => ({ ...outcome, runEnds: [] }))));

export const segmentKeys = (runtime: Runtime, index: SessionIndex | undefined, shards: number): Promise<Key[]> =>
  blobKeys(
    runtime,
    (index?.segments ?? []).flatMap(([id]) => [...everyShard(shards), 'outcomes'].map((part) => `${id}/${part}`)),
  );

/** Makes a session the latest that is held. Where the store does not expire the oldest, the commit deletes it. */
export async function holdSession(
  commit: Commit<SealState>,
  state: SealState,
  day: number,
  start: SessionStart,
): Promise<void> {
  const { runtime } = commit;
  const days = [...new Set([...(state.held ?? []), day])].sort((a, b) => a - b);
  state.held = days.splice(-runtime.feed.settings.keepSessions);
  commit.set(startOf(day), start);
  for (const old of runtime.store.traits.sessionLifetime === undefined ? days : []) {
    commit.delete(await segmentKeys(runtime, await readValue(runtime, indexOf(old)), state.shards));
    commit.delete([indexOf(old), dayRecordOf(old), startOf(old)].map(({ pk }) => alone(pk)));
  }
}

export const sealedIn = (index: SessionIndex | undefined, from: number, to: number): Segment[] =>
  (index?.segments ?? []).filter(([, start, end, late]) => !late && start < to && end > from);

export async function readRecords(
  runtime: Runtime,
  segments: readonly Segment[],
  shards: readonly number[],
): Promise<RecordBatch[]> {
  const blobs = await getBlobs(
    runtime,
    segments.flatMap(([id]) => shards.map((shard) => `${id}/${shard}`)),
  );
  return blobs.flatMap((bytes) => (bytes ? decodeBatches(runtime.feed, bytes) : []));
}

/** Segments that are read together, where reading all at once could take too much memory. */
export const inHandfuls = (segments: readonly Segment[]): Segment[][] => slices(segments, 6);

/** `abridge` sees each outcome as it is read. */
export async function readOutcomes(
  runtime: Runtime,
  index: SessionIndex | undefined,
  from: number,
  to: number,
  abridge = (outcome: StoredOutcome) => outcome,
): Promise<StoredOutcome[]> {
  const outcomes: PeriodOutcome[] = [];
  for (const segments of inHandfuls(sealedIn(index, from, to))) {
    for (const bytes of await getBlobs(
      runtime,
      segments.map(([id]) => `${id}/outcomes`),
    )) {
      const all = bytes ? fromJson<PeriodOutcome[]>(bytes) : [];
      outcomes.push(...all.filter(({ time }) => time >= from && time < to).map(abridge));
    }
  }
  return outcomes;
}
