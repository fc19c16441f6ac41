import type { Feed, Field } from '../../feed/feed.js';
import type { Check } from '../entity/check.js';
import { type Finding, Presence, type Span } from '../entity/span.js';

function breach({ name: field, required, min, above, max, type }: Field, value: number): Finding | undefined {
  if (Number.isNaN(value)) return required ? { type: 1, check: 'missing', field } : undefined;
  const found = { type: 1, field, observed: value, low: min ?? above, high: max } as const;
  if (value < (min ?? -Infinity) || value <= (above ?? -Infinity) || value > (max ?? Infinity)) {
    return { ...found, check: value < 0 && (min ?? above ?? -1) >= 0 ? 'negative' : 'range' };
  }
  return type === 'integer' && !Number.isInteger(value) ? { ...found, check: 'integer' } : undefined;
}

/** Type 1: each value is there, and within its field's bounds. */
export class CellRules implements Check {
  readonly id = 'cells';
  readonly sizes = {};

  constructor(private readonly feed: Feed) {}

  scan(span: Span): void {
    const { from, to, width, values, row } = span;
    for (const field of this.feed.fields) {
      const { index, min = -Infinity, above = -Infinity, max = Infinity } = field;
      const whole = field.type === 'integer';
      for (let p = from; p < to; p++) {
        const value = values[p * width + index];
        if (row[p] < 0 || (value >= min && value > above && value <= max && (!whole || Number.isInteger(value))))
          continue;
        const finding = breach(field, value);
        if (!finding || !this.feed.isEnabled(finding.check)) continue;
        span.flag(p, finding);
        span.presence[p] = Presence.invalid;
      }
    }
  }
}
