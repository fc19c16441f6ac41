import type { Session } from '../../feed/calendar.js';
import type { Shard } from './shard.js';

/** One entity's session as the detector saw it. Arrays are by period, with NaN where there is nothing. */
export interface EntitySeries {
  entity: string;
  day: number;
  /** Period after period, a value for each field. */
  values: Float64Array;
  /** What the detector expected of each series that it has a range for. */
  bands: Record<string, { expected: Float64Array; low: Float64Array; high: Float64Array }>;
}

/** Call it between the shard's `scoreSession` and `learn`. */
export function seriesOf(shard: Shard, session: Session, entity: string): EntitySeries | undefined {
  const blank = (length: number) => new Float64Array(length).fill(Number.NaN);
  const bands = new Map<string, EntitySeries['bands'][string]>();
  const frame = shard.retrace(entity, (period, series, expected, low, high) => {
    const band = bands.get(series) ?? {
      expected: blank(session.periods),
      low: blank(session.periods),
      high: blank(session.periods),
    };
    bands.set(series, band);
    [band.expected[period], band.low[period], band.high[period]] = [expected, low, high];
  });
  if (!frame) return undefined;
  const { from, to, width, row } = frame;
  const values = blank(session.periods * width);
  for (let p = from; p < to; p++)
    if (row[p] >= 0) values.set(frame.values.subarray(p * width, (p + 1) * width), p * width);
  return { entity, day: session.day, values, bands: Object.fromEntries(bands) };
}
