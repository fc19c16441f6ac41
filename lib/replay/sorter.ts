import { UserError } from '../feed/errors.js';
import type { Feed } from '../feed/feed.js';
import { shardOf } from '../feed/hash.js';
import type { Rows } from '../feed/rows.js';
import { DAY } from '../feed/time.js';
import { MAX_ENTITIES } from '../read/limits.js';
import { type Bucket, HEAD_DOUBLES, type SpoolWriter, Word } from './spool.js';

export function checkEntityCount(count: number): void {
  if (count <= MAX_ENTITIES) return;
  throw new UserError(
    `The files hold more than ${MAX_ENTITIES} entities. Check the \`input\` setting that names them.`,
  );
}

/** Files each row under its session and under the lane that scores its entity. */
export class Sorter {
  readonly entities: string[] = [];
  readonly categories = new Set<string>();
  outOfSession = 0;
  /** Rows stamped in the future. One mistyped year would otherwise have every day until then replayed as an outage. */
  readonly future: { file: number; line: number; entity: string; time: number }[] = [];
  private readonly horizon = Date.now() + 2 * DAY;
  /** The earliest and latest times in any session. */
  first = Infinity;
  last = -Infinity;
  private readonly numbers = new Map<string, number>();
  private readonly lanesOf: number[] = [];

  constructor(
    private readonly feed: Feed,
    private readonly spool: SpoolWriter,
    private readonly lanes: number,
    private readonly keepOutOfSession: boolean,
  ) {}

  take(rows: Rows, file: number): void {
    const { count, entity, time, line, values } = rows;
    const { spool, lanesOf } = this;
    const { width } = this.feed;
    const { stride } = spool;
    // -1 until a row of this batch needs it, since a batch may list far more entities than it holds.
    const numbers = new Int32Array(rows.entities.length).fill(-1);
    for (const category of rows.categories) this.categories.add(category);
    let [opens, ends, midnight, open] = [0, 0, 0, false];
    let buckets: Bucket[] = [];
    let { first, last } = this;
    for (let row = 0; row < count; row++) {
      const at = time[row];
      if (at < opens || at >= ends) {
        if (at > this.horizon) {
          this.future.push({ file, line: line[row], entity: rows.entities[entity[row]], time: at });
          continue;
        }
        const day = this.feed.zone.dayOf(at);
        const session = this.feed.calendar.session(day);
        opens = session?.starts[0] ?? 0;
        ends = session?.starts[session.periods] ?? 0;
        open = at >= opens && at < ends;
        midnight = day * DAY;
        if (open || this.keepOutOfSession) buckets = spool.bucketsOf(day);
        if (!open) ends = 0;
      }
      if (open) {
        if (at < first) first = at;
        if (at > last) last = at;
      } else {
        this.outOfSession++;
        if (!this.keepOutOfSession) continue;
      }
      if (numbers[entity[row]] < 0) numbers[entity[row]] = this.numberOf(rows.entities[entity[row]]);
      const number = numbers[entity[row]];
      const bucket = buckets[open ? lanesOf[number] : this.lanes];
      if (bucket.rows === bucket.capacity) spool.makeRoom(bucket);
      const { doubles, words } = bucket;
      const start = bucket.rows++ * stride;
      words[2 * start + Word.entity] = number;
      words[2 * start + Word.file] = file;
      words[2 * start + Word.line] = line[row];
      words[2 * start + Word.time] = at - midnight;
      for (let i = 0; i < width; i++) doubles[start + HEAD_DOUBLES + i] = values[row * width + i];
    }
    this.first = first;
    this.last = last;
  }

  private numberOf(entity: string): number {
    let number = this.numbers.get(entity);
    if (number === undefined) {
      number = this.entities.push(entity) - 1;
      checkEntityCount(this.entities.length);
      this.numbers.set(entity, number);
      this.lanesOf.push(shardOf(entity, this.lanes));
    }
    return number;
  }
}
