const TABLE_BITS = 16;
const TAIL_FREEDOM = 6;

/** Seeded random numbers. Each list of keys names a stream of its own, so any part of a feed can be made alone. */
export class Random {
  private state = 0;

  constructor(...keys: number[]) {
    for (const key of keys) this.state = this.bits() ^ Math.imul(key, 0x85ebca6b);
  }

  /** From 0 up to but not including 1. */
  uniform(): number {
    return (this.bits() >>> 0) / 2 ** 32;
  }

  between(low: number, high: number): number {
    return low + (high - low) * this.uniform();
  }

  /** Both ends included. */
  integer(low: number, high: number): number {
    return Math.floor(this.between(low, high + 1));
  }

  logBetween(low: number, high: number): number {
    return low * (high / low) ** this.uniform();
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.integer(0, choices.length - 1)];
  }

  shuffled<T>(items: readonly T[]): T[] {
    const keyed = items.map((item) => ({ item, key: this.uniform() }));
    return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
  }

  normal(): number {
    return NORMAL[this.bits() >>> (32 - TABLE_BITS)];
  }

  /** Student's t, scaled to a deviation of 1. */
  heavy(): number {
    return HEAVY[this.bits() >>> (32 - TABLE_BITS)];
  }

  private bits(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return mixed ^ (mixed >>> 15);
  }
}

/** A year of bars takes a billion draws, so they come from tables. `radius` turns a uniform draw into a polar radius. */
function tableOf(radius: (uniform: number) => number): Float64Array {
  const random = new Random(1);
  const half = 2 ** (TABLE_BITS - 1);
  const table = new Float64Array(2 * half);
  for (let i = 0; i < half; i++) {
    table[i] = radius((i + 0.5) / half) * Math.cos(2 * Math.PI * random.uniform());
    table[half + i] = -table[i];
  }
  return table;
}

const NORMAL = tableOf((uniform) => Math.sqrt(-2 * Math.log(uniform)));
const HEAVY = tableOf((uniform) => Math.sqrt((TAIL_FREEDOM - 2) * (uniform ** (-2 / TAIL_FREEDOM) - 1)));
