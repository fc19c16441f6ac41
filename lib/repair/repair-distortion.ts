import type { Feed, Field } from '../feed/feed.js';
import type { Row } from './row.js';

/** A value's bin is its sign, exponent and first three binary digits, so no range has to be known beforehand. */
const BINS = 4096;
const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);

function binOf(value: number): number {
  float[0] = value + 0;
  const bits = floatBits[0] >>> 20;
  return bits < BINS / 2 ? bits + BINS / 2 : BINS - 1 - bits;
}

/** The distribution of each numeric field over a feed: of its steps for a level, and of its values otherwise. */
class Distributions {
  readonly counts: Float64Array[];
  private readonly latest = new Map<string, readonly number[]>();

  constructor(private readonly fields: readonly Field[]) {
    this.counts = fields.map(() => new Float64Array(BINS));
  }

  add(entity: string, records: readonly (readonly number[])[]): void {
    for (const [i, { index, behaves, above, min }] of this.fields.entries()) {
      const counts = this.counts[i];
      const relative = (above ?? min ?? -1) >= 0;
      let previous = this.latest.get(entity)?.[index] ?? Number.NaN;
      for (const record of records) {
        const value = record[index];
        const measure = behaves !== 'level' ? value : (value - previous) / (relative ? previous : 1);
        if (!Number.isNaN(measure)) counts[binOf(measure)]++;
        previous = value;
      }
    }
    if (records.length > 0) this.latest.set(entity, records[records.length - 1]);
  }
}

/**
 * The earth mover's distance between two histograms, with each bin placed at its rank in the first: how many
 * percentiles the average record has moved. Ranks keep one wild value from outweighing all the rest.
 */
export function percentilesMoved(before: ArrayLike<number>, after: ArrayLike<number>): number {
  const [totalBefore, totalAfter] = [before, after].map((counts) => Array.from(counts).reduce((a, b) => a + b, 0));
  if (totalBefore === 0) return 0;
  if (totalAfter === 0) return 100;
  let [carried, work] = [0, 0];
  for (let bin = 0; bin + 1 < before.length; bin++) {
    carried += before[bin] / totalBefore - after[bin] / totalAfter;
    work += (Math.abs(carried) * (before[bin] + before[bin + 1])) / 2 / totalBefore;
  }
  return 100 * work;
}

/** Measures the distortion that the cleaning itself causes. */
export class RepairDistortion {
  private readonly fields: readonly Field[];
  private readonly before: Distributions;
  private readonly after: Distributions;

  constructor(feed: Feed) {
    this.fields = feed.fields.filter(({ type }) => type !== 'category');
    this.before = new Distributions(this.fields);
    this.after = new Distributions(this.fields);
  }

  add(entity: string, rows: readonly Row[]): void {
    const [before, after]: (readonly number[])[][] = [[], []];
    for (const { changes, values, dropped } of rows) {
      // A copy says nothing that its original does not, so removing it does no harm.
      const delivered = changes ? changes[0].check !== 'duplicate' && changes[0].before : values;
      if (delivered) before.push(delivered);
      if (!dropped) after.push(values);
    }
    this.before.add(entity, before);
    this.after.add(entity, after);
  }

  byField(): Record<string, number> {
    return Object.fromEntries(
      this.fields.map(({ name }, i) => [name, percentilesMoved(this.before.counts[i], this.after.counts[i])]),
    );
  }
}
