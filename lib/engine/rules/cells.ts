import type { Feed, Field } from '../../feed/feed.js';
import type { Check } from '../entity/check.js';
import { type EntityFrame, type Finding, Presence } from '../entity/frame.js';

function breach({ name: field, required, min, above, max, type }: Field, value: number): Finding | undefined {
  if (Number.isNaN(value)) return required ? { type: 1, check: 'missing', field } : undefined;
  const found = { type: 1, field, observed: value, low: min ?? above, high: max } as const;
  if (value < (min ?? -Infinity) || value <= (above ?? -Infinity) || value > (max ?? Infinity)) {
    return { ...found, check: value < 0 && (min ?? above ?? -1) >= 0 ? 'negative' : 'range' };
  }
  return type === 'integer' && !Number.isInteger(value) ? { ...found, check: 'integer' } : undefined;
}

/** The values that are surely sound. Every field's has one shape, which its settings do not. */
const soundRange = ({ index, type, min = -Infinity, above, max = Infinity }: Field) => ({
  index,
  whole: type === 'integer',
  least: above === undefined ? min : Math.max(min, above + Math.abs(above) * Number.EPSILON + Number.MIN_VALUE),
  most: max,
});

/** The first period from `first` on with a record whose value is outside the range, or the frame's end. */
function nextSuspect(
  { to, width, values, row }: EntityFrame,
  range: ReturnType<typeof soundRange>,
  first: number,
): number {
  const { index, whole, least, most } = range;
  for (let p = first; p < to; p++) {
    const value = values[p * width + index];
    if (!(value >= least && value <= most && (!whole || Number.isInteger(value))) && row[p] >= 0) return p;
  }
  return to;
}

/** Type 1: each value is there, and within its field's bounds. */
export class CellRules implements Check {
  readonly id = 'cells';
  readonly sizes = {};
  private readonly ranges;

  constructor(private readonly feed: Feed) {
    this.ranges = feed.fields.map(soundRange);
  }

  scan(frame: EntityFrame): void {
    for (const range of this.ranges) {
      for (let p = nextSuspect(frame, range, frame.from); p < frame.to; p = nextSuspect(frame, range, p + 1)) {
        const finding = breach(this.feed.fields[range.index], frame.values[p * frame.width + range.index]);
        if (!finding || !this.feed.isEnabled(finding.check)) continue;
        frame.flag(p, finding);
        // An empty cell says nothing against the others, which are still checked.
        if (finding.check !== 'missing') frame.presence[p] = Presence.invalid;
      }
    }
  }
}
