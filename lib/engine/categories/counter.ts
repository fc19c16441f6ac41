import type { Feed, Field } from '../../feed/feed.js';
import type { Check } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import type { Carried } from '../tally.js';
import { textOf } from './texts.js';

export const countKey = (field: string): string => `count:${field}`;

export const watchedCategories = (feed: Feed): Field[] =>
  feed.fields.filter(({ type, behaves }) => type === 'category' && behaves !== 'other');

/**
 * Counts a category's values for the monitor. Each period and value is carried once, as its text and count, in the
 * name of the first of its entities by id. Counts add up and that entity stays first, however entities are sharded.
 */
export class CategoryCounter implements Check {
  readonly id: string;
  readonly sizes = {};
  private readonly counts = new WeakMap<EntityFrame, Map<number, Carried>[]>();

  constructor(private readonly field: Field) {
    this.id = countKey(field.name);
  }

  scan(frame: EntityFrame): void {
    const { from, to, values, width, presence, entity, results } = frame;
    const counts = this.counts.get(frame) ?? results.map(() => new Map<number, Carried>());
    this.counts.set(frame, counts);
    for (let p = from; p < to; p++) {
      const code = values[p * width + this.field.index];
      if (presence[p] !== Presence.valid || Number.isNaN(code)) continue;
      const carried = counts[p - from].get(code);
      if (carried) {
        (carried.values[1] as number)++;
        if (entity < carried.entity) Object.assign(carried, { entity }, frame.sourceAt(p));
      } else {
        frame.carry(p, this.id, [textOf(frame, code) ?? '', 1]);
        counts[p - from].set(code, results[p - from].carried.at(-1) as Carried);
      }
    }
  }
}
