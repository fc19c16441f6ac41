import type { Feed } from '../../feed/feed.js';
import { Presence, type Span } from './span.js';

/** One entity's session, in short. Plain JSON. */
export interface EntityDay {
  entity: string;
  records: number;
  /** The fields that the reference is compared with, each as its daily high, low or sum. */
  totals: Record<string, number>;
  /** Whether learned checks are still off for it in the next session. */
  warmingUp: boolean;
}

export function summarise(span: Span, feed: Feed): EntityDay {
  const { from, to, row, presence, values, width } = span;
  let records = 0;
  for (let p = from; p < to; p++) if (row[p] >= 0) records++;
  // An invalid record is a glitch already, and would leave a sum short.
  const summable = !presence.subarray(from, to).includes(Presence.invalid);
  const totals: Record<string, number> = {};
  // Part of a day cannot be compared with the whole of it.
  const whole = from === 0 && to >= span.session.due;
  for (const [name, how] of whole ? Object.entries(feed.settings.reference.fields) : []) {
    const { index } = feed.field(name);
    let max = -Infinity;
    let min = Infinity;
    let sum = 0;
    for (let p = from; p < to; p++) {
      const value = values[p * width + index];
      if (presence[p] !== Presence.valid || Number.isNaN(value)) continue;
      if (value > max) max = value;
      if (value < min) min = value;
      sum += value;
    }
    if (max >= min && (how !== 'sum' || summable)) totals[name] = { max, min, sum }[how];
  }
  return { entity: span.entity, records, totals, warmingUp: false };
}
