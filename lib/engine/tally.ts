import type { Notice, Violation } from './findings.js';

/** Values that a check hands to the feed layer, for a rule across entities. */
export interface Carried {
  /** Whom they are for. */
  key: string;
  entity: string;
  values: (number | string)[];
  file: string;
  line: number;
}

/** What the entity layer found in one period. Plain JSON. */
export interface PeriodResult {
  /** Whole numbers only, so that their sum is the same in any order. See `Column`. */
  tally: number[];
  violations: Violation[];
  notices: Notice[];
  carried: Carried[];
}

/** Fractions are tallied in these units. */
export const TALLY_UNIT = 10_000;

/** The shares of the feed that a feed-wide fault is supposed to hit, in turn. */
export const FAULT_SHARES = [0.05, 0.3, 0.95] as const;

/** Offsets within the columns of a condition that may be feed-wide. */
export const Spread = {
  /** Entities whose chance of the condition is known. */
  watched: 0,
  affected: 1,
  /** The sum of those chances. */
  expected: 2,
  /** For each of `FAULT_SHARES`, the log likelihood ratio that the affected entities give it. */
  evidence: 3,
  width: 3 + FAULT_SHARES.length,
} as const;

/** The symptoms that are counted across the feed. */
export type SpreadName = 'silent' | 'flat' | 'stale' | 'zero';

/** A histogram of natural logarithms, centred on zero. */
export const Histogram = { bins: 32, step: 0.25 } as const;

const SPREADS = 2;
const HISTOGRAMS = SPREADS + 4 * Spread.width;

export const Column = {
  records: 0,
  /** Entities that have ever reported, or that the table expects. */
  live: 1,
  silent: SPREADS,
  flat: SPREADS + Spread.width,
  zero: SPREADS + 2 * Spread.width,
  stale: SPREADS + 3 * Spread.width,
  /** Each entity's move against its own recent moves. */
  moves: HISTOGRAMS,
  /** Each entity's amount against its own recent amounts. */
  amounts: HISTOGRAMS + Histogram.bins,
  /** Columns from here on belong to the checks that ask for them. */
  fixed: HISTOGRAMS + 2 * Histogram.bins,
} as const;

export const binOf = (logRatio: number): number =>
  Math.max(0, Math.min(Histogram.bins - 1, Math.floor(logRatio / Histogram.step + Histogram.bins / 2)));

/** The median of a tally's histogram, or NaN where fewer than `fewest` entities are in it. */
export function medianOf(tally: readonly number[], column: number, fewest: number): number {
  let total = 0;
  for (let bin = 0; bin < Histogram.bins; bin++) total += tally[column + bin];
  if (total < fewest) return Number.NaN;
  let bin = 0;
  let left = total / 2;
  while (left > tally[column + bin]) left -= tally[column + bin++];
  return (bin + left / tally[column + bin] - Histogram.bins / 2) * Histogram.step;
}

/** One period's results from several shards, as one. */
export function mergeResults(results: readonly PeriodResult[]): PeriodResult {
  if (results.length === 1) return results[0];
  const tally = new Array<number>(Math.max(Column.fixed, ...results.map((result) => result.tally.length))).fill(0);
  for (const result of results) for (let i = 0; i < result.tally.length; i++) tally[i] += result.tally[i];
  return {
    tally,
    violations: results.flatMap((result) => result.violations),
    notices: results.flatMap((result) => result.notices),
    carried: results.flatMap((result) => result.carried),
  };
}
