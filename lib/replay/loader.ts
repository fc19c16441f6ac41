import type { Records } from '../engine/records.js';
import { periodAt } from '../feed/calendar.js';
import type { Feed } from '../feed/feed.js';
import type { Rejection } from '../feed/rows.js';
import { DAY } from '../feed/time.js';
import { type Block, HEAD_DOUBLES, SpoolReader, Word } from './spool.js';

/** What all lanes know once every file is read. */
export interface Catalogue {
  files: string[];
  entities: string[];
  /** For each writer, its entity numbers as places in `entities`. */
  renumbering: Uint32Array[];
  categories: string[];
}

/** Records with their own times. A row that is out of session has the period `OUT_OF_SESSION`. */
export interface TimedRecords extends Records {
  readonly time: Float64Array;
}

export const OUT_OF_SESSION = 0xffff;

const columnsFor = (rows: number, width: number) => ({
  entity: new Uint32Array(rows),
  period: new Uint16Array(rows),
  file: new Uint32Array(rows),
  line: new Uint32Array(rows),
  time: new Float64Array(rows),
  values: new Float64Array(rows * width),
});

/** Turns spooled blocks into records. Each load reuses the arrays of the one before. */
export class Loader {
  private readonly spool: SpoolReader;
  private columns;

  constructor(
    private readonly feed: Feed,
    descriptors: readonly number[],
    private readonly catalogue: Catalogue,
  ) {
    this.spool = new SpoolReader(descriptors, feed.width);
    this.columns = columnsFor(0, feed.width);
  }

  load(day: number, blocks: readonly Block[], rejections: readonly Rejection[]): TimedRecords {
    const { width, calendar } = this.feed;
    const count = blocks.reduce((sum, { rows }) => sum + rows, 0);
    if (count > this.columns.entity.length) this.columns = columnsFor(Math.ceil(count * 1.1), width);
    const { entity, period, file, line, time, values } = this.columns;
    const { doubles, words, stride } = this.spool;
    const session = calendar.session(day);
    const starts = session?.starts ?? new Float64Array(2);
    let row = 0;
    let at = 0;
    for (const block of blocks) {
      this.spool.read(block);
      const numbers = this.catalogue.renumbering[block.writer];
      for (let start = 0; start < block.rows * stride; start += stride, row++) {
        entity[row] = numbers[words[2 * start + Word.entity]];
        file[row] = words[2 * start + Word.file];
        line[row] = words[2 * start + Word.line];
        time[row] = day * DAY + words[2 * start + Word.time];
        // Rows mostly come in order, so the period is that of the row before, or the next.
        if (time[row] >= starts[at + 1] && at + 2 < starts.length) at++;
        if (time[row] >= starts[at] && time[row] < starts[at + 1]) period[row] = at;
        else {
          const found = session ? periodAt(session, time[row]) : -1;
          period[row] = found < 0 ? OUT_OF_SESSION : found;
          at = Math.max(0, found);
        }
        for (let i = 0; i < width; i++) values[row * width + i] = doubles[start + HEAD_DOUBLES + i];
      }
    }
    const { files, entities, categories } = this.catalogue;
    return { count, files, entities, categories, rejections, ...this.columns };
  }
}
