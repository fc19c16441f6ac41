import type { Feed } from '../../feed/feed.js';
import type { Check } from '../entity/check.js';
import { Presence, type Span } from '../entity/span.js';

export const groupKey = (field: string): string => `group:${field}`;

/** Hands the feed layer the values of the entities that should move together. */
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

  scan(span: Span): void {
    for (const field of this.fieldsOf.get(span.entity) ?? []) {
      const { index } = this.feed.field(field);
      for (let p = span.from; p < span.to; p++) {
        const value = span.values[p * span.width + index];
        if (span.presence[p] === Presence.valid && !Number.isNaN(value)) span.carry(p, groupKey(field), [value]);
      }
    }
  }
}
