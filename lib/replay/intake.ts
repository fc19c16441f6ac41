import { closeSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { Feed } from '../feed/feed.js';
import { sum } from '../feed/lists.js';
import { OutOfSessionCounter, rowsIn } from '../feed/out-of-session.js';
import type { Rejection, Rows } from '../feed/rows.js';
import { noRows, type RowCounts } from '../feed/rows.js';
import type { ListedFile } from '../read/list-files.js';
import { openTemporary } from '../read/temporary.js';
import type { FileCursor } from '../read/unread.js';
import { joinCursors, NOTHING_READ } from '../read/unread.js';
import type { RecordBatch } from '../records/batch.js';
import { DayIndex } from './day-index.js';
import { FileNotes, type FileNotesData } from './file-notes.js';
import { type Catalogue, Loader, type TimedRecords } from './loader.js';
import { checkEntityCount, type Misdated, workerOf } from './sorter.js';
import type { Chain } from './spool.js';
import { type Past, strayDays } from './strays.js';
import { type WorkerHandle, workerHere, workerOnThread } from './threads.js';
import type { InputFile, ReadTask, Worker } from './worker.js';

export interface IntakeOptions {
  /** Threads to use. The default is one for each core, and fewer for a small input. */
  workers?: number;
  /** Keeps the rows that are out of session for `rowsOn`, besides counting them. */
  keepOutOfSession?: boolean;
  /** Told the share of the files that has been read. */
  onProgress?: (share: number) => void;
  /** Has it read only what is new in each file, and give `cursors`. See `readUnread`. */
  horizon?: number;
  /** The rows that earlier runs have read, against which a few far-off rows are strays. */
  past?: Past;
}

type Sorted = Awaited<ReturnType<Worker['read']>>;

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

/** Cuts a text file that is most of the work into a slice for each thread. */
function sliced({ settings }: Feed, files: ReadTask[], workers: number): ReadTask[] {
  const total = sum(files.map(({ size }) => size));
  // Which of two equal times a row has goes by the rows before it.
  if (workers === 1 || settings.input.repeatedHour === 'both') return files;
  return files.flatMap((file) => {
    const isLarge = file.size > Math.max(BYTES_PER_THREAD, (2 * total) / 3);
    if (!isLarge || file.cursor || file.mayGrow || !/\.(csv|tsv|psv|txt)$/i.test(file.path)) return file;
    return Array.from({ length: workers }, (_, i): ReadTask => ({ ...file, slice: [i, workers] }));
  });
}

/** A feed's files, read and sorted into days on temporary storage. Close it when done. */
export class Intake {
  readonly workers: WorkerHandle[];
  notes: FileNotesData = new FileNotes().data;
  catalogue: Catalogue = {
    files: [],
    entities: [],
    renumbering: [],
    columns: [],
    columnsOf: [],
    categories: [],
    readAt: 0,
  };
  /** What has been read of each file, by its place among those given. */
  cursors = new Map<number, FileCursor>();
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
    private readonly past?: Past,
  ) {
    this.outside = new OutOfSessionCounter(feed);
    this.descriptors = Array.from({ length: threads }, openTemporary);
    this.index = new DayIndex(feed.calendar, threads, [], []);
    const { settings, table } = feed;
    this.workers = this.descriptors.map((_, index) =>
      (index === 0 ? workerHere : workerOnThread)({ settings, table, index, descriptors: this.descriptors }),
    );
  }

  static async of(feed: Feed, files: InputFile[], options: IntakeOptions = {}): Promise<Intake> {
    const { workers = threadsFor(files), keepOutOfSession = false, onProgress, horizon, past } = options;
    const read = (tasks: ReadTask[]) => {
      const next = new Int32Array(new SharedArrayBuffer(4));
      const onTask = onProgress && ((taken: number) => onProgress(taken / tasks.length));
      return new Intake(feed, workers, past).fill(
        files.map(({ path }) => path),
        (worker, i) => worker.call('read', { tasks, next, keepOutOfSession, horizon }, i === 0 ? onTask : undefined),
      );
    };
    const whole = files.map((file, number) => ({ ...file, number }));
    const intake = await read(sliced(feed, whole, workers));
    if (!intake.notes.needsWhole) return intake;
    await intake.close();
    return read(whole);
  }

  static ofRows(feed: Feed, rows: Rows): Promise<Intake> {
    return new Intake(feed, 1).fill([''], (worker) => worker.call('accept', rows));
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

  rowsBySession(): Map<number, number> {
    return this.index.rowsBySession();
  }

  /** The rows that are read and never scored. */
  get unscored(): RowCounts {
    const [{ outOfSession }, rejected] = [this, this.notes.rejections.length];
    return { ...noRows(), rows: outOfSession + rejected, outOfSession, rejected };
  }

  /** A session's rows, with where they came from. The next call reuses the arrays. */
  batchOn(day: number): RecordBatch {
    const records = this.load(day, this.index.sessionChainsOn(day));
    return this.loaderOf().batchOf(records);
  }

  shareOf(worker: number, day: number): { chains: Chain[]; rejections: Rejection[] } {
    return {
      chains: this.index.chainsOn(day).filter((chain) => chain.worker === worker),
      rejections: this.index.rejectionsOn(day).filter(({ entity }) => workerOf(entity, this.workers.length) === worker),
    };
  }

  async close(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.close()));
    this.descriptors.forEach(closeSync);
  }

  private async fill(files: string[], sort: (worker: WorkerHandle, index: number) => Promise<Sorted>): Promise<this> {
    try {
      await this.gather(files, await Promise.all(this.workers.map(sort)));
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
      readAt: Date.now(),
    };
    for (const [file, cursor] of parts.flatMap((part) => part.cursors))
      this.cursors.set(file, joinCursors(cursor, this.cursors.get(file) ?? NOTHING_READ));
    this.catalogue.origins = files.map((_, file) => this.cursors.get(file)?.origin);
    for (const [day, counts] of parts.flatMap((part) => part.outOfSession)) {
      this.outside.merge(day, counts);
      this.outOfSession += rowsIn(counts);
    }
    this.place(parts);
    await Promise.all(this.workers.map((worker) => worker.call('open', this.catalogue)));
  }

  /** Rejects the rows whose times cannot be true, and indexes the others. */
  private place(parts: Sorted[]): void {
    const { calendar, zone } = this.feed;
    const chains = parts.flatMap((part) => part.chains);
    const read = parts.flatMap((part) => part.notes.rejections);
    this.index = new DayIndex(calendar, this.workers.length, chains, read);
    const strays = strayDays(this.index.rowsBySession(), this.past);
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
    this.index = new DayIndex(calendar, this.workers.length, chains, this.notes.rejections, new Set(strays));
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
    return this.loaderOf().load(day, chains, this.index.rejectionsOn(day));
  }

  private loaderOf(): Loader {
    this.loader ??= new Loader(this.feed, this.descriptors, this.catalogue);
    return this.loader;
  }
}
