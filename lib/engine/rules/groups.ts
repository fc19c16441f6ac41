import type { Feed } from '../../feed/feed.js';
import type { Check } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';

export const groupKey = (field: string): string => `group:${field}`;

/** Hands the monitor the values of the entities that should move together. */
export class GroupCarrier implements Check {
  readonly id = 'groups';
  readonly sizes = {};
  private readonly fieldsOf = new Map<string, Set<string>>();

  constructor(private readonly feed: Feed) {
    for (const { entities, field } of feed.settings.groups) {
      for (const id of entities.map((name) => feed.idOf(name))) {
        this.fieldsOf.set(id, (this.fieldsOf.get(id) ?? new Set<string>()).add(field));
      }
    }
  }

  scan(frame: EntityFrame): void {
    for (const field of this.fieldsOf.get(frame.entity) ?? []) {
      const { index } = this.feed.field(field);
      for (let p = frame.from; p < frame.to; p++) {
        const value = frame.values[p * frame.width + index];
        if (frame.presence[p] === Presence.valid && !Number.isNaN(value)) frame.carry(p, groupKey(field), [value]);
      }
    }
  }
}
