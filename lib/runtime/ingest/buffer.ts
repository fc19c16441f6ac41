import { unreadable } from '../../engine/entity/fill.js';
import type { Violation } from '../../engine/findings.js';
import { UserError } from '../../feed/errors.js';
import { pushTo } from '../../feed/lists.js';
import { OutOfSessionCounter } from '../../feed/out-of-session.js';
import type { ReferenceRow, Rejection, Rows } from '../../feed/rows.js';
import { DAY, HOUR, MINUTE } from '../../feed/time.js';
import { readReference } from '../../read/reference.js';
import { type FileCursor, NOTHING_READ, readUnread } from '../../read/unread.js';
import { BatchBuilder, type Delivery } from '../../records/batch.js';
import { encodeBatch } from '../../records/bytes.js';
import type { Content, Runtime, Upload } from '../ports.js';
import { putStowed, type Stowed } from '../store/blobs.js';
import { toJson } from '../store/format.js';
import { INBOX, inboxItem, type Receipt } from '../store/inbox.js';

/** A row may be stamped this far ahead of its upload, for clocks that disagree. */
const CLOCK_SKEW = 5 * MINUTE;
/** Of a file's unreadable rows that belong to no period, this many are listed. All are counted. */
const LISTED_REJECTIONS = 100;
const ROWS_PER_BATCH = 50_000;
const REPLACED = 'A later upload has taken its place.';

/** The most that a file may hold, before and after it is unpacked, so that one Lambda reads it in its time. */
export const MAX_UPLOAD_BYTES = 128 * 2 ** 20;
/** Of a file that is rewritten, older rows are not compared again. */
const REREAD_FOR = 7 * DAY;

export interface FileKnowledge {
  isReference?: boolean;
  /** What was read of an earlier version. */
  cursor?: FileCursor;
  /** Set if its writer may not have finished, so that it is too early to refuse it. */
  mayGrow?: boolean;
  maxBytes?: number;
}

interface Pile {
  pk: string;
  order: [time: number, day: number];
  builder: BatchBuilder;
}

/** The rows and receipts of some files, sorted for the inbox. */
export class IngestBuffer {
  /** Rows held, as a measure of memory. */
  size = 0;
  private readonly piles = new Map<string, Pile>();
  private readonly full: Stowed[] = [];
  private readonly receipts = new Map<number, Receipt[]>();

  /** `sealedTo` may be out of date: it only chooses how rows are bundled. */
  constructor(
    private readonly runtime: Runtime,
    private readonly sealedTo: number,
  ) {}

  /** Returns what has now been read of the file. */
  async take(job: Upload & FileKnowledge, content: Content): Promise<FileCursor | undefined> {
    if ('ignored' in content) return undefined;
    const { delivery, bytes, isReference } = job;
    const [id, key, uploaded] = delivery;
    const receipt: Receipt = { id, uploaded, bytes };
    let cursor: FileCursor | undefined;
    if (isReference) receipt.aside = true;
    if ('refused' in content) refuse(receipt, key, content.refused);
    else if ('overwritten' in content) refuse(receipt, key, 'it was overwritten before it could be read', REPLACED);
    else if (isReference) cursor = await this.readReference(job, content.bytes, receipt);
    else cursor = await this.read(job, content.bytes, receipt);
    pushTo(this.receipts, Math.floor(uploaded / MINUTE), receipt);
    return cursor;
  }

  async store(): Promise<void> {
    const { runtime } = this;
    await putStowed(runtime, [
      ...this.full,
      ...[...this.piles.values()].map((pile) => this.stow(pile)),
      ...[...this.receipts].map(([minute, receipts]) =>
        inboxItem(runtime, INBOX.receipts, [minute, 0], toJson(receipts)),
      ),
    ]);
  }

  private async read(
    { delivery, cursor: before, mayGrow, maxBytes = MAX_UPLOAD_BYTES }: Upload & FileKnowledge,
    bytes: Uint8Array,
    receipt: Receipt,
  ): Promise<FileCursor> {
    const { feed } = this.runtime;
    const [id, file, uploaded, sequencer] = delivery;
    const outside = new OutOfSessionCounter(feed);
    // Under a stored clock, history is uploaded at any time.
    const horizon = feed.settings.deploy.clock === 'stored' ? Infinity : uploaded + CLOCK_SKEW;
    let latest = -Infinity;
    const sort = (rows: Rows) => {
      // A builder remembers a list of categories, which the reader may go on to change.
      const source = { ...rows, categories: [...rows.categories] };
      const withColumns: Delivery = [id, file, uploaded, sequencer, rows.columns, delivery[5]];
      for (let row = 0; row < rows.count; row++) {
        const time = rows.time[row];
        const place = feed.calendar.locate(time);
        if ((place?.session.starts[place.period] ?? time) > horizon) {
          const [entity, line, observed] = [rows.entities[rows.entity[row]], rows.line[row], feed.zone.format(time)];
          reject(receipt, {
            file,
            line,
            entity,
            observed,
            ownTime: true,
            field: 'time',
            reason: 'it is stamped in the future',
          });
        } else if (place) {
          this.builderFor(place.session.day, place.session.starts[place.period]).add(source, row, withColumns);
          latest = Math.max(latest, place.session.starts[place.period + 1]);
        } else {
          receipt.outOfSession = (receipt.outOfSession ?? 0) + 1;
          outside.add(rows.entities[rows.entity[row]], time, file);
        }
      }
    };
    const options = { cursor: before, horizon: this.sealedTo - REREAD_FOR, maxBytes, mayGrow };
    const { report, cursor } = await readUnread(file, bytes, feed, sort, options);
    const { rejections = [], refused, skipped } = report ?? {};
    for (const rejection of rejections) {
      const { time = Infinity } = rejection;
      const place = time < horizon && feed.calendar.locate(time);
      if (!place) reject(receipt, rejection, time < horizon ? time : undefined);
      else
        this.builderFor(place.session.day, place.session.starts[place.period]).reject(
          { ...rejection, time, delivery: id },
          delivery,
        );
    }
    if (latest > -Infinity) receipt.delay = uploaded - latest;
    if (receipt.outOfSession) receipt.outside = outside.byDay;
    if (skipped) receipt.aside = true;
    if (!report || (before?.from === cursor.from && !before.isGuess)) receipt.continues = true;
    if (refused) refuse(receipt, file, refused);
    return cursor;
  }

  private async readReference(
    { delivery: [, file, uploaded], mayGrow }: Upload & FileKnowledge,
    bytes: Uint8Array,
    receipt: Receipt,
  ): Promise<FileCursor | undefined> {
    const { runtime } = this;
    const oldest = runtime.feed.zone.dayOf(
      Math.max(0, this.sealedTo - (runtime.store.traits.sessionLifetime ?? REREAD_FOR)),
    );
    const byDay = new Map<number, ReferenceRow[]>();
    try {
      for (const row of await readReference(file, bytes, runtime.feed, MAX_UPLOAD_BYTES)) {
        if (row.day >= oldest) pushTo(byDay, row.day, row);
      }
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (mayGrow) return NOTHING_READ;
      refuse(receipt, file, error.message);
      return undefined;
    }
    for (const [day, rows] of byDay) {
      this.full.push(inboxItem(runtime, INBOX.reference, [day, uploaded], toJson(rows)));
      this.size += rows.length;
    }
    return undefined;
  }

  private builderFor(day: number, start: number): BatchBuilder {
    const [pk, time] = start < this.sealedTo ? [INBOX.late, Math.floor(start / HOUR) * HOUR] : [INBOX.records, start];
    const name = `${pk} ${time} ${day}`;
    let pile = this.piles.get(name);
    if (!pile || pile.builder.size >= ROWS_PER_BATCH) {
      if (pile) this.full.push(this.stow(pile));
      pile = { pk, order: [time, day], builder: new BatchBuilder(this.runtime.feed) };
      this.piles.set(name, pile);
    }
    this.size++;
    return pile.builder;
  }

  private stow({ pk, order, builder }: Pile): Stowed {
    return inboxItem(this.runtime, pk, order, encodeBatch(this.runtime.feed, builder.build()));
  }
}

/** Seal dates these with the period that reports them. */
const UNDATED = { time: Number.NaN, detected: Number.NaN };

function refuse(receipt: Receipt, file: string, detail: string, explanation?: string): void {
  const violation: Violation = { ...UNDATED, entity: '', type: 1, check: 'file', field: '', file, detail, explanation };
  receipt.violations = [violation, ...(receipt.violations ?? [])];
}

function reject(receipt: Receipt, rejection: Rejection, time = UNDATED.time): void {
  receipt.rejected = (receipt.rejected ?? 0) + 1;
  receipt.violations ??= [];
  if (receipt.rejected <= LISTED_REJECTIONS) receipt.violations.push({ ...unreadable(rejection), ...UNDATED, time });
}
