import type { Cloud } from '../cloud.js';
import { newId, pack, unpack } from './format.js';
import { alone, deleteItems, getItems, type Item, type Key, putItems } from './table.js';

/** Under the 400 KB of an item. Each chunk has its own partition, so that a large blob throttles none. */
const CHUNK_BYTES = 350_000;
/** A larger value goes into a blob, and its item only points there. */
const INLINE_BYTES = 16_000;

const partitionOf = (id: string, chunk: number) => `blob/${id}/${chunk}`;
const partitionsOf = (id: string, chunks = 0) => Array.from({ length: chunks }, (_, chunk) => partitionOf(id, chunk));

function chunksOf(id: string, packed: Buffer, expires?: number): Item[] {
  const chunks = Math.ceil(packed.length / CHUNK_BYTES);
  return partitionsOf(id, chunks).map((pk, i) => ({
    ...alone(pk),
    body: packed.subarray(i * CHUNK_BYTES, (i + 1) * CHUNK_BYTES),
    chunks,
    expires,
  }));
}

/** The items of a value that never changes. Nothing may name its id until they are all written. */
export const blobItems = (id: string, bytes: Uint8Array, expires?: number): Item[] =>
  chunksOf(id, pack(bytes), expires);

/** Blobs in the order of `ids`. One that has expired or been deleted is undefined. */
export async function getBlobs(cloud: Cloud, ids: readonly string[]): Promise<(Buffer | undefined)[]> {
  const firsts = await getItems(
    cloud,
    ids.map((id) => partitionOf(id, 0)),
  );
  const others = ids.map((id, i) => partitionsOf(id, firsts[i]?.chunks).slice(1));
  const rest = await getItems(cloud, others.flat());
  return firsts.map((first, i) => {
    const bodies = [first, ...rest.splice(0, others[i].length)].map((chunk) => chunk?.body);
    return bodies.every((body) => body !== undefined) ? unpack(Buffer.concat(bodies)) : undefined;
  });
}

export async function deleteBlobs(cloud: Cloud, ids: readonly string[]): Promise<void> {
  const firsts = await getItems(
    cloud,
    ids.map((id) => partitionOf(id, 0)),
  );
  const partitions = ids.map((id, i) => partitionsOf(id, firsts[i]?.chunks));
  // The first chunk says how many there are, so it goes last.
  await deleteItems(cloud, partitions.flatMap((all) => all.slice(1)).map(alone));
  await deleteItems(cloud, partitions.flatMap((all) => all.slice(0, 1)).map(alone));
}

/** An item for a value of any size, and the chunks that must be written before it. */
export interface Stowed {
  item: Item;
  chunks: Item[];
}

export function stow(key: Key, bytes: Uint8Array, expires?: number): Stowed {
  const body = pack(bytes);
  if (body.length <= INLINE_BYTES) return { item: { ...key, body, expires }, chunks: [] };
  const blob = newId();
  return { item: { ...key, blob, expires }, chunks: chunksOf(blob, body, expires) };
}

export async function putStowed(cloud: Cloud, values: readonly Stowed[]): Promise<void> {
  await putItems(
    cloud,
    values.flatMap(({ chunks }) => chunks),
  );
  await putItems(
    cloud,
    values.map(({ item }) => item),
  );
}

/** The values that were stowed in some items. */
export async function valuesOf(cloud: Cloud, items: readonly (Item | undefined)[]): Promise<(Buffer | undefined)[]> {
  const blobs = await getBlobs(
    cloud,
    items.flatMap((item) => item?.blob ?? []),
  );
  return items.map((item) => (item?.blob ? blobs.shift() : item?.body && unpack(item.body)));
}
