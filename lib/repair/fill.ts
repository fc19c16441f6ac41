import type { Feed } from '../feed/feed.js';
import type { GlitchInterval } from './intervals.js';
import { closedBetween, neighboursOf, type Proposal, type Row, rowsWithin } from './row.js';

const MOST_DECIMALS = 10;

function decimalsOf(value: number): number {
  let decimals = 0;
  while (decimals < MOST_DECIMALS && Number(value.toFixed(decimals)) !== value) decimals++;
  return decimals;
}

/** The periods in which a record is due, strictly between two rows. */
function periodsBetween({ calendar }: Feed, before: Row, after: Row): { time: number; day: number }[] {
  const periods = [];
  for (let session = calendar.after(before.day - 1); session.day <= after.day; session = calendar.after(session.day)) {
    for (const time of session.starts.subarray(0, session.due)) {
      if (time > before.time && time < after.time) periods.push({ time, day: session.day });
    }
  }
  return periods;
}

/** The values at one of `steps` even steps from a row to another, with no more digits than those two have. */
function interpolate({ fields }: Feed, before: Row, after: Row, step: number, steps: number): number[] {
  const along = (index: number, at: number) => {
    const [a, b] = [before.values[index], after.values[index]];
    return Number((a + ((b - a) * at) / steps).toFixed(Math.max(decimalsOf(a), decimalsOf(b))));
  };
  return fields.map(({ index, type, behaves, follows, role }) => {
    if (type === 'category' || behaves === 'other') return before.values[index];
    if (!follows || !role) return along(index, step);
    const leader = fields.findIndex(({ name }) => name === follows);
    const [first, last] = [along(leader, step - 1), along(leader, step)];
    return role === 'first' ? first : role === 'highest' ? Math.max(first, last) : Math.min(first, last);
  });
}

/** Draws a straight line across a gap or a run of bad records. A row for a period that had none has no values yet. */
export function fill(feed: Feed, rows: readonly Row[], { from, to, field, type }: GlitchInterval): Proposal {
  const [before, after] = neighboursOf(rows, from, to);
  if (!after) return 'wait';
  if (!before || closedBetween(feed, before, after)) return { declined: 'it has no neighbour on one side' };
  const periods = periodsBetween(feed, before, after);
  const { longestFill } = feed.settings.repair;
  if (periods.length > longestFill) return { declined: `it is longer than ${longestFill} periods` };
  const edits = periods.flatMap(({ time, day }, i) => {
    if (time < from || time >= to) return [];
    const row = rowsWithin(rows, time, time + 1).findLast(({ dropped }) => !dropped);
    const line = interpolate(feed, before, after, i + 1, periods.length + 1);
    // One bad cell is no reason to lose the rest of its row.
    const oneCell = row && type === 1 && field !== '';
    const values = oneCell ? row.values.with(feed.field(field).index, line[feed.field(field).index]) : line;
    return [{ row: row ?? { time, stamp: time, outOfSession: false, day, file: '', line: 0, values: [] }, values }];
  });
  return edits.length > 0 ? { edits } : { declined: 'no record was due' };
}
