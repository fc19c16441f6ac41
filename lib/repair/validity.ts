import { Shard } from '../engine/entity/shard.js';
import { periodAt } from '../feed/calendar.js';
import { Feed } from '../feed/feed.js';
import type { Row } from './row.js';

export type Validator = (entity: string, row: Row, values: readonly number[]) => boolean;

/** Asks the engine whether a row with these values would keep the feed's Type 1 and 2 rules. */
export function validator({ settings, table }: Feed, categories: ReadonlyMap<number, string>): Validator {
  // `tr` is the detector that costs least, and what it finds is not read.
  const feed = new Feed({ ...settings, detector: 'tr', minimumRecords: {}, groups: [] }, table);
  const zero = Uint32Array.of(0);
  let latest: { entity: string; shard: Shard } | undefined;
  return (entity, { day, time }, values) => {
    // A shard scores every entity that it has met, so each entity gets a new one.
    if (latest?.entity !== entity) latest = { entity, shard: new Shard(feed, () => false) };
    const session = feed.calendar.after(day - 1);
    const period = Math.max(0, periodAt(session, time));
    const periods = latest.shard.score(session, period, period + 1, {
      count: 1,
      entities: [entity],
      files: [''],
      entity: zero,
      file: zero,
      line: zero,
      rejections: [],
      period: Uint16Array.of(period),
      values: Float64Array.from(values),
      categories: values.flatMap((value) => categories.get(value) ?? []),
    });
    return periods[0].violations.every(({ type }) => type > 2);
  };
}
