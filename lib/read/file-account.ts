import type { Feed } from '../feed/feed.js';
import type { Rejection, Rows } from '../feed/rows.js';
import { withCommas } from '../feed/words.js';
import { Batch } from './batch.js';
import type { FileReport } from './file-report.js';
import { Fit } from './fit.js';
import { MAX_ENTITIES, MAX_REJECTIONS } from './limits.js';
import { excerpt, Refusal } from './refusal.js';
import type { Slice } from './table.js';

type Writable<Type> = { -readonly [Key in keyof Type]: Type[Key] };

/** What is wrong with a row. `time` is NaN where the row has none of its own. */
export interface Fault {
  readonly line: number;
  readonly entity: string;
  readonly time: number;
  readonly field: string;
  readonly observed: string;
  readonly reason: string;
}

/** Accounts for one file: every row is either accepted or rejected here. */
export class FileAccount {
  readonly batch: Batch;
  readonly report: FileReport;
  /** The archive's entry that is being read. */
  entry: string | undefined;
  private readonly fit: Fit;
  private readonly entities = new Set<string>();
  private lastLine = Number.NEGATIVE_INFINITY;
  private lastTime = Number.NaN;
  /** Rejections without a time of their own, which the next readable row may be nearest to. */
  private waiting: Writable<Rejection>[] = [];

  constructor(
    path: string,
    private readonly feed: Feed,
    emit: (rows: Rows) => void,
    readonly slice?: Slice,
  ) {
    this.report = { file: path, rows: 0, rejections: [], assumptions: [], warnings: [] };
    this.fit = new Fit(feed);
    this.batch = new Batch(feed, (rows) => {
      this.report.rows += rows.count;
      this.fit.add(rows);
      emit(rows);
    });
  }

  /** Holds the file to the limit on entities. */
  admit(entity: string): void {
    if (this.entities.add(entity).size <= MAX_ENTITIES) return;
    const { entity: word } = this.feed.settings.words;
    throw new Refusal(
      `it names over ${withCommas(MAX_ENTITIES)} entities; see that \`input.entity\` names the ${word}`,
    );
  }

  /** Takes the row whose values have been written to the batch. */
  accept(entity: string, time: number, line: number): void {
    if (this.waiting.length > 0) this.dateWaiting(time, line);
    this.lastLine = line;
    this.lastTime = time;
    this.batch.add(entity, time, line);
  }

  reject({ line, entity, time, field, observed, reason }: Fault): void {
    const { file, rejections } = this.report;
    if (rejections.length >= MAX_REJECTIONS) {
      throw new Refusal(
        `over ${withCommas(MAX_REJECTIONS)} rows cannot be read, so it was read no further than line ${line - 1}; ` +
          `in the first, ${rejections[0].reason}`,
      );
    }
    const ownTime = !Number.isNaN(time);
    const where = this.entry ? ` (in ${excerpt(this.entry)})` : '';
    const rejection = { file, line, entity, ownTime, field, observed: excerpt(observed), reason: reason + where };
    const nearest = ownTime ? time : this.lastTime;
    const dated = Number.isNaN(nearest) ? rejection : { ...rejection, time: nearest };
    if (!ownTime) this.waiting.push(dated);
    rejections.push(dated);
    this.report.rows++;
  }

  assume(text: string): void {
    if (!this.report.assumptions.includes(text)) this.report.assumptions.push(text);
  }

  warn(text: string): void {
    if (!this.report.warnings.includes(text)) this.report.warnings.push(text);
  }

  close(): FileReport {
    const { rows, rejections } = this.report;
    // Where no row was accepted, a rejected one may still show when the file is from.
    const dated = Number.isNaN(this.lastTime) ? rejections.find(({ ownTime }) => ownTime) : undefined;
    if (dated?.time !== undefined) this.dateWaiting(dated.time, dated.line);
    if (rejections.length > 1 && rejections.length * 2 > rows) {
      this.warn(`Most rows of a file cannot be read: ${rejections[0].reason.replace(/ \(in .*\)$/, '')}.`);
    }
    for (const warning of this.fit.warnings()) this.warn(warning);
    return this.report;
  }

  private dateWaiting(time: number, line: number): void {
    for (const rejection of this.waiting) {
      if (line - rejection.line < rejection.line - this.lastLine) rejection.time = time;
    }
    this.waiting = [];
  }
}
