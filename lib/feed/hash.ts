function hash(text: string, seed: number): number {
  let state = seed;
  for (let i = 0; i < text.length; i++) state = Math.imul(state ^ text.charCodeAt(i), 0x01000193);
  state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d);
  return (state ^ (state >>> 13)) >>> 0;
}

/** The shard that an entity belongs to. Stored state depends on it, so it never changes. */
export const shardOf = (entity: string, shards: number): number => hash(entity, 0x811c9dc5) % shards;

/** The 52-bit number that stands for a category's text, the same in every process. */
export const categoryCode = (text: string): number =>
  (hash(text, 0x811c9dc5) >>> 12) * 2 ** 32 + hash(text, 0x9e3779b9);
