import { Shard } from '../engine/entity/shard.js';
import { periodAt } from '../feed/calendar.js';
import { Feed } from '../feed/feed.js';
import type { Row } from './row.js';

/** Asks the engine whether a record with these values would keep the feed's Type 1 and 2 rules. */
export function validator({ settings }: Feed): (row: Row, values: readonly number[]) => boolean {
  const feed = new Feed({ ...settings, minimumRecords: {}, groups: [] });
  const shard = new Shard(feed);
  const one = { count: 1, entities: [''], files: [''], categories: [], rejections: [] };
  const zero = Uint32Array.of(0);
  return ({ day, time }, values) => {
    const session = feed.calendar.after(day - 1);
    const period = Math.max(0, periodAt(session, time));
    const records = { ...one, entity: zero, file: zero, line: zero, period: Uint16Array.of(period) };
    const { periods } = shard.score(session, period, period + 1, {
      ...records,
      values: Float64Array.from(values),
    });
    return periods[0].violations.every(({ type }) => type > 2);
  };
}
