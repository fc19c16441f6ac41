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
export enum Spread {
  /** Entities whose chance of the condition is known. */
  watched = 0,
  affected = 1,
  /** The sum of those chances. */
  expected = 2,
  /** For each of the three `FAULT_SHARES`, the log likelihood ratio that the affected entities give it. */
  evidence = 3,
  width = evidence + 3,
}

/** The symptoms that are counted across the feed. */
export type SpreadName = 'silent' | 'flat' | 'stale' | 'zero';

/** A histogram of natural logarithms, centred on zero. */
export enum Histogram {
  bins = 32,
  step = 0.25,
}

export enum Column {
  records = 0,
  /** Entities that have ever reported, or that the table expects. */
  live = 1,
  silent = 2,
  flat = silent + Spread.width,
  zero = flat + Spread.width,
  stale = zero + Spread.width,
  /** Each entity's move against its own recent moves. */
  moves = stale + Spread.width,
  /** Each entity's amount against its own recent amounts. */
  amounts = moves + Histogram.bins,
  width = amounts + Histogram.bins,
}

const ZEROS = Array.from({ length: Column.width }, () => 0);

export const emptyTally = (): number[] => ZEROS.slice();

export function binOf(logRatio: number): number {
  const bin = logRatio / Histogram.step + Histogram.bins / 2;
  return bin > 0 ? (bin < Histogram.bins ? bin | 0 : Histogram.bins - 1) : 0;
}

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
  const tally = emptyTally();
  for (const result of results) for (let i = 0; i < result.tally.length; i++) tally[i] += result.tally[i];
  return {
    tally,
    violations: results.flatMap((result) => result.violations),
    notices: results.flatMap((result) => result.notices),
    carried: results.flatMap((result) => result.carried),
  };
}

/** One column's sum over some periods. */
export const sumOf = (periods: readonly { tally: readonly number[] }[], column: number): number =>
  periods.reduce((total, { tally }) => total + tally[column], 0);
