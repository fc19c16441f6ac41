import type { Part } from '../../engine/entity/entity.js';
import type { Shard } from '../../engine/entity/shard.js';
import type { Cloud } from '../cloud.js';
import { blobItems, deleteBlobs, getBlobs } from './blobs.js';
import { digestOf, fromJson } from './format.js';
import type { BackfilledMonitors } from './state.js';
import { putItems } from './table.js';

export const ALL_PARTS: readonly Part[] = ['state', 'model', 'memory'];

/** Stores named values under a stem that depends on them alone, so that a retry leaves no second copy. */
export async function saveBaseline(
  cloud: Cloud,
  prefix: string,
  parts: Record<Part, Uint8Array> & { days?: Uint8Array },
  expires?: number,
): Promise<string> {
  const stem = `${prefix}/${digestOf(...Object.values(parts))}`;
  await putItems(
    cloud,
    Object.entries(parts).flatMap(([part, bytes]) => blobItems(`${stem}/${part}`, bytes, expires)),
  );
  return stem;
}

export const partsOf = (shard: Shard, includes?: (entity: string) => boolean): Record<Part, Uint8Array> => ({
  state: shard.save('state', includes),
  model: shard.save('model', includes),
  memory: shard.save('memory', includes),
});

export async function readParts(cloud: Cloud, stems: readonly string[], part: Part | 'days'): Promise<Buffer[]> {
  return (
    await getBlobs(
      cloud,
      stems.map((stem) => `${stem}/${part}`),
    )
  ).map((bytes, i) => {
    if (!bytes)
      throw new Error(`The baseline ${stems[i]} is gone from the table. Restore the table, or run a backfill.`);
    return bytes;
  });
}

export async function restoreBaseline(
  cloud: Cloud,
  shard: Shard,
  stems: readonly string[],
  parts: readonly Part[],
): Promise<void> {
  for (const part of parts) for (const bytes of await readParts(cloud, stems, part)) shard.restore(part, bytes);
}

export const deleteBaselines = (cloud: Cloud, stems: readonly string[]): Promise<void> =>
  deleteBlobs(
    cloud,
    stems.flatMap((stem) => [...ALL_PARTS, 'days'].map((part) => `${stem}/${part}`)),
  );

export async function readBackfilledMonitors(cloud: Cloud, origin: string): Promise<BackfilledMonitors | undefined> {
  const [bytes] = await getBlobs(cloud, [origin]);
  return bytes && fromJson(bytes);
}
