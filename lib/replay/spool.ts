import { close, mkdtempSync, openSync, readvSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, UserError } from '../feed/errors.js';

/**
 * The rows of one day and one lane in one spool file. They lie in blocks, each of which ends with the offset and the
 * rows of the one before it, so that the index of all the blocks stays on disk.
 */
export interface Chain {
  day: number;
  lane: number;
  /** The lane that wrote it, whose file it is in and whose entity numbers it uses. */
  writer: number;
  rows: number;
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

const FIRST_ROWS = 64;
const MOST_ROWS = 1024;
const BUFFERED_BYTES = 32 * 2 ** 20;
const LINK_SIZE = 2;

/** Opens temporary files that have no name, so that they vanish however the process ends. */
export function openSpools(count: number): number[] {
  const folder = mkdtempSync(join(tmpdir(), 'feedwatch-'));
  const descriptors = Array.from({ length: count }, (_, i) => openSync(join(folder, String(i)), 'w+', 0o600));
  rmSync(folder, { recursive: true });
  return descriptors;
}

export const closeSpool = promisify(close);

/** The rows of one day and lane that are not yet written. */
export class Bucket {
  rows = 0;
  capacity = 0;
  words = new Int32Array(0);
  values = new Float64Array(0);

  constructor(readonly chain: Chain) {}
}

/** Sorts rows into days and lanes on disk, so that memory does not grow with the length of history. */
export class SpoolWriter {
  private readonly buckets = new Map<number, Bucket[]>();
  private offset = 0;
  private buffered = 0;

  constructor(
    private readonly descriptor: number,
    private readonly writer: number,
    private readonly lanes: number,
    private readonly width: number,
  ) {}

  /** A day's bucket for each lane, and a last one for rows that are out of session. */
  bucketsOf(day: number): Bucket[] {
    let buckets = this.buckets.get(day);
    if (!buckets) {
      buckets = Array.from({ length: this.lanes + 1 }, (_, lane) => {
        return new Bucket({ day, lane, writer: this.writer, rows: 0, lastOffset: 0, lastRows: 0 });
      });
      this.buckets.set(day, buckets);
    }
    return buckets;
  }

  /** Makes room in a full bucket. */
  makeRoom(bucket: Bucket): void {
    if (this.buffered > BUFFERED_BYTES) this.flush();
    if (bucket.capacity === MOST_ROWS) {
      this.write(bucket);
      return;
    }
    const { words, values } = bucket;
    this.resize(bucket, Math.max(FIRST_ROWS, 4 * bucket.capacity));
    bucket.words.set(words);
    bucket.values.set(values);
  }

  /** Writes what is left, and returns where everything is. */
  finish(): Chain[] {
    this.flush();
    return [...this.buckets.values()].flatMap((buckets) =>
      buckets.map(({ chain }) => chain).filter(({ rows }) => rows > 0),
    );
  }

  private flush(): void {
    for (const buckets of this.buckets.values()) {
      for (const bucket of buckets) {
        if (bucket.rows > 0) this.write(bucket);
        if (bucket.capacity > 0) this.resize(bucket, 0);
      }
    }
  }

  private resize(bucket: Bucket, capacity: number): void {
    this.buffered += (capacity - bucket.capacity) * (4 * Word.count + 8 * this.width);
    bucket.capacity = capacity;
    bucket.words = new Int32Array(capacity * Word.count);
    bucket.values = new Float64Array(capacity * this.width + LINK_SIZE);
  }

  private write(bucket: Bucket): void {
    const { chain, rows, words, values } = bucket;
    const size = rows * this.width;
    values[size] = chain.lastOffset;
    values[size + 1] = chain.lastRows;
    chain.rows += rows;
    chain.lastOffset = this.offset;
    chain.lastRows = rows;
    bucket.rows = 0;
    this.append(words.subarray(0, rows * Word.count));
    this.append(values.subarray(0, size + LINK_SIZE));
  }

  private append(numbers: Int32Array | Float64Array): void {
    try {
      writeFileSync(this.descriptor, numbers);
    } catch (error) {
      throw new UserError(
        `Cannot sort the rows in ${tmpdir()}: ${messageOf(error)}. Set TMPDIR to a folder with room.`,
      );
    }
    this.offset += numbers.byteLength;
  }
}

export class SpoolReader {
  private readonly words = new Int32Array(MOST_ROWS * Word.count);
  private readonly link = new Float64Array(LINK_SIZE);

  constructor(
    private readonly descriptors: readonly number[],
    private readonly width: number,
  ) {}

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
