import { close, mkdtempSync, openSync, readvSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** Some rows of one day and one lane, in a spool file. */
export interface Block {
  day: number;
  lane: number;
  /** The lane that wrote it, whose file it is in and whose entity numbers it uses. */
  writer: number;
  offset: number;
  rows: number;
}

/** A block holds these 32-bit words for each row, and then all the values. `time` counts from the day's UTC midnight. */
export enum Word {
  entity,
  file,
  line,
  time,
  count,
}

const FIRST_ROWS = 64;
const MOST_ROWS = 4096;
const BUFFERED_BYTES = 48 * 2 ** 20;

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

  constructor(
    readonly day: number,
    readonly lane: number,
  ) {}
}

/** Sorts rows into days and lanes on disk, so that memory does not grow with the length of history. */
export class SpoolWriter {
  readonly blocks: Block[] = [];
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
      buckets = Array.from({ length: this.lanes + 1 }, (_, lane) => new Bucket(day, lane));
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

  flush(): void {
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
    bucket.values = new Float64Array(capacity * this.width);
  }

  private write(bucket: Bucket): void {
    const { day, lane, rows, words, values } = bucket;
    this.blocks.push({ day, lane, writer: this.writer, offset: this.offset, rows });
    for (const part of [words.subarray(0, rows * Word.count), values.subarray(0, rows * this.width)]) {
      writeFileSync(this.descriptor, part);
      this.offset += part.byteLength;
    }
    bucket.rows = 0;
  }
}

/** Reads blocks back, one at a time. */
export class SpoolReader {
  private readonly words = new Int32Array(MOST_ROWS * Word.count);

  constructor(private readonly descriptors: readonly number[]) {}

  /** Puts the block's values in `values`, which is of their size, and returns its words. The next read reuses those. */
  read({ writer, offset, rows }: Block, values: Float64Array): Int32Array {
    const words = this.words.subarray(0, rows * Word.count);
    readvSync(this.descriptors[writer], [words, values], offset);
    return words;
  }
}
