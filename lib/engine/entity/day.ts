import type { Feed, Field } from '../../feed/feed.js';
import { type EntityFrame, Presence } from './frame.js';

/** One entity's session, in short. Plain JSON. */
export interface EntityDay {
  entity: string;
  records: number;
  /** The fields that the reference is compared with, each as its daily high, low or sum. */
  totals: Record<string, number>;
  /** Each amount's log ratio to its baseline over the session, where it has one. */
  amounts?: Record<string, number>;
  /** Whether learned checks are still off for it in the next session. */
  warmingUp: boolean;
}

/** NaN where no valid record has the field. */
function totalOf(
  { from, to, presence, values, width }: EntityFrame,
  { index, required }: Field,
  how: 'max' | 'min' | 'sum',
): number {
  let total = Number.NaN;
  // The least value is the greatest of the negated ones.
  const sign = how === 'min' ? -1 : 1;
  const adds = how === 'sum';
  for (let p = from; p < to; p++) {
    const value = sign * values[p * width + index];
    if (presence[p] !== Presence.valid) continue;
    // An empty cell is a glitch already, and would leave a sum short.
    if (Number.isNaN(value) && adds && required) return Number.NaN;
    if (Number.isNaN(value)) continue;
    if (adds && !Number.isNaN(total)) total += value;
    else if (!(value <= total)) total = value;
  }
  return sign * total;
}

/** Every few records are enough for a mean. */
const SAMPLED = 40;

function amountsOf({ from, to, amountRatio, width }: EntityFrame, feed: Feed): Record<string, number> {
  const amounts: Record<string, number> = {};
  const stride = Math.ceil((to - from) / SAMPLED);
  for (const { name, index, behaves } of feed.fields) {
    let sum = 0;
    let count = 0;
    for (let p = from; p < to && behaves === 'amount'; p += stride) {
      if (Number.isNaN(amountRatio[p * width + index])) continue;
      sum += amountRatio[p * width + index];
      count++;
    }
    if (count > 0) amounts[name] = Math.round((100 * sum) / count) / 100;
  }
  return amounts;
}

export function summarise(frame: EntityFrame, feed: Feed): EntityDay {
  const { from, to, row, presence } = frame;
  let records = 0;
  let invalid = 0;
  for (let p = from; p < to; p++) {
    records += +(row[p] >= 0);
    invalid += +(presence[p] === Presence.invalid);
  }
  const totals: Record<string, number> = {};
  const { fields } = feed.settings.reference;
  // Part of a day cannot be compared with the whole of it.
  const whole = from === 0 && to >= frame.session.due;
  for (const name of whole ? Object.keys(fields) : []) {
    const total = totalOf(frame, feed.field(name), fields[name]);
    // An invalid record is a glitch already, and would leave a sum short.
    if (!Number.isNaN(total) && (fields[name] !== 'sum' || invalid === 0)) totals[name] = total;
  }
  return { entity: frame.entity, records, totals, amounts: amountsOf(frame, feed), warmingUp: false };
}
