import type { Part } from '../../engine/entity/entity.js';
import { PARTS, type Parts } from '../../engine/entity/entity.js';
import type { Shard } from '../../engine/entity/shard.js';
import type { Snapshot } from '../../engine/processor.js';
import type { Runtime } from '../ports.js';
import { blobItems, getBlobs } from './blobs.js';
import { fromJson, hashOf } from './format.js';

/** Stores named values under a stem that depends on them alone, so that a retry leaves no second copy. */
export async function saveBaseline(
  runtime: Runtime,
  prefix: string,
  parts: Parts & { days?: Uint8Array },
  expires?: number,
): Promise<string> {
  const stem = `${prefix}/${hashOf(...Object.values(parts))}`;
  await runtime.store.put(
    Object.entries(parts).flatMap(([part, bytes]) => blobItems(runtime, `${stem}/${part}`, bytes, expires)),
  );
  return stem;
}

export async function readParts(runtime: Runtime, stems: readonly string[], part: Part | 'days'): Promise<Buffer[]> {
  return (
    await getBlobs(
      runtime,
      stems.map((stem) => `${stem}/${part}`),
    )
  ).map((bytes, i) => {
    if (!bytes)
      throw new Error(`The baseline ${stems[i]} is gone from the store. Restore it, or learn again from history.`);
    return bytes;
  });
}

export async function restoreBaseline(
  runtime: Runtime,
  shard: Shard,
  stems: readonly string[],
  parts: readonly Part[],
): Promise<void> {
  for (const part of parts) for (const bytes of await readParts(runtime, stems, part)) shard.restore(part, bytes);
}

export const blobsOfBaselines = (stems: readonly string[]): string[] =>
  stems.flatMap((stem) => [...PARTS, 'days'].map((part) => `${stem}/${part}`));

export async function readBackfilledSnapshot(runtime: Runtime, origin: string): Promise<Snapshot | undefined> {
  const [bytes] = await getBlobs(runtime, [origin]);
  return bytes && fromJson(bytes);
}
