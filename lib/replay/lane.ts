import { readFileSync } from 'node:fs';
import { portray } from '../engine/entity/series.js';
import { Shard, type ShardResult } from '../engine/entity/shard.js';
import type { SessionVerdict } from '../engine/entity/training.js';
import type { Session } from '../feed/calendar.js';
import { messageOf } from '../feed/errors.js';
import { type EntityTable, Feed } from '../feed/feed.js';
import type { Rejection, Rows } from '../feed/rows.js';
import type { Settings } from '../feed/settings/schema.js';
import type { FileReport } from '../read/file-report.js';
import { MAX_FILE_BYTES, sizeText } from '../read/limits.js';
import type { ListedFile } from '../read/list-files.js';
import { readFile } from '../read/read-file.js';
import { FileNotes } from './file-notes.js';
import { type Catalogue, Loader } from './loader.js';
import { laneOf, Sorter } from './sorter.js';
import { type Chain, SpoolWriter } from './spool.js';

export interface LaneSetup {
  settings: Settings;
  table: EntityTable;
  index: number;
  /** A spool file for each lane. */
  descriptors: number[];
}

export interface ScoreOrder {
  day: number;
  from: number;
  to: number;
  final: boolean;
  chains: Chain[];
  rejections: Rejection[];
}

/** One thread's share of a replay: first whichever files it gets to, then a fixed part of the entities. */
export class Lane {
  private readonly feed: Feed;
  private readonly shard: Shard;
  private loader?: Loader;

  constructor(private readonly setup: LaneSetup) {
    this.feed = new Feed(setup.settings, setup.table);
    this.shard = new Shard(this.feed, (entity) => laneOf(entity, setup.descriptors.length) === setup.index);
  }

  /** `next` is shared by all lanes, and holds the number of the first file that none has taken. */
  read(files: ListedFile[], next: Int32Array, keepOutOfSession: boolean, onFile?: (taken: number) => void) {
    return this.sort(keepOutOfSession, async (sorter, notes) => {
      for (let i = Atomics.add(next, 0, 1); i < files.length; i = Atomics.add(next, 0, 1)) {
        onFile?.(i);
        notes.add(i, await this.readOne(files[i], i, sorter));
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

  score({ day, from, to, final, chains, rejections }: ScoreOrder): ShardResult {
    if (!this.loader) throw new Error('The lane has no catalogue yet.');
    return this.shard.scoreSession(this.sessionOn(day), from, to, this.loader.load(day, chains, rejections), { final });
  }

  learn(day: number, verdict: SessionVerdict, portrayed: string[]) {
    const session = this.sessionOn(day);
    const portraits = portrayed.flatMap((entity) => portray(this.shard, session, entity) ?? []);
    return { portraits, days: this.shard.learn(verdict) };
  }

  private async sort(keepOutOfSession: boolean, fill: (sorter: Sorter, notes: FileNotes) => Promise<void>) {
    const { index, descriptors } = this.setup;
    const spool = new SpoolWriter(descriptors[index], index, descriptors.length, this.feed.width);
    const sorter = new Sorter(this.feed, spool, descriptors.length, keepOutOfSession);
    const notes = new FileNotes();
    await fill(sorter, notes);
    const { entities, columns, categories, outOfSession, future } = sorter;
    return {
      chains: spool.finish(),
      notes: notes.data,
      entities,
      columns,
      categories: [...categories],
      outOfSession: outOfSession.byDay,
      future,
    };
  }

  private sessionOn(day: number): Session {
    return this.feed.calendar.after(day - 1);
  }

  private async readOne({ path, size }: ListedFile, number: number, sorter: Sorter): Promise<FileReport> {
    const refuse = (refused: string) => ({
      file: path,
      rows: 0,
      rejections: [],
      assumptions: [],
      warnings: [],
      refused,
    });
    if (size > MAX_FILE_BYTES) return refuse(`it is over the limit of ${sizeText(MAX_FILE_BYTES)}; split it`);
    let bytes: Uint8Array;
    try {
      bytes = readFileSync(path);
    } catch (error) {
      return refuse(messageOf(error));
    }
    return readFile(path, bytes, this.feed, (rows) => sorter.take(rows, number, path));
  }
}
