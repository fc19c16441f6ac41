import type { Feed } from '../feed/feed.js';
import { noRows, type RowCounts } from '../feed/rows.js';
import type { Episode } from './episodes/episode.js';
import type { Violation } from './findings.js';

/** Values that a check hands to the monitor, for a rule across entities. */
export interface Carried {
  /** The rule that they are for. */
  key: string;
  entity: string;
  values: (number | string)[];
  file: string;
  line: number;
}

/** A hash of each entity's record, by column, for finding entities that carry the same records. */
export interface Fingerprints {
  entities: string[];
  /** `Fingerprint.width` numbers for each entity. */
  numbers: number[];
}

export enum Fingerprint {
  hash,
  /** Decades against another entity having this record by chance. It is negated while the entity warms up. */
  information,
  /** How far the record is from the entity's one before, as a share. */
  step,
  width,
}

/** The first period after a run of glitches. See `Violation.run`. */
export interface RunEnd {
  entity: string;
  run: string;
}

/** What the checks found in one period. Plain JSON. */
export interface PeriodResult {
  /** Whole numbers only, so that their sum is the same in any order. See `Column`. */
  tally: number[];
  violations: Violation[];
  episodes: Episode[];
  runEnds: RunEnd[];
  carried: Carried[];
  fingerprints: Fingerprints;
  /** The live entities, given only if none of the shard's reported. */
  silent: string[];
}

/** Fractions are tallied in these units. */
export const TALLY_UNIT = 10_000;

/** A histogram of natural logarithms, centred on zero. */
export enum Histogram {
  bins = 32,
  step = 0.25,
}

export enum Column {
  records = 0,
  /** Entities that have reported or that the table expects, and that have not been retired. */
  live = 1,
  /** Those of them that have warmed up. */
  warm = 2,
  /** In tally units: the records whose absence has become the new normal. */
  retired = 3,
  /** In tally units: the evidence, in decades, of all the absent records. */
  absence = 4,
  /** Entities whose only row could not be read. */
  unreadable = 5,
  /** A histogram for each field: each entity's move or amount against its own recent ones. */
  histograms = 6,
}

export const histogramOf = (field: number): number => Column.histograms + field * Histogram.bins;

export const tallyWidth = ({ width }: Pick<Feed, 'width'>): number => histogramOf(width);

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
  const tally = results[0].tally.slice();
  for (const result of results.slice(1)) for (let i = 0; i < tally.length; i++) tally[i] += result.tally[i];
  const all = <T>(of: (result: PeriodResult) => T[]): T[] => ([] as T[]).concat(...results.map(of));
  return {
    tally,
    violations: all(({ violations }) => violations),
    episodes: all(({ episodes }) => episodes),
    runEnds: all(({ runEnds }) => runEnds),
    carried: all(({ carried }) => carried),
    fingerprints: {
      entities: all(({ fingerprints }) => fingerprints.entities),
      numbers: all(({ fingerprints }) => fingerprints.numbers),
    },
    silent: all(({ silent }) => silent),
  };
}

/** One column's sum over some periods. */
export const sumOf = (periods: readonly { tally: readonly number[] }[], column: number): number =>
  periods.reduce((total, { tally }) => total + tally[column], 0);

/** What became of the rows that were scored: accepted, duplicate or restated. Whoever read the files counts the others. */
export function rowCountsOf(results: readonly PeriodResult[]): RowCounts {
  const counts = { ...noRows(), accepted: sumOf(results, Column.records) };
  for (const { violations } of results)
    for (const { check } of violations) if (check === 'duplicate' || check === 'restated') counts[check]++;
  return { ...counts, rows: counts.accepted + counts.duplicate + counts.restated };
}
