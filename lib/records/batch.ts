import { textAmong } from '../engine/categories/texts.js';
import { compareText } from '../engine/monitor/order.js';
import type { Records } from '../engine/records.js';
import { periodAt, type Session } from '../feed/calendar.js';
import type { Feed } from '../feed/feed.js';
import { categoryCode } from '../feed/hash.js';
import type { Rejection } from '../feed/rows.js';
import { memo, memoByObject } from '../read/memo.js';

/** One upload of one key, and the column list of its rows. Its event may come any number of times. */
export type Delivery = [
  id: string,
  key: string,
  uploaded: number,
  sequencer: string,
  columns?: string,
  origin?: number,
];

const codeOfKey = memo(categoryCode);

/** What all versions of a file have in common: its key or, if it has been moved since, the one that it was first read under. */
export const originOf = (delivery: Delivery): number => delivery[5] ?? codeOfKey(delivery[1]);

/** An unreadable row that belongs to a period. */
export interface PlacedRejection extends Rejection {
  time: number;
  delivery: string;
}

/** Rows of one session with where they came from, by column. It holds times, so it outlives a change of calendar. */
export interface RecordBatch {
  entities: string[];
  deliveries: Delivery[];
  categories: string[];
  rejections: PlacedRejection[];
  time: Float64Array;
  entity: Uint32Array;
  delivery: Uint32Array;
  line: Uint32Array;
  values: Float64Array;
}

const SEQUENCER_DIGITS = 32;

/** The later delivery wins. */
export const byPrecedence = (a: Delivery, b: Delivery): number =>
  a[2] - b[2] ||
  compareText(a[1], b[1]) ||
  compareText(a[3].padStart(SEQUENCER_DIGITS, '0'), b[3].padStart(SEQUENCER_DIGITS, '0')) ||
  compareText(a[0], b[0]);

const columnsFor = (rows: number, width: number) => ({
  time: new Float64Array(rows),
  entity: new Uint32Array(rows),
  delivery: new Uint32Array(rows),
  line: new Uint32Array(rows),
  values: new Float64Array(rows * width),
});

export class BatchBuilder {
  private readonly rejections: PlacedRejection[] = [];
  private readonly categories = new Set<string>();
  private readonly categorical: number[];
  private readonly entities = new Map<string, number>();
  private readonly places = new Map<string, number>();
  private readonly deliveries: Delivery[] = [];
  private columns;
  private count = 0;
  // Rows mostly follow one of the same entity or delivery, which spares a look-up.
  private lastEntity?: string;
  private entityPlace = 0;
  private lastDelivery?: Delivery;
  private deliveryPlace = 0;

  /** `rows` is about how many it will get. */
  constructor(
    private readonly feed: Feed,
    rows = 16,
  ) {
    this.categorical = feed.fields.filter(({ type }) => type === 'category').map(({ index }) => index);
    this.columns = columnsFor(rows, feed.width);
  }

  get size(): number {
    return this.count + this.rejections.length;
  }

  /** Adds one row of `source`, which is a batch or some rows from the reader. */
  add(source: RowSource, row: number, delivery: Delivery): void {
    const { width } = this.feed;
    if (this.count === this.columns.time.length) this.grow();
    const entity = source.entities[source.entity[row]];
    if (entity !== this.lastEntity) {
      this.lastEntity = entity;
      this.entityPlace = this.entities.get(entity) ?? this.entities.set(entity, this.entities.size).size - 1;
    }
    if (delivery !== this.lastDelivery) {
      this.lastDelivery = delivery;
      this.deliveryPlace = this.placeOf(delivery);
    }
    const { columns } = this;
    const at = this.count++;
    columns.time[at] = source.time[row];
    columns.entity[at] = this.entityPlace;
    columns.delivery[at] = this.deliveryPlace;
    columns.line[at] = source.line[row];
    for (let i = 0; i < width; i++) columns.values[at * width + i] = source.values[row * width + i];
    for (let i = 0; i < this.categorical.length; i++) {
      const text = textAmong(source.categories, source.values[row * width + this.categorical[i]]);
      if (text !== undefined) this.categories.add(text);
    }
  }

  copy(batch: RecordBatch, row: number): void {
    this.add(batch, row, batch.deliveries[batch.delivery[row]]);
  }

  /** `delivery` is unknown for a rejection that was stored without any readable row of its file. */
  reject(rejection: PlacedRejection, delivery: Delivery | undefined): void {
    if (delivery && !this.places.has(delivery[0])) this.placeOf(delivery);
    this.rejections.push(rejection);
  }

  build(): RecordBatch {
    const { count, columns } = this;
    return {
      entities: [...this.entities.keys()],
      deliveries: this.deliveries,
      categories: [...this.categories],
      rejections: this.rejections,
      time: columns.time.subarray(0, count),
      values: columns.values.subarray(0, count * this.feed.width),
      entity: columns.entity.subarray(0, count),
      delivery: columns.delivery.subarray(0, count),
      line: columns.line.subarray(0, count),
    };
  }

  private placeOf(delivery: Delivery): number {
    const place = this.places.get(delivery[0]);
    // An archive, or files joined end to end, can have several column lists.
    if (place !== undefined && this.deliveries[place][4] === delivery[4]) return place;
    this.places.set(delivery[0], this.deliveries.length);
    return this.deliveries.push(delivery) - 1;
  }

  private grow(): void {
    const larger = columnsFor(2 * this.count + 16, this.feed.width);
    for (const name of Object.keys(larger) as (keyof typeof larger)[]) larger[name].set(this.columns[name]);
    this.columns = larger;
  }
}

interface RowSource extends Pick<RecordBatch, 'time' | 'entity' | 'line' | 'values'> {
  entities: readonly string[];
  categories: readonly string[];
}

export const sizeOf = ({ time, rejections }: RecordBatch): number => time.length + rejections.length;

export const timesOf = ({ time, rejections }: RecordBatch): number[] => [...time, ...rejections.map((one) => one.time)];

export const deliveriesById = (batches: readonly RecordBatch[]): Map<string, Delivery> =>
  new Map(batches.flatMap(({ deliveries }) => deliveries.map((one) => [one[0], one] as const)));

const ownDeliveries = memoByObject((batch: RecordBatch) => deliveriesById([batch]));

/** Some rows of several batches, as one. */
export function gather(
  batches: readonly RecordBatch[],
  feed: Feed,
  keepsRow: (batch: RecordBatch, row: number) => boolean = () => true,
  keepsRejection: (rejection: PlacedRejection) => boolean = () => true,
): RecordBatch {
  const builder = new BatchBuilder(feed);
  for (const batch of batches) {
    for (let row = 0; row < batch.time.length; row++) if (keepsRow(batch, row)) builder.copy(batch, row);
    for (const one of batch.rejections)
      if (keepsRejection(one)) builder.reject(one, ownDeliveries(batch).get(one.delivery));
  }
  return builder.build();
}

/** A batch's rows in `parts` batches, by entity. */
export function split(
  batch: RecordBatch,
  feed: Feed,
  parts: number,
  partOf: (entity: string) => number,
): RecordBatch[] {
  const { entity } = batch;
  const homes = Uint32Array.from(batch.entities, partOf);
  const sizes = new Uint32Array(parts);
  for (let row = 0; row < entity.length; row++) sizes[homes[entity[row]]]++;
  const builders = Array.from(sizes, (rows) => new BatchBuilder(feed, rows));
  for (let row = 0; row < entity.length; row++) builders[homes[entity[row]]].copy(batch, row);
  for (const one of batch.rejections) builders[partOf(one.entity)].reject(one, ownDeliveries(batch).get(one.delivery));
  return builders.map((builder) => builder.build());
}

/** The rows stamped from `from` up to `to`. */
export const between = (batches: readonly RecordBatch[], feed: Feed, from: number, to: number): RecordBatch =>
  gather(
    batches,
    feed,
    ({ time }, row) => time[row] >= from && time[row] < to,
    ({ time }) => time >= from && time < to,
  );

/** A batch as a shard takes it. All of its rows must lie in the session. */
export function recordsOf(batch: RecordBatch, session: Session): Records {
  const { deliveries, entities, entity, line, values, categories } = batch;
  const order = Array.from(deliveries.keys()).sort((a, b) => byPrecedence(deliveries[a], deliveries[b]));
  const ranks = new Uint32Array(order.length);
  for (const [rank, place] of order.entries()) ranks[place] = rank;
  return {
    count: entity.length,
    entities,
    entity,
    line,
    values,
    categories,
    files: order.map((place) => deliveries[place][1]),
    file: batch.delivery.map((place) => ranks[place]),
    columns: { lists: deliveries.map((delivery) => delivery[4]), of: batch.delivery },
    period: new Uint16Array(batch.time.map((time) => periodAt(session, time))),
    rejections: batch.rejections.toSorted((a, b) => compareText(a.file, b.file) || a.line - b.line),
  };
}
