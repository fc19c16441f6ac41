import { availableParallelism } from 'node:os';
import type { Feed } from '../feed/feed.js';
import { OutOfSessionCounter, rowsIn } from '../feed/out-of-session.js';
import type { Rejection, Rows } from '../feed/rows.js';
import type { ListedFile } from '../read/list-files.js';
import { DayIndex } from './day-index.js';
import { FileNotes, type FileNotesData } from './file-notes.js';
import type { Lane } from './lane.js';
import { type Catalogue, Loader, type TimedRecords } from './loader.js';
import { checkEntityCount, laneOf, type Misdated } from './sorter.js';
import { type Chain, closeSpools, openSpools } from './spool.js';
import { strayDays } from './strays.js';
import { type LaneHandle, laneHere, laneOnThread } from './threads.js';

export interface IntakeOptions {
  /** Threads to use. The default is one for each core, and fewer for a small input. */
  workers?: number;
  /** Keeps the rows that are out of session for `rowsOn`, besides counting them. */
  keepOutOfSession?: boolean;
  /** Told the share of the files that has been read. */
  onProgress?: (share: number) => void;
}

type Sorted = Awaited<ReturnType<Lane['read']>>;

/** Starting a thread costs about as much as reading this much. A file costs as much as the second figure. */
const BYTES_PER_THREAD = 6 * 2 ** 20;
const BYTES_PER_FILE = 2048;
const GZIP_RATIO = 4;

function threadsFor(files: readonly ListedFile[]): number {
  const weigh = ({ path, size }: ListedFile) =>
    BYTES_PER_FILE + size * (/\.(gz|zip|parquet)$/i.test(path) ? GZIP_RATIO : 1);
  const work = files.reduce((sum, file) => sum + weigh(file), 0);
  return Math.max(1, Math.min(availableParallelism(), Math.floor(work / BYTES_PER_THREAD)));
}

/** A feed's files, read and sorted into days on temporary storage. Close it when done. */
export class Intake {
  readonly lanes: LaneHandle[];
  notes: FileNotesData = new FileNotes().data;
  catalogue: Catalogue = { files: [], entities: [], renumbering: [], columns: [], columnsOf: [], categories: [] };
  /** The rows outside the calendar's hours: how many, and whose. */
  outOfSession = 0;
  readonly outside: OutOfSessionCounter;
  /** The earliest and latest times of rows in a session. Without any, `first` is above `last`. */
  first = Infinity;
  last = -Infinity;
  private readonly descriptors: number[];
  private index: DayIndex;
  private loader?: Loader;

  private constructor(
    readonly feed: Feed,
    threads: number,
  ) {
    this.outside = new OutOfSessionCounter(feed);
    this.descriptors = openSpools(threads);
    this.index = new DayIndex(feed.calendar, threads, [], []);
    const { settings, table } = feed;
    this.lanes = this.descriptors.map((_, index) =>
      (index === 0 ? laneHere : laneOnThread)({ settings, table, index, descriptors: this.descriptors }),
    );
  }

  static of(feed: Feed, files: ListedFile[], options: IntakeOptions = {}): Promise<Intake> {
    const { workers = threadsFor(files), keepOutOfSession = false, onProgress } = options;
    const next = new Int32Array(new SharedArrayBuffer(4));
    const onFile = onProgress && ((taken: number) => onProgress(taken / files.length));
    return new Intake(feed, workers).fill(
      files.map(({ path }) => path),
      (lane, i) => lane.call('read', files, next, keepOutOfSession, i === 0 ? onFile : undefined),
    );
  }

  static ofRows(feed: Feed, rows: Rows): Promise<Intake> {
    return new Intake(feed, 1).fill([''], (lane) => lane.call('accept', rows));
  }

  /** The days that have rows, in order. */
  get days(): number[] {
    return this.index.days;
  }

  /** Unreadable rows that belong to no session. */
  get unplaced(): Rejection[] {
    return this.index.unplaced;
  }

  /** Every row of a day, repeated keys included. The next call reuses the arrays. */
  rowsOn(day: number): TimedRecords {
    return this.load(day, this.index.chainsOn(day));
  }

  shareOf(lane: number, day: number): { chains: Chain[]; rejections: Rejection[] } {
    return {
      chains: this.index.chainsOn(day).filter((chain) => chain.lane === lane),
      rejections: this.index.rejectionsOn(day).filter(({ entity }) => laneOf(entity, this.lanes.length) === lane),
    };
  }

  async close(): Promise<void> {
    await Promise.all(this.lanes.map((lane) => lane.close()));
    closeSpools(this.descriptors);
  }

  private async fill(files: string[], sort: (lane: LaneHandle, index: number) => Promise<Sorted>): Promise<this> {
    try {
      await this.gather(files, await Promise.all(this.lanes.map(sort)));
      return this;
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  private async gather(files: string[], parts: Sorted[]): Promise<void> {
    const entities = [...new Set(parts.flatMap((part) => part.entities))].sort();
    checkEntityCount(entities.length);
    const places = new Map(entities.map((entity, i) => [entity, i]));
    const columns = [...new Set(parts.flatMap((part) => part.columns))];
    const lists = new Map(columns.map((list, i) => [list, i]));
    this.catalogue = {
      files,
      entities,
      columns,
      columnsOf: parts.map((part) => Uint32Array.from(part.columns, (list) => lists.get(list) ?? 0)),
      renumbering: parts.map((part) => Uint32Array.from(part.entities, (entity) => places.get(entity) ?? 0)),
      categories: [...new Set(parts.flatMap((part) => part.categories))],
    };
    for (const [day, counts] of parts.flatMap((part) => part.outOfSession)) {
      this.outside.merge(day, counts);
      this.outOfSession += rowsIn(counts);
    }
    this.place(parts);
    await Promise.all(this.lanes.map((lane) => lane.call('open', this.catalogue)));
  }

  /** Rejects the rows whose times cannot be true, and indexes the others. */
  private place(parts: Sorted[]): void {
    const { calendar, zone } = this.feed;
    const chains = parts.flatMap((part) => part.chains);
    const read = parts.flatMap((part) => part.notes.rejections);
    this.index = new DayIndex(calendar, this.lanes.length, chains, read);
    const strays = strayDays(this.index.rowsBySession());
    const reject =
      (reason: string) =>
      ({ file, time, ...row }: Misdated) => {
        const found = { file: this.catalogue.files[file], field: '', observed: zone.format(time), reason };
        parts[0].notes.rejections.push({ ...row, ...found, ownTime: false });
      };
    parts.flatMap((part) => part.future).forEach(reject('its time is in the future'));
    strays.flatMap((day) => this.sessionRowsOn(day)).forEach(reject('its date is far from those of the other rows'));
    const notes = new FileNotes();
    for (const part of parts) notes.merge(part.notes);
    this.notes = notes.data;
    this.index = new DayIndex(calendar, this.lanes.length, chains, this.notes.rejections, new Set(strays));
    ({ first: this.first, last: this.last } = this.index.extent());
  }

  private sessionRowsOn(day: number): Misdated[] {
    const { count, entities, entity, file, line, time } = this.load(day, this.index.sessionChainsOn(day));
    const rows = Array.from({ length: count }, (_, i) => ({
      entity: entities[entity[i]],
      file: file[i],
      line: line[i],
      time: time[i],
    }));
    return rows.sort((a, b) => a.file - b.file || a.line - b.line);
  }

  private load(day: number, chains: Chain[]): TimedRecords {
    this.loader ??= new Loader(this.feed, this.descriptors, this.catalogue);
    return this.loader.load(day, chains, this.index.rejectionsOn(day));
  }
}
