import type { Item, Key, Runtime } from '../ports.js';
import { pack, unpack } from './format.js';
import { alone } from './items.js';

/** Each chunk has its own partition, so that a large blob throttles none. */
const keyOf = (id: string, chunk = 0): Key => alone(`blob/${id}/${chunk}`);
const keysOf = (id: string, chunks = 0): Key[] => Array.from({ length: chunks }, (_, chunk) => keyOf(id, chunk));

function chunksOf({ store }: Runtime, id: string, packed: Buffer, expires?: number): Item[] {
  const size = Math.min(store.traits.chunkBytes, packed.length);
  const chunks = Math.ceil(packed.length / size);
  return keysOf(id, chunks).map((key, i) => ({
    ...key,
    body: packed.subarray(i * size, (i + 1) * size),
    chunks,
    expires,
  }));
}

/** The items of a value that never changes. Nothing may name its id until they are all written. */
export const blobItems = (runtime: Runtime, id: string, bytes: Uint8Array, expires?: number): Item[] =>
  chunksOf(runtime, id, pack(bytes, runtime.store.traits.compresses), expires);

/** Blobs in the order of `ids`. One that has expired or been deleted is undefined. */
export async function getBlobs(
  { store }: Pick<Runtime, 'store'>,
  ids: readonly string[],
): Promise<(Buffer | undefined)[]> {
  const firsts = await store.get(ids.map((id) => keyOf(id)));
  const others = ids.map((id, i) => keysOf(id, firsts[i]?.chunks).slice(1));
  const rest = await store.get(others.flat());
  return firsts.map((first, i) => {
    const bodies = [first, ...rest.splice(0, others[i].length)].map((chunk) => chunk?.body);
    if (!bodies.every((body) => body !== undefined)) return undefined;
    return unpack(bodies.length === 1 ? bodies[0] : Buffer.concat(bodies));
  });
}

/** The keys of some blobs' chunks. */
export async function blobKeys({ store }: Runtime, ids: readonly string[]): Promise<Key[]> {
  const firsts = ids.map((id) => keyOf(id));
  if (store.traits.chunkBytes === Infinity) return firsts;
  return (await store.get(firsts)).flatMap((first, i) => keysOf(ids[i], first?.chunks));
}

export async function deleteBlobs(runtime: Runtime, ids: readonly string[]): Promise<void> {
  const keys = await blobKeys(runtime, ids);
  const isFirst = ({ pk }: Key) => pk.endsWith('/0');
  // The first chunk says how many there are, so it goes last.
  await runtime.store.delete(keys.filter((key) => !isFirst(key)));
  await runtime.store.delete(keys.filter(isFirst));
}

/** An item for a value of any size, and the chunks that must be written before it. */
export interface Stowed {
  item: Item;
  chunks: Item[];
}

export function stow(runtime: Runtime, key: Key, bytes: Uint8Array, expires?: number): Stowed {
  const { compresses, inlineBytes } = runtime.store.traits;
  const body = pack(bytes, compresses);
  if (body.length <= inlineBytes) return { item: { ...key, body, expires }, chunks: [] };
  const blob = runtime.clock.newId();
  return { item: { ...key, blob, expires }, chunks: chunksOf(runtime, blob, body, expires) };
}

export async function putStowed({ store }: Runtime, values: readonly Stowed[]): Promise<void> {
  await store.put(values.flatMap(({ chunks }) => chunks));
  await store.put(values.map(({ item }) => item));
}

/** The values that were stowed in some items. */
export async function valuesOf(
  runtime: Pick<Runtime, 'store'>,
  items: readonly (Item | undefined)[],
): Promise<(Buffer | undefined)[]> {
  const blobs = await getBlobs(
    runtime,
    items.flatMap((item) => item?.blob ?? []),
  );
  return items.map((item) => (item?.blob ? blobs.shift() : item?.body && unpack(item.body)));
}
