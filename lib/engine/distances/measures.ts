import { sum } from '../../feed/lists.js';
import { BIN_WIDTH, BINS, type SummaryLayout } from './summary.js';

type Summary = readonly number[];

/** A distance between an hour and its ideal, and where it comes from. */
export interface Distance {
  value: number;
  /** Each field's part. They add up to `value`, or for Mahalanobis to its square. */
  byField: number[];
  /** The part due to some of the hour's records, given their summary. */
  partOf(some: Summary): number;
}

export type Measure = (layout: SummaryLayout, hour: Summary, ideal: Summary) => Distance;

/** Added to each variance, so that a singular covariance has an inverse and a change in a constant field stands out. */
const RIDGE = 0.001;
/** Added to each bin's count, so that an empty bin gives a large divergence and not an infinite one. */
const SMOOTHING = 0.5;

const range = (length: number): number[] => Array.from({ length }, (_, i) => i);

/** Solves a positive definite system, by elimination. */
function solve(matrix: number[][], vector: number[]): number[] {
  const rows = matrix.map((row, i) => [...row, vector[i]]);
  for (const [i, pivot] of rows.entries()) {
    for (const row of rows) {
      const factor = row === pivot ? 0 : row[i] / pivot[i];
      for (let j = i; j < row.length; j++) row[j] -= factor * pivot[j];
    }
  }
  return rows.map((row, i) => row[rows.length] / row[i]);
}

/** From the hour's mean to the ideal's, in the ideal's covariance. */
const mahalanobis: Measure = (layout, hour, ideal) => {
  const fields = range(layout.fields);
  const mean = fields.map((a) => ideal[layout.sumAt(a)] / ideal[0]);
  const covariance = fields.map((a) =>
    fields.map((b) => ideal[layout.productAt(a, b)] / ideal[0] - mean[a] * mean[b] + (a === b ? RIDGE : 0)),
  );
  const shiftBy = (some: Summary) => fields.map((a) => (some[layout.sumAt(a)] - some[0] * mean[a]) / hour[0]);
  const weights = solve(covariance, shiftBy(hour));
  const partsOf = (some: Summary) => shiftBy(some).map((shift, a) => shift * weights[a]);
  const byField = partsOf(hour);
  return { value: Math.sqrt(Math.max(0, sum(byField))), byField, partOf: (some) => sum(partsOf(some)) };
};

/**
 * A distance that is the sum of one for each field's histogram. `compare` gives it, with what one more record in each
 * bin would add to it. Some records' part is that cost, less the cost of as many ideal records.
 */
function overHistograms(
  smoothing: number,
  compare: (p: number[], q: number[]) => { value: number; costs: number[] },
): Measure {
  return (layout, hour, ideal) => {
    const parts = range(layout.fields).map((field) => {
      const at = layout.histogramAt(field);
      const shares = (of: Summary) => range(BINS).map((bin) => (of[at + bin] + smoothing) / (of[0] + BINS * smoothing));
      const q = shares(ideal);
      const { value, costs } = compare(shares(hour), q);
      const usual = sum(costs.map((cost, bin) => cost * q[bin]));
      return { value, at, costs: costs.map((cost) => (cost - usual) / hour[0]) };
    });
    const byField = parts.map(({ value }) => value);
    const partOf = (some: Summary) =>
      sum(parts.map(({ at, costs }) => sum(costs.map((cost, bin) => cost * some[at + bin]))));
    return { value: sum(byField), byField, partOf };
  };
}

/** The Kullback-Leibler divergence of the hour from the ideal, in nats. */
const kl = overHistograms(SMOOTHING, (p, q) => {
  const costs = p.map((share, bin) => Math.log(share / q[bin]));
  return { value: sum(costs.map((cost, bin) => cost * p[bin])), costs };
});

/** The earth mover's distance, in deviations. */
const emd = overHistograms(0, (p, q) => {
  const costs = [0];
  let [value, surplus] = [0, 0];
  for (let bin = 0; bin < BINS - 1; bin++) {
    surplus += p[bin] - q[bin];
    value += Math.abs(surplus) * BIN_WIDTH;
    costs.push(costs[bin] - Math.sign(surplus) * BIN_WIDTH);
  }
  return { value, costs };
});

export const MEASURES = { mahalanobis, kl, emd };
