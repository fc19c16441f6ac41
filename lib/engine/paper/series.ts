import type { Feed, Field } from '../../feed/feed.js';
import type { EntityFrame } from '../entity/frame.js';
import { seriesReader } from '../rules/evaluate.js';

/** A field, or something derived from fields, that the paper's detectors watch. */
export interface Series {
  readonly name: string;
  readonly kind: 'level' | 'lag' | 'other';
  /** A step that is never worth a flag. */
  readonly tick: number;
  /** Its value in a period that holds a valid record, or NaN. */
  valueAt(frame: EntityFrame, period: number): number;
}

/** Small enough that one missing period stands out from a lag that never varies. */
const LAG_TICK = 0.2;

const tickOf = (field: Field): number => field.tick ?? (field.type === 'integer' ? 1 : 0);

export function seriesOf(feed: Feed): Series[] {
  const plain = feed.fields
    .filter(({ type }) => type !== 'category')
    .map(
      (field): Series => ({
        name: field.name,
        kind: field.behaves === 'level' ? 'level' : 'other',
        tick: tickOf(field),
        valueAt: ({ values, width }, p) => values[p * width + field.index],
      }),
    );
  const derived = Object.entries(feed.settings.series).map(([name, series]): Series => {
    if ('lag' in series) return { name, kind: 'lag', tick: LAG_TICK, valueAt: ({ lag }, p) => lag[p] || Number.NaN };
    if ('expression' in series) return { name, kind: 'other', tick: 0, valueAt: seriesReader(feed, name) };
    const [first, second] = ('change' in series ? [series.change] : series.difference).map((of) => feed.field(of));
    const valueAt: Series['valueAt'] = second
      ? ({ values, width }, p) => values[p * width + first.index] - values[p * width + second.index]
      : ({ values, width, previous, lag }, p) =>
          lag[p] > 0 && previous[p] >= 0
            ? values[p * width + first.index] - values[previous[p] + first.index]
            : Number.NaN;
    return { name, kind: 'other', tick: tickOf(first), valueAt };
  });
  return [...plain, ...derived];
}
