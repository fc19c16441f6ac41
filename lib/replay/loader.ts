import type { Records } from '../engine/records.js';
import { periodAt, type Session } from '../feed/calendar.js';
import type { Feed } from '../feed/feed.js';
import type { Rejection } from '../feed/rows.js';
import { DAY } from '../feed/time.js';
import type { Delivery, RecordBatch } from '../records/batch.js';
import { type Chain, SpoolReader, Word } from './spool.js';

/** What all workers know once every file is read. */
export interface Catalogue {
  files: string[];
  entities: string[];
  /** For each writer, its entity numbers as places in `entities`. */
  renumbering: Uint32Array[];
  /** The files' column lists and, for each writer, its entity numbers as places among them. */
  columns: (string | undefined)[];
  columnsOf: Uint32Array[];
  categories: string[];
  /** When the files were read. It ranks their rows after those of earlier runs. */
  readAt: number;
  /** For each file, what it is known by across runs. */
  origins?: (number | undefined)[];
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
  list: new Uint32Array(rows),
  time: new Float64Array(rows),
  values: new Float64Array(rows * width),
});

type Columns = ReturnType<typeof columnsFor>;

function unpack(
  words: Int32Array,
  numbers: Uint32Array,
  lists: Uint32Array,
  midnight: number,
  columns: Columns,
  first: number,
): void {
  const { entity, file, line, time, list } = columns;
  for (let at = 0, row = first; at < words.length; at += Word.count, row++) {
    entity[row] = numbers[words[at + Word.entity]];
    list[row] = lists[words[at + Word.entity]];
    file[row] = words[at + Word.file];
    line[row] = words[at + Word.line];
    time[row] = midnight + words[at + Word.time];
  }
}

function placeInSession(session: Session | undefined, { time, period }: Columns, count: number): void {
  // The period -1 is stored as `OUT_OF_SESSION`.
  for (let row = 0; row < count; row++) period[row] = session ? periodAt(session, time[row]) : -1;
}

/** Turns spooled rows into records. Each load reuses the arrays of the one before. */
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

  load(day: number, chains: readonly Chain[], rejections: readonly Rejection[]): TimedRecords {
    const { width, calendar } = this.feed;
    const count = chains.reduce((sum, { rows }) => sum + rows, 0);
    if (count > this.columns.entity.length) this.columns = columnsFor(Math.ceil(count * 1.1), width);
    const { columns } = this;
    let row = 0;
    for (const chain of chains) {
      const numbers = this.catalogue.renumbering[chain.writer];
      const lists = this.catalogue.columnsOf[chain.writer];
      this.spool.read(chain, columns.values, row, (words, first) =>
        unpack(words, numbers, lists, day * DAY, columns, first),
      );
      row += chain.rows;
    }
    placeInSession(calendar.session(day), columns, count);
    const { files, entities, categories } = this.catalogue;
    return {
      count,
      files,
      entities,
      categories,
      rejections,
      ...columns,
      columns: { lists: this.catalogue.columns, of: columns.list },
    };
  }

  /** Records that `load` has just given, as a batch that shares their arrays. None may be out of session. */
  batchOf({ count, entities, categories, rejections, entity, file, line, time, values }: TimedRecords): RecordBatch {
    const { files, columns: lists, readAt, origins } = this.catalogue;
    const { list } = this.columns;
    const deliveries: Delivery[] = [];
    const places = new Map<number, number>();
    const placeOf = (number: number, listed: number) => {
      const key = number * (lists.length + 1) + listed;
      if (!places.has(key))
        places.set(
          key,
          deliveries.push([`${readAt}-${number}`, files[number], readAt, '', lists[listed], origins?.[number]]) - 1,
        );
      return places.get(key) ?? 0;
    };
    const delivery = new Uint32Array(count);
    for (let row = 0; row < count; row++) {
      const follows = row > 0 && file[row] === file[row - 1] && list[row] === list[row - 1];
      delivery[row] = follows ? delivery[row - 1] : placeOf(file[row], list[row]);
    }
    const numbers = new Map(rejections.length > 0 ? files.map((path, number) => [path, number]) : []);
    const placed = rejections.map((one) => ({
      ...one,
      time: one.time ?? 0,
      delivery: deliveries[placeOf(numbers.get(one.file) ?? 0, lists.length)][0],
    }));
    return {
      entities: [...entities],
      categories: [...categories],
      rejections: placed,
      deliveries,
      delivery,
      entity: entity.subarray(0, count),
      line: line.subarray(0, count),
      time: time.subarray(0, count),
      values: values.subarray(0, count * this.feed.width),
    };
  }
}
