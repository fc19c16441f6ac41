import { readvSync, writeFileSync } from 'node:fs';
import { copyValues, type Rows } from '../feed/rows.js';
import { DAY } from '../feed/time.js';
import { inTemporaryFolder } from '../read/temporary.js';

/**
 * The rows of one day and one worker in one spool file. They lie in blocks, each of which ends with the offset and the
 * rows of the one before it, so that the index of all the blocks stays on disk.
 */
export interface Chain {
  day: number;
  worker: number;
  /** The worker that wrote it, whose file it is in and whose entity numbers it uses. */
  writer: number;
  rows: number;
  /** As `Word.time` counts. */
  earliest: number;
  latest: number;
  lastOffset: number;
  lastRows: number;
}

/** A block holds these 32-bit words for each row, then all the values, then the link. `time` counts from the day's UTC midnight. */
export enum Word {
  entity,
  file,
  line,
  time,
  count,
}

const LINK_SIZE = 2;
const BUFFER_BYTES = 6 * 2 ** 20;

const rowsInBuffer = (width: number): number => Math.floor(BUFFER_BYTES / (4 * Word.count + 8 * width));

/** A chain, and its rows that are still in the buffer: where each run of them starts and ends. */
export interface Bucket {
  chain: Chain;
  runs: number[];
}

/** Copies runs of rows, each row `width` numbers, end to end into `target` from `at` on. Returns how many rows. */
function joinRuns<T extends Float64Array | Int32Array>(
  target: T,
  at: number,
  source: T,
  runs: number[],
  width: number,
): number {
  let rows = 0;
  for (let i = 0; i < runs.length; i += 2) {
    copyValues(target, at + rows * width, source, runs[i] * width, runs[i + 1] * width);
    rows += runs[i + 1] - runs[i];
  }
  return rows;
}

/** Sorts rows into days and workers on disk, so that memory does not grow with the length of history. */
export class SpoolWriter {
  private readonly buckets = new Map<number, Bucket[]>();
  private readonly capacity: number;
  private readonly words: Int32Array;
  private readonly values: Float64Array;
  /** Where a bucket's runs are joined into a block. */
  private readonly block: Float64Array;
  private readonly waiting: Bucket[] = [];
  private filled = 0;
  private offset = 0;

  constructor(
    private readonly descriptor: number,
    private readonly writer: number,
    private readonly workers: number,
    private readonly width: number,
  ) {
    this.capacity = rowsInBuffer(width);
    this.words = new Int32Array(this.capacity * Word.count);
    this.values = new Float64Array(this.capacity * width);
    this.block = new Float64Array(BUFFER_BYTES / 8 + LINK_SIZE);
  }

  /** A day's bucket for each worker, and a last one for rows that are out of session. */
  bucketsOf(day: number): Bucket[] {
    let buckets = this.buckets.get(day);
    if (!buckets) {
      const empty = { day, writer: this.writer, rows: 0, earliest: 2 * DAY, latest: -DAY, lastOffset: 0, lastRows: 0 };
      buckets = Array.from({ length: this.workers + 1 }, (_, worker) => ({ chain: { ...empty, worker }, runs: [] }));
      this.buckets.set(day, buckets);
    }
    return buckets;
  }

  /** Adds the rows `first` up to `end`, which are of one entity. */
  add(bucket: Bucket, rows: Rows, first: number, end: number, entity: number, file: number): void {
    const { words, values, width } = this;
    const { time, line } = rows;
    const { runs, chain } = bucket;
    const midnight = chain.day * DAY;
    for (let row = first; row < end; ) {
      if (this.filled === this.capacity) this.flush();
      const { filled } = this;
      const stop = Math.min(end, row + this.capacity - filled);
      this.filled += stop - row;
      if (runs.length === 0) this.waiting.push(bucket);
      runs.push(filled, this.filled);
      copyValues(values, filled * width, rows.values, row * width, stop * width);
      for (let at = filled * Word.count; row < stop; at += Word.count, row++) {
        words[at + Word.entity] = entity;
        words[at + Word.file] = file;
        words[at + Word.line] = line[row];
        words[at + Word.time] = time[row] - midnight;
      }
    }
  }

  /** Writes what is left, and returns where everything is. */
  finish(): Chain[] {
    this.flush();
    const chains = [...this.buckets.values()].flatMap((buckets) => buckets.map(({ chain }) => chain));
    return chains.filter(({ rows }) => rows > 0);
  }

  private flush(): void {
    for (const bucket of this.waiting.splice(0)) this.write(bucket);
    this.filled = 0;
  }

  private write({ chain, runs }: Bucket): void {
    const { block, words, values, width } = this;
    const blockWords = new Int32Array(block.buffer);
    const rows = joinRuns(blockWords, 0, words, runs, Word.count);
    for (let at = Word.time; at < rows * Word.count; at += Word.count) {
      if (blockWords[at] < chain.earliest) chain.earliest = blockWords[at];
      if (blockWords[at] > chain.latest) chain.latest = blockWords[at];
    }
    const valuesAt = (rows * Word.count) / 2;
    joinRuns(block, valuesAt, values, runs, width);
    let size = valuesAt + rows * width;
    block[size++] = chain.lastOffset;
    block[size++] = chain.lastRows;
    inTemporaryFolder(() => writeFileSync(this.descriptor, block.subarray(0, size)));
    chain.rows += rows;
    chain.lastOffset = this.offset;
    chain.lastRows = rows;
    this.offset += 8 * size;
    runs.length = 0;
  }
}

export class SpoolReader {
  private readonly words: Int32Array;
  private readonly link = new Float64Array(LINK_SIZE);

  constructor(
    private readonly descriptors: readonly number[],
    private readonly width: number,
  ) {
    this.words = new Int32Array(rowsInBuffer(width) * Word.count);
  }

  /** Puts a chain's values in `values` from the row `first` on, and gives `take` each block's words and first row. */
  read(chain: Chain, values: Float64Array, first: number, take: (words: Int32Array, row: number) => void): void {
    const { link, width } = this;
    link.set([chain.lastOffset, chain.lastRows]);
    for (let end = first + chain.rows; end > first; ) {
      const offset = link[0];
      const start = end - link[1];
      const words = this.words.subarray(0, (end - start) * Word.count);
      readvSync(this.descriptors[chain.writer], [words, values.subarray(start * width, end * width), link], offset);
      take(words, start);
      end = start;
    }
  }
}
