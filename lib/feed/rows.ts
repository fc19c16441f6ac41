/** Readable rows of one file, by column, in the file's order. */
export interface Rows {
  readonly count: number;
  /** The entities that `entity` points into. */
  readonly entities: readonly string[];
  readonly entity: Uint32Array;
  /** The instant at which each row's period starts, or any instant within it, in milliseconds. */
  readonly time: Float64Array;
  /** Counted from 1. */
  readonly line: Uint32Array;
  /** Row after row, one value for each of the feed's fields. An empty cell is NaN; a category is its `categoryCode`. */
  readonly values: Float64Array;
  /** The texts of the categories in `values`. */
  readonly categories: readonly string[];
  /** The `columnList` of the table that they are from. */
  readonly columns?: string;
}

/** Below this many numbers, a loop is quicker than the calls that copy them at once. */
const FEW_TO_COPY = 48;

/** Copies `source` from `start` up to `end` into `target`, from `at` on. */
export function copyValues<T extends Float64Array | Int32Array>(
  target: T,
  at: number,
  source: T,
  start: number,
  end: number,
): void {
  if (end - start > FEW_TO_COPY) target.set(source.subarray(start, end), at);
  else for (let i = start; i < end; i++) target[at + i - start] = source[i];
}

/** What results call the data that was piped in. */
export const STANDARD_INPUT = '<stdin>';

/** A row that cannot be read. It counts as `rejected`, and is a Type 1 glitch. */
export interface Rejection {
  readonly file: string;
  readonly line: number;
  /** Empty where the row does not say. */
  readonly entity: string;
  /** Its own time, or else that of the nearest readable row of its file; absent where the file has none. */
  readonly time?: number;
  /** Whether `time` is its own, so that it stands in for the record of that period. */
  readonly ownTime: boolean;
  readonly field: string;
  /** The offending text, cut short. */
  readonly observed: string;
  readonly reason: string;
}

/** One entity's values for one day, from an independent source. */
export interface ReferenceRow {
  readonly symbol: string;
  readonly day: number;
  /** By the name of the feed's field. */
  readonly values: Readonly<Record<string, number>>;
  readonly file: string;
  readonly line: number;
}

/** `rows` is the sum of the others. */
export interface RowCounts {
  rows: number;
  accepted: number;
  duplicate: number;
  restated: number;
  late: number;
  outOfSession: number;
  rejected: number;
}

export const noRows = (): RowCounts => ({
  rows: 0,
  accepted: 0,
  duplicate: 0,
  restated: 0,
  late: 0,
  outOfSession: 0,
  rejected: 0,
});

export function addRows(total: RowCounts, more: RowCounts): void {
  for (const key of Object.keys(noRows()) as (keyof RowCounts)[]) total[key] += more[key];
}
