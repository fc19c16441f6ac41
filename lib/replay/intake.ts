import { availableParallelism } from 'node:os';
import type { Feed } from '../feed/feed.js';
import { pushTo } from '../feed/lists.js';
import type { Rejection, Rows } from '../feed/rows.js';
import type { ListedFile } from '../read/list-files.js';
import { FileNotes, type FileNotesData } from './file-notes.js';
import type { Lane } from './lane.js';
import { type Catalogue, Loader, type TimedRecords } from './loader.js';
import { checkEntityCount, laneOf } from './sorter.js';
import { type Chain, closeSpool, openSpools } from './spool.js';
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
  catalogue: Catalogue = { files: [], entities: [], renumbering: [], categories: [] };
  outOfSession = 0;
  /** The earliest and latest times of rows in a session. Without any, `first` is above `last`. */
  first = Infinity;
  last = -Infinity;
  /** Unreadable rows that belong to no session. */
  readonly unplaced: Rejection[] = [];
  private readonly descriptors: number[];
  private readonly chains = new Map<number, Chain[]>();
  private readonly rejections = new Map<number, Rejection[]>();
  private loader?: Loader;
  private closing?: Promise<unknown>;

  private constructor(
    readonly feed: Feed,
    threads: number,
  ) {
    this.descriptors = openSpools(threads);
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
    return [...new Set([...this.chains.keys(), ...this.rejections.keys()])].sort((a, b) => a - b);
  }

  /** Every row of a day, repeated keys included. The next call reuses the arrays. */
  rowsOn(day: number): TimedRecords {
    this.loader ??= new Loader(this.feed, this.descriptors, this.catalogue);
    return this.loader.load(day, this.chains.get(day) ?? [], this.rejections.get(day) ?? []);
  }

  shareOf(lane: number, day: number): { chains: Chain[]; rejections: Rejection[] } {
    return {
      chains: (this.chains.get(day) ?? []).filter((chain) => chain.lane === lane),
      rejections: (this.rejections.get(day) ?? []).filter(({ entity }) => laneOf(entity, this.lanes.length) === lane),
    };
  }

  /** The notes and the catalogue stay. It may be called again. */
  close(): Promise<unknown> {
    this.closing ??= Promise.all(this.lanes.map((lane) => lane.close())).then(() =>
      Promise.all(this.descriptors.map((descriptor) => closeSpool(descriptor))),
    );
    return this.closing;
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
    const notes = new FileNotes();
    for (const part of parts) {
      for (const { file, time, ...row } of part.future) {
        const found = { field: '', observed: this.feed.zone.format(time), reason: 'its time is in the future' };
        part.notes.rejections.push({ ...row, ...found, file: files[file], ownTime: false });
      }
      notes.merge(part.notes);
      this.outOfSession += part.outOfSession;
      this.reach(part.first, part.last);
      for (const chain of part.chains) pushTo(this.chains, chain.day, chain);
    }
    this.notes = notes.data;
    for (const rejection of this.notes.rejections) this.place(rejection);

    const entities = [...new Set(parts.flatMap((part) => part.entities))].sort();
    checkEntityCount(entities.length);
    const places = new Map(entities.map((entity, i) => [entity, i]));
    this.catalogue = {
      files,
      entities,
      renumbering: parts.map((part) => Uint32Array.from(part.entities, (entity) => places.get(entity) ?? 0)),
      categories: [...new Set(parts.flatMap((part) => part.categories))],
    };
    await Promise.all(this.lanes.map((lane) => lane.call('open', this.catalogue)));
  }

  private place(rejection: Rejection): void {
    const { time } = rejection;
    const place = time === undefined ? undefined : this.feed.calendar.locate(time);
    if (time === undefined || !place) this.unplaced.push(rejection);
    else {
      pushTo(this.rejections, place.session.day, rejection);
      this.reach(time, time);
    }
  }

  private reach(first: number, last: number): void {
    this.first = Math.min(this.first, first);
    this.last = Math.max(this.last, last);
  }
}
