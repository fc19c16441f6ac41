import type { Feed } from '../feed/feed.js';
import type { GlitchInterval } from './intervals.js';
import { closedBetween, familyOf, isUsable, neighboursOf, type Proposal, type Row, rowsWithin, tidy } from './row.js';

/** After the run, the level must be within this factor of where the rescaled run leaves it. */
const JOIN = 1.25;

const ordersOf = (value: number, sound: number): number => Math.round(Math.log10(value / sound));

/** Divides a run by its power of ten. Only a run that came back is a wrong unit: one that did not may be a split. */
export function rescale(feed: Feed, rows: readonly Row[], { field, from, to }: GlitchInterval): Proposal {
  const family = familyOf(feed, field);
  if (family.length === 0) return { declined: 'it is not in one numeric field' };
  const [leader] = family;
  const [before, after] = neighboursOf(rows, from, to);
  const run = rowsWithin(rows, from, to).filter((row) => !row.dropped);
  if (!after) return 'wait';
  if (!before || run.length === 0) return { declined: 'nothing sound comes before it' };
  // A split starts at an open and lasts. What ends it in the middle of a later session is a fault of its own.
  const last = run[run.length - 1];
  if (closedBetween(feed, before, run[0]) && run[0].day !== last.day && last.day === after.day) {
    return { declined: 'it may be a split' };
  }

  let sound = before.values[leader];
  const edits = run.flatMap((row) => {
    const values = row.values.map((value, index) => {
      const orders = family.includes(index) ? ordersOf(value, sound) : 0;
      return Number.isFinite(orders) && orders !== 0 ? tidy(value / 10 ** orders) : value;
    });
    if (isUsable(row) && values[leader] > 0) sound = values[leader];
    return values.some((value, index) => !Object.is(value, row.values[index])) ? [{ row, values }] : [];
  });
  if (edits.length === 0) return { declined: 'it is not off by a power of ten' };
  const join = after.values[leader] / sound;
  const returns = join < JOIN && join > 1 / JOIN && ordersOf(last.values[leader], after.values[leader]) !== 0;
  return returns ? { edits } : { declined: 'it does not come back, so it may be real' };
}
