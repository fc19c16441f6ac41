import { PARTS, type Parts } from '../engine/entity/entity.js';
import type { Stretch } from '../engine/entity/pass.js';
import { seriesOf } from '../engine/entity/series.js';
import { Shard } from '../engine/entity/shard.js';
import type { TrainingPlan } from '../engine/entity/training.js';
import type { LearnedDays } from '../engine/processor.js';
import type { PeriodResult } from '../engine/tally.js';
import type { Session } from '../feed/calendar.js';
import { messageOf } from '../feed/errors.js';
import { type EntityTable, Feed } from '../feed/feed.js';
import { shardOf } from '../feed/hash.js';
import type { Rejection, Rows } from '../feed/rows.js';
import type { Settings } from '../feed/settings/schema.js';
import { FILE_TOO_LARGE, MAX_FILE_BYTES } from '../read/limits.js';
import type { ListedFile } from '../read/list-files.js';
import { bytesOf } from '../read/list-files.js';
import { readFile } from '../read/read-file.js';
import type { Slice } from '../read/table.js';
import { type FileCursor, readUnread, type Unread, type UnreadOptions } from '../read/unread.js';
import { wholeLines } from '../read/whole-lines.js';
import { type RecordBatch, recordsOf } from '../records/batch.js';
import { encodeByShard } from '../records/bytes.js';
import { FileNotes } from './file-notes.js';
import { type Catalogue, Loader, type TimedRecords } from './loader.js';
import { Sorter, workerOf } from './sorter.js';
import { type Chain, SpoolWriter } from './spool.js';

export interface WorkerSetup {
  settings: Settings;
  table: EntityTable;
  index: number;
  /** A spool file for each worker. */
  descriptors: number[];
}

/** A file to read. With a `horizon`, the intake reads only what is new since its `cursor`. */
export interface InputFile extends ListedFile, Pick<UnreadOptions, 'cursor' | 'mayGrow'> {}

/** A file with its number, or a slice of it. */
export interface ReadTask extends InputFile {
  number: number;
  slice?: Slice;
}

export interface ReadOrder {
  tasks: ReadTask[];
  /** Shared by all workers: the place of the first task that none has taken. */
  next: Int32Array;
  keepOutOfSession: boolean;
  horizon?: number;
}

export interface ScoreOrder extends Pick<Stretch, 'from' | 'to' | 'final'> {
  day: number;
  /** Whether periods have gone unwatched since the last that was scored. */
  resumes: boolean;
  rows: RecordBatch | { chains: Chain[]; rejections: Rejection[] };
  /** Asks for the rows back, encoded for this many shards. With 1, they are not split. */
  shards?: number;
}

/** One thread's share of a replay: first whichever files it gets to, then a fixed part of the entities. */
export class Worker {
  private readonly feed: Feed;
  private readonly shard: Shard;
  private loader?: Loader;

  constructor(private readonly setup: WorkerSetup) {
    this.feed = new Feed(setup.settings, setup.table);
    this.shard = new Shard(this.feed, (entity) => workerOf(entity, setup.descriptors.length) === setup.index);
  }

  read({ tasks, next, keepOutOfSession, horizon }: ReadOrder, onFile?: (taken: number) => void) {
    return this.sort(keepOutOfSession, async (sorter, notes, cursors) => {
      for (let i = Atomics.add(next, 0, 1); i < tasks.length; i = Atomics.add(next, 0, 1)) {
        onFile?.(i);
        const { number, slice } = tasks[i];
        const { report, cursor } = await this.readOne(tasks[i], sorter, horizon);
        if (report) notes.add(number, report, slice);
        if (cursor) cursors.push([number, cursor]);
      }
    });
  }

  /** Takes rows that come from no file. */
  accept(rows: Rows) {
    return this.sort(false, async (sorter) => sorter.take(rows, 0));
  }

  open(catalogue: Catalogue): void {
    this.loader = new Loader(this.feed, this.setup.descriptors, catalogue);
  }

  restore(baseline: readonly Parts[]): void {
    for (const parts of baseline) for (const part of PARTS) this.shard.restore(part, parts[part]);
  }

  score({ day, from, to, final, resumes, rows, shards }: ScoreOrder): { results: PeriodResult[]; rows: Uint8Array[] } {
    const { feed, shard, loader } = this;
    if (!loader) throw new Error('The worker has no catalogue yet.');
    const session = this.sessionOn(day);
    const records = 'chains' in rows ? loader.load(day, rows.chains, rows.rejections) : undefined;
    const batch = () => ('chains' in rows ? loader.batchOf(records as TimedRecords) : rows);
    if (resumes) shard.resume();
    const results = shard.scoreSession(session, from, to, records ?? recordsOf(batch(), session), { final });
    return { results, rows: shards ? encodeByShard(feed, batch(), shards) : [] };
  }

  /** Without a `plan` it only draws. With `shards`, it gives what it has learned, encoded for that many. */
  learn(day: number, plan: TrainingPlan | undefined, drawn: string[], shards = 0): LearnedDays & { baseline: Parts[] } {
    const { shard } = this;
    const entitySeries = drawn.flatMap((entity) => seriesOf(shard, this.sessionOn(day), entity) ?? []);
    const days = plan ? shard.learn(plan) : [];
    const baseline = Array.from({ length: plan ? shards : 0 }, (_, i) =>
      shard.saveAll((entity) => shardOf(entity, shards) === i),
    );
    return { entitySeries, days, baseline };
  }

  private async sort(
    keepOutOfSession: boolean,
    fill: (sorter: Sorter, notes: FileNotes, cursors: [number, FileCursor][]) => Promise<void>,
  ) {
    const { index, descriptors } = this.setup;
    const spool = new SpoolWriter(descriptors[index], index, descriptors.length, this.feed.width);
    const sorter = new Sorter(this.feed, spool, descriptors.length, keepOutOfSession);
    const notes = new FileNotes();
    const cursors: [file: number, FileCursor][] = [];
    await fill(sorter, notes, cursors);
    const { entities, columns, categories, outOfSession, future } = sorter;
    return {
      chains: spool.finish(),
      notes: notes.data,
      entities,
      columns,
      categories: [...categories],
      outOfSession: outOfSession.byDay,
      future,
      cursors,
    };
  }

  private sessionOn(day: number): Session {
    return this.feed.calendar.after(day - 1);
  }

  private async readOne(file: ReadTask, sorter: Sorter, horizon?: number): Promise<Partial<Unread>> {
    const { path, size, cursor, mayGrow, number, slice } = file;
    const refuse = (refused: string) => ({
      report: { file: path, rows: 0, rejections: [], assumptions: [], warnings: [], refused },
      cursor,
    });
    if (size > MAX_FILE_BYTES) return refuse(FILE_TOO_LARGE);
    let bytes: Buffer;
    try {
      bytes = bytesOf(file);
    } catch (error) {
      return refuse(messageOf(error));
    }
    const emit = (rows: Rows) => sorter.take(rows, number, path);
    if (horizon === undefined) return { report: await readFile(path, bytes, this.feed, emit, MAX_FILE_BYTES, slice) };
    return readUnread(path, mayGrow ? wholeLines(bytes) : bytes, this.feed, emit, { cursor, horizon, mayGrow, slice });
  }
}
