import type { Feed } from './feed.js';
import { DAY } from './time.js';

/** Whether two times are within some periods of each other. Time in which the feed is closed does not count. */
export function isWithin({ calendar, period }: Feed, a: number, b: number, periods: number): boolean {
  if (Math.abs(a - b) <= periods * period) return true;
  const [first, last] = [Math.min(a, b), Math.max(a, b)].map((time) => calendar.locate(time));
  if (!first || !last) return false;
  let between = last.period - first.period;
  for (let { session } = first; session.day < last.session.day; session = calendar.after(session.day)) {
    between += session.due;
    if (between - last.period > periods) return false;
  }
  return between <= periods;
}

/** A time's place in its day, by the wall clock. */
export const clockOf = ({ zone }: Feed, time: number): number => zone.wallOf(time) % DAY;
