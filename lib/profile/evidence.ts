import type { Feed } from '../feed/feed.js';
import { categoryCode } from '../feed/hash.js';
import type { Rows } from '../feed/rows.js';
import { MINUTE } from '../feed/time.js';

/** Relations are looked for among this many fields, since their number grows as its square. */
const MAX_RELATED = 10;
const MAX_DISTINCT = 1000;

export function tally<Key>(counts: Map<Key, number>, key: Key, more = 1): void {
  counts.set(key, (counts.get(key) ?? 0) + more);
}

export class FieldEvidence {
  present = 0;
  min = Number.POSITIVE_INFINITY;
  max = Number.NEGATIVE_INFINITY;
  negative = 0;
  zero = 0;
  fractional = 0;
  /** The sums of the sizes of values, and of their changes from one record of an entity to the next. */
  size = 0;
  change = 0;
  rises = 0;
  falls = 0;
  /** How often each category turned up. */
  readonly categories = new Map<number, number>();
}

export interface EntityEvidence {
  first: number;
  last: number;
  rows: number;
  previousTime: number;
  readonly previous: Float64Array;
}

/** How a relation between two fields fared on the rows that have both. */
export interface Relation {
  readonly a: number;
  readonly b: number;
  rows: number;
  broken: number;
}

/** What the sample's rows show, gathered in one pass. */
export class Evidence {
  rows = 0;
  readonly fields: FieldEvidence[];
  readonly entities = new Map<string, EntityEvidence>();
  /** Rows in each minute since 1970. */
  readonly minutes = new Map<number, number>();
  /** How often an entity's rows were so many minutes apart. */
  readonly steps = new Map<number, number>();
  readonly categoryTexts = new Map<number, string>();
  /** a <= b, for numbers. */
  readonly orders: Relation[];
  /** a decides b, for categories. */
  readonly dependencies: (Relation & { readonly seen: Map<number, number> })[];

  constructor(readonly feed: Feed) {
    this.fields = feed.fields.map(() => new FieldEvidence());
    const pairs = (categories: boolean) => {
      const related = feed.fields.filter(({ type }) => (type === 'category') === categories).slice(0, MAX_RELATED);
      return related.flatMap((a) =>
        related.filter((b) => a !== b).map((b) => ({ a: a.index, b: b.index, rows: 0, broken: 0 })),
      );
    };
    this.orders = pairs(false);
    this.dependencies = pairs(true).map((pair) => ({ ...pair, seen: new Map() }));
  }

  add(rows: Rows): void {
    this.rows += rows.count;
    for (const text of rows.categories) {
      if (this.categoryTexts.size < MAX_DISTINCT * this.feed.width) this.categoryTexts.set(categoryCode(text), text);
    }
    const entities = rows.entities.map((name) => this.entity(name));
    for (let at = 0; at < rows.count; at++) {
      const entity = entities[rows.entity[at]];
      const time = rows.time[at];
      tally(this.minutes, Math.floor(time / MINUTE));
      if (entity.rows++ > 0) tally(this.steps, Math.round(Math.abs(time - entity.previousTime) / MINUTE));
      this.addValues(rows.values, at * this.feed.width, entity.previous, Math.sign(time - entity.previousTime));
      entity.previousTime = time;
      entity.first = Math.min(entity.first, time);
      entity.last = Math.max(entity.last, time);
    }
    this.addRelations(rows);
  }

  private entity(name: string): EntityEvidence {
    const { width } = this.feed;
    const entity = this.entities.get(name) ?? {
      first: Number.POSITIVE_INFINITY,
      last: Number.NEGATIVE_INFINITY,
      rows: 0,
      previousTime: 0,
      previous: new Float64Array(width).fill(Number.NaN),
    };
    this.entities.set(name, entity);
    return entity;
  }

  /** `direction` is -1 where the row is older than the one before it. */
  private addValues(values: Float64Array, offset: number, previous: Float64Array, direction: number): void {
    for (const { index, type } of this.feed.fields) {
      const value = values[offset + index];
      if (Number.isNaN(value)) continue;
      const field = this.fields[index];
      field.present++;
      if (type === 'category') {
        if (field.categories.size < MAX_DISTINCT) tally(field.categories, value);
        continue;
      }
      field.min = Math.min(field.min, value);
      field.max = Math.max(field.max, value);
      if (value < 0) field.negative++;
      if (value === 0) field.zero++;
      if (!Number.isInteger(value)) field.fractional++;
      field.size += Math.abs(value);
      const change = (value - previous[index]) * direction || 0;
      field.change += Math.abs(change);
      if (change > 0) field.rises++;
      if (change < 0) field.falls++;
      previous[index] = value;
    }
  }

  private addRelations({ values, count }: Rows): void {
    const { width } = this.feed;
    for (const order of this.orders) {
      for (let offset = 0; offset < count * width; offset += width) {
        const excess = values[offset + order.a] - values[offset + order.b];
        if (!Number.isNaN(excess)) order.rows++;
        if (excess > 0) order.broken++;
      }
    }
    for (const dependency of this.dependencies) {
      for (let offset = 0; offset < count * width; offset += width) {
        const [a, b] = [values[offset + dependency.a], values[offset + dependency.b]];
        if (Number.isNaN(a + b)) continue;
        dependency.rows++;
        if (!dependency.seen.has(a) && dependency.seen.size < MAX_DISTINCT) dependency.seen.set(a, b);
        if (dependency.seen.get(a) !== b) dependency.broken++;
      }
    }
  }
}
