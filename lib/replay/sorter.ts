import { UserError } from '../feed/errors.js';
import type { Feed } from '../feed/feed.js';
import { shardOf } from '../feed/hash.js';
import { pushTo } from '../feed/lists.js';
import { OutOfSessionCounter } from '../feed/out-of-session.js';
import type { Rows } from '../feed/rows.js';
import { DAY } from '../feed/time.js';
import { MAX_ENTITIES } from '../read/limits.js';
import type { Bucket, SpoolWriter } from './spool.js';

export function checkEntityCount(count: number): void {
  if (count <= MAX_ENTITIES) return;
  throw new UserError(
    `The files hold more than ${MAX_ENTITIES} entities. Check the \`input\` setting that names them.`,
  );
}

/** A row that can be read, but whose time cannot be true. */
export interface Misdated {
  file: number;
  line: number;
  entity: string;
  time: number;
}

/** The worker that scores an entity. The first one has two shares to the others' three, since it also runs the monitors. */
export const workerOf = (entity: string, workers: number): number =>
  Math.floor((shardOf(entity, 3 * workers - 1) + 1) / 3);

/** Files each row under its session and under the worker that scores its entity. */
export class Sorter {
  /** By number: an entity, and the columns of the files that its rows came in. It has a number for each list. */
  readonly entities: string[] = [];
  readonly columns: (string | undefined)[] = [];
  readonly categories = new Set<string>();
  readonly outOfSession: OutOfSessionCounter;
  /** Rows stamped in the future. One mistyped year would otherwise have every day until then replayed as an outage. */
  readonly future: Misdated[] = [];
  private readonly horizon = Date.now() + 2 * DAY;
  /** The current day, and when its session opens and ends. */
  private day = 0;
  private opens = 0;
  private ends = 0;
  private buckets: Bucket[] | undefined = undefined;
  private readonly numbers = new Map<string, number[]>();
  private readonly workersOf: number[] = [];

  constructor(
    private readonly feed: Feed,
    private readonly spool: SpoolWriter,
    private readonly workers: number,
    private readonly keepOutOfSession: boolean,
  ) {
    this.outOfSession = new OutOfSessionCounter(feed);
  }

  take(rows: Rows, file: number, path = ''): void {
    const { count, entity, time } = rows;
    // -1 until a row of this batch needs it, since a batch may list far more entities than it holds.
    const numbers = new Int32Array(rows.entities.length).fill(-1);
    for (const category of rows.categories) this.categories.add(category);
    for (let row = 0, end = 1; row < count; row = end++) {
      if (time[row] > this.horizon) {
        this.future.push({ file, line: rows.line[row], entity: rows.entities[entity[row]], time: time[row] });
        continue;
      }
      const inSession = this.turnTo(time[row]);
      if (inSession) end = this.endOfRun(rows, row);
      else this.outOfSession.add(rows.entities[entity[row]], time[row], path);
      if (!inSession && !this.keepOutOfSession) continue;
      if (numbers[entity[row]] < 0) numbers[entity[row]] = this.numberOf(rows.entities[entity[row]], rows.columns);
      const number = numbers[entity[row]];
      this.buckets ??= this.spool.bucketsOf(this.day);
      this.spool.add(this.buckets[inSession ? this.workersOf[number] : this.workers], rows, row, end, number, file);
    }
  }

  /** Makes a time's day the current one, and returns whether the time is in its session. */
  private turnTo(time: number): boolean {
    if (time >= this.opens && time < this.ends) return true;
    this.day = this.feed.zone.dayOf(time);
    this.buckets = undefined;
    const session = this.feed.calendar.session(this.day);
    this.opens = session ? session.starts[0] : 0;
    this.ends = session ? Math.min(session.starts[session.periods], this.horizon + 1) : 0;
    return time >= this.opens && time < this.ends;
  }

  /** Where the rows end that share a row's entity and session. */
  private endOfRun({ count, entity, time }: Rows, row: number): number {
    const { opens, ends } = this;
    let end = row + 1;
    while (end < count && entity[end] === entity[row] && time[end] >= opens && time[end] < ends) end++;
    return end;
  }

  private numberOf(entity: string, columns: string | undefined): number {
    let number = this.numbers.get(entity)?.find((known) => this.columns[known] === columns);
    if (number === undefined) {
      number = this.entities.push(entity) - 1;
      this.columns.push(columns);
      pushTo(this.numbers, entity, number);
      checkEntityCount(this.numbers.size);
      this.workersOf.push(workerOf(entity, this.workers));
    }
    return number;
  }
}
