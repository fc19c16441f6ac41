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

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

function stir(state: number, word: number): number {
  const mixed = Math.imul(state ^ word, 0x85ebca6b);
  const again = Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35);
  return again ^ (again >>> 13);
}

/** One number for a period's values in some columns: the value itself, or a 52-bit hash. NaN if any is empty. */
export function fingerprint(columns: readonly Float64Array[], period: number): number {
  if (columns.length === 1) return columns[0][period] + 0;
  let high = 1;
  let low = 2;
  for (let i = 0; i < columns.length; i++) {
    // Adding zero turns -0 into 0.
    double[0] = columns[i][period] + 0;
    if (Number.isNaN(double[0])) return Number.NaN;
    high = stir(stir(high, halves[0]), halves[1]);
    low = stir(stir(low, halves[1]), halves[0]);
  }
  return (high >>> 12) * 2 ** 32 + (low >>> 0);
}
