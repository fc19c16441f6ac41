/** The latest distinct keys, oldest out first: the next place to fill, how many are filled, and then the entries. */
export type Ring = Float64Array | number[];

const [NEXT, FILLED, ENTRIES] = [0, 1, 2];
const [KEY, VALUE, VOTES] = [0, 1, 2];
/** A value that has been confirmed gives way after this many records in a row contradict it. */
const MOST_VOTES = 3;

/** A uniqueness rule needs only keys; a dependency also the value that each determines, and how sure that is. */
export const widthOf = (dependency: boolean): number => (dependency ? 3 : 1);

/** Counts are kept as doubles, and a loop over places is twice as fast once they are integers. */
export const ringSize = (keys: number, width: number): number => (ENTRIES + keys * width) | 0;

export const endOf = (ring: Ring, width: number): number => ringSize(ring[FILLED], width);

/** Where a key's entry starts, or -1. */
export function find(ring: Float64Array, width: number, key: number): number {
  for (let at = endOf(ring, width) - width; at >= ENTRIES; at -= width) if (ring[at] === key) return at;
  return -1;
}

/** Where the next new key goes. */
export const nextPlace = (ring: Ring, width: number): number => ringSize(ring[NEXT], width);

export function remember(ring: Ring, width: number, capacity: number, key: number, value: number): void {
  const at = nextPlace(ring, width);
  ring[at + KEY] = key;
  if (width > 1) {
    ring[at + VALUE] = value;
    ring[at + VOTES] = 1;
  }
  if (ring[FILLED] < capacity) ring[FILLED]++;
  ring[NEXT] = ring[NEXT] + 1 < capacity ? ring[NEXT] + 1 : 0;
}

/**
 * Whether a record with a known key keeps the rule. The first value seen may be the wrong one, and a right one may
 * change for good, so contradictions wear a value down until it is replaced.
 */
export function agrees(ring: Ring, width: number, at: number, value: number): boolean {
  if (width === 1) return false;
  const same = ring[at + VALUE] === value;
  ring[at + VOTES] = Math.min(MOST_VOTES, ring[at + VOTES] + (same ? 1 : -1));
  if (ring[at + VOTES] === 0) {
    ring[at + VALUE] = value;
    ring[at + VOTES] = 1;
  }
  return same;
}
