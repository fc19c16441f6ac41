import { compareText } from '../../engine/monitor/order.js';
import type { Records } from '../../engine/records.js';
import { periodAt, type Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { categoryCode } from '../../feed/hash.js';
import type { Rejection } from '../../feed/rows.js';
import { memoByObject } from '../../read/memo.js';

/** One upload of one key, and the column list of its rows. Its event may come any number of times. */
export type Delivery = [id: string, key: string, uploaded: number, sequencer: string, columns?: string];

/** An unreadable row that belongs to a period. */
export interface PlacedRejection extends Rejection {
  time: number;
  delivery: string;
}

/** Rows of one session with where they came from, by column. It holds times, so it outlives a change of calendar. */
export interface Parcel {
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

const textsByCode = memoByObject(
  (texts: readonly string[]) => new Map(texts.map((text) => [categoryCode(text), text])),
);

export class ParcelBuilder {
  readonly rejections: PlacedRejection[] = [];
  private readonly categories = new Set<string>();
  private readonly categorical: number[];
  private readonly entities = new Map<string, number>();
  private readonly places = new Map<string, number>();
  private readonly deliveries: Delivery[] = [];
  private readonly columns = { time: [], entity: [], delivery: [], line: [], values: [] } as Record<string, number[]>;

  constructor(private readonly feed: Feed) {
    this.categorical = feed.fields.filter(({ type }) => type === 'category').map(({ index }) => index);
  }

  get size(): number {
    return this.columns.time.length + this.rejections.length;
  }

  /** Adds one row of `source`, which is a parcel or a batch from the reader. */
  add(source: RowSource, row: number, delivery: Delivery): void {
    const { columns, entities, places } = this;
    const { width } = this.feed;
    const entity = source.entities[source.entity[row]];
    if (!entities.has(entity)) entities.set(entity, entities.size);
    // An archive, or files joined end to end, can have several column lists.
    const place = places.get(delivery[0]);
    if (place === undefined || this.deliveries[place][4] !== delivery[4])
      places.set(delivery[0], this.deliveries.push(delivery) - 1);
    columns.time.push(source.time[row]);
    columns.entity.push(entities.get(entity) ?? 0);
    columns.delivery.push(places.get(delivery[0]) ?? 0);
    columns.line.push(source.line[row]);
    for (let i = 0; i < width; i++) columns.values.push(source.values[row * width + i]);
    for (const field of this.categorical) {
      const text = textsByCode(source.categories).get(source.values[row * width + field]);
      if (text !== undefined) this.categories.add(text);
    }
  }

  copy(parcel: Parcel, row: number): void {
    this.add(parcel, row, parcel.deliveries[parcel.delivery[row]]);
  }

  build(): Parcel {
    const { time, entity, delivery, line, values } = this.columns;
    return {
      entities: [...this.entities.keys()],
      deliveries: this.deliveries,
      categories: [...this.categories],
      rejections: this.rejections,
      time: new Float64Array(time),
      values: new Float64Array(values),
      entity: new Uint32Array(entity),
      delivery: new Uint32Array(delivery),
      line: new Uint32Array(line),
    };
  }
}

interface RowSource extends Pick<Parcel, 'time' | 'entity' | 'line' | 'values'> {
  entities: readonly string[];
  categories: readonly string[];
}

/** Tells a row that is met again, through a repeated event or a retry, from one that was uploaded again. */
export class RowsMet {
  private readonly met = new Set<string>();

  isNew(parcel: Parcel, row: number): boolean {
    const { deliveries, delivery, line, time, entities, entity } = parcel;
    return this.meet(`${deliveries[delivery[row]][0]} ${line[row]} ${time[row]} ${entities[entity[row]]}`);
  }

  isNewRejection({ delivery, line, reason, entity }: PlacedRejection): boolean {
    return this.meet(`${delivery} ${line} ${reason} ${entity}`);
  }

  /** The rows of some parcels that are met for the first time. */
  sift(parcels: readonly Parcel[], feed: Feed): Parcel {
    return gather(
      parcels,
      feed,
      (parcel, row) => this.isNew(parcel, row),
      (rejection) => this.isNewRejection(rejection),
    );
  }

  private meet(identity: string): boolean {
    return this.met.size < this.met.add(identity).size;
  }
}

export function gather(
  parcels: readonly Parcel[],
  feed: Feed,
  keepsRow: (parcel: Parcel, row: number) => boolean,
  keepsRejection: (rejection: PlacedRejection) => boolean,
): Parcel {
  const builder = new ParcelBuilder(feed);
  for (const parcel of parcels) {
    for (let row = 0; row < parcel.time.length; row++) if (keepsRow(parcel, row)) builder.copy(parcel, row);
    for (const rejection of parcel.rejections) if (keepsRejection(rejection)) builder.rejections.push(rejection);
  }
  return builder.build();
}

/** The rows stamped from `from` up to `to`. */
export const between = (parcels: readonly Parcel[], feed: Feed, from: number, to: number): Parcel =>
  gather(
    parcels,
    feed,
    ({ time }, row) => time[row] >= from && time[row] < to,
    ({ time }) => time >= from && time < to,
  );

/** A parcel as the entity layer takes it. All of its rows must lie in the session. */
export function recordsOf(parcel: Parcel, session: Session): Records {
  const { deliveries, entities, entity, line, values, categories } = parcel;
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
    file: parcel.delivery.map((place) => ranks[place]),
    columns: { lists: deliveries.map((delivery) => delivery[4]), of: parcel.delivery },
    period: new Uint16Array(parcel.time.map((time) => periodAt(session, time))),
    rejections: parcel.rejections.toSorted((a, b) => compareText(a.file, b.file) || a.line - b.line),
  };
}
