import { unreadable } from '../../engine/entity/fill.js';
import type { Violation } from '../../engine/findings.js';
import { UserError } from '../../feed/errors.js';
import { pushTo } from '../../feed/lists.js';
import { OutOfSessionCounter } from '../../feed/out-of-session.js';
import type { ReferenceRow, Rejection, Rows } from '../../feed/rows.js';
import { HOUR, MINUTE } from '../../feed/time.js';
import { readFile } from '../../read/read-file.js';
import { readReference } from '../../read/reference.js';
import type { Cloud } from '../cloud.js';
import { putStowed, type Stowed } from '../store/blobs.js';
import { toJson } from '../store/format.js';
import { INBOX, inboxItem, type Receipt } from '../store/inbox.js';
import { type Delivery, ParcelBuilder } from '../store/parcel.js';
import { encodeParcel } from '../store/parcel-bytes.js';
import { RETENTION } from '../store/table.js';
import { type Download, MAX_UPLOAD_BYTES } from './download.js';
import type { Upload } from './events.js';

/** A row may be stamped this far ahead of its upload, for clocks that disagree. */
const CLOCK_SKEW = 5 * MINUTE;
/** Of a file's unreadable rows that belong to no period, this many are listed. All are counted. */
const LISTED_REJECTIONS = 100;
const ROWS_PER_PARCEL = 50_000;
const REPLACED = 'A later upload has taken its place.';

interface Pile {
  pk: string;
  order: [time: number, day: number];
  builder: ParcelBuilder;
}

/** The rows and receipts of some files, sorted for the inbox. */
export class Tray {
  /** Rows held, as a measure of memory. */
  size = 0;
  private readonly piles = new Map<string, Pile>();
  private readonly full: Stowed[] = [];
  private readonly receipts = new Map<number, Receipt[]>();

  /** `sealedTo` may be out of date: it only chooses how rows are bundled. */
  constructor(
    private readonly cloud: Cloud,
    private readonly sealedTo: number,
  ) {}

  async take({ key, bytes, delivery }: Upload, download: Download): Promise<void> {
    const [id, , uploaded] = delivery;
    const receipt: Receipt = { id, uploaded, bytes };
    const isReference = key.startsWith(this.cloud.feed.settings.deploy.referencePrefix);
    if (isReference) receipt.aside = true;
    if ('refused' in download) refuse(receipt, key, download.refused);
    else if ('overwritten' in download) refuse(receipt, key, 'it was overwritten before it could be read', REPLACED);
    else if (isReference) await this.readReference(delivery, download.bytes, receipt);
    else await this.read(delivery, download.bytes, receipt);
    const minute = Math.floor(uploaded / MINUTE);
    pushTo(this.receipts, minute, receipt);
  }

  async store(): Promise<void> {
    const { cloud } = this;
    await putStowed(cloud, [
      ...this.full,
      ...[...this.piles.values()].map((pile) => this.stow(pile)),
      ...[...this.receipts].map(([minute, receipts]) =>
        inboxItem(cloud, INBOX.receipts, [minute, 0], toJson(receipts)),
      ),
    ]);
  }

  private async read(delivery: Delivery, bytes: Uint8Array, receipt: Receipt): Promise<void> {
    const { feed } = this.cloud;
    const [id, file, uploaded, sequencer] = delivery;
    const outside = new OutOfSessionCounter(feed);
    // Under a stored clock, history is uploaded at any time.
    const horizon = feed.settings.deploy.clock === 'stored' ? Infinity : uploaded + CLOCK_SKEW;
    let latest = -Infinity;
    const sort = (rows: Rows) => {
      // A builder remembers a list of categories, which the reader may go on to change.
      const source = { ...rows, categories: [...rows.categories] };
      const withColumns: Delivery = [id, file, uploaded, sequencer, rows.columns];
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
    const { rejections, refused, skipped } = await readFile(file, bytes, feed, sort, MAX_UPLOAD_BYTES);
    for (const rejection of rejections) {
      const { time = Infinity } = rejection;
      const place = time < horizon && feed.calendar.locate(time);
      if (!place) reject(receipt, rejection, time < horizon ? time : undefined);
      else
        this.builderFor(place.session.day, place.session.starts[place.period]).rejections.push({
          ...rejection,
          time,
          delivery: id,
        });
    }
    if (latest > -Infinity) receipt.delay = uploaded - latest;
    if (receipt.outOfSession) receipt.outside = outside.byDay;
    if (skipped) receipt.aside = true;
    if (refused) refuse(receipt, file, refused);
  }

  private async readReference([, file, uploaded]: Delivery, bytes: Uint8Array, receipt: Receipt): Promise<void> {
    const { cloud } = this;
    const oldest = cloud.feed.zone.dayOf(Math.max(0, this.sealedTo - RETENTION));
    const byDay = new Map<number, ReferenceRow[]>();
    try {
      for (const row of await readReference(file, bytes, cloud.feed, MAX_UPLOAD_BYTES)) {
        if (row.day >= oldest) pushTo(byDay, row.day, row);
      }
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return refuse(receipt, file, error.message);
    }
    for (const [day, rows] of byDay) {
      this.full.push(inboxItem(cloud, INBOX.reference, [day, uploaded], toJson(rows)));
      this.size += rows.length;
    }
  }

  private builderFor(day: number, start: number): ParcelBuilder {
    const [pk, time] = start < this.sealedTo ? [INBOX.late, Math.floor(start / HOUR) * HOUR] : [INBOX.records, start];
    const name = `${pk} ${time} ${day}`;
    let pile = this.piles.get(name);
    if (!pile || pile.builder.size >= ROWS_PER_PARCEL) {
      if (pile) this.full.push(this.stow(pile));
      pile = { pk, order: [time, day], builder: new ParcelBuilder(this.cloud.feed) };
      this.piles.set(name, pile);
    }
    this.size++;
    return pile.builder;
  }

  private stow({ pk, order, builder }: Pile): Stowed {
    return inboxItem(this.cloud, pk, order, encodeParcel(this.cloud.feed, builder.build()));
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
