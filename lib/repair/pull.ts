import type { Feed } from '../feed/feed.js';
import type { GlitchInterval } from './intervals.js';
import { closedBetween, familyOf, isUsable, neighboursOf, type Proposal, placeOf, type Row, tidy } from './row.js';

/** The speed limit is this quantile of the steps among so many records on each side. */
const SPEED_QUANTILE = 0.9;
export const CONTEXT_ROWS = 30;
/** A spike passes both neighbours by this many times the speed limit, and as many times the step between them. */
const STANDS_OUT = 2;

function speedAround(rows: readonly Row[], at: number, field: number): number {
  const sides = [rows.slice(Math.max(0, at - CONTEXT_ROWS), at), rows.slice(at + 1, at + 1 + CONTEXT_ROWS)];
  const steps = sides
    .map((side) => side.filter(isUsable).map((row) => row.values[field]))
    .flatMap((values) => values.slice(1).map((value, i) => Math.abs(value - values[i])))
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  return steps[Math.floor(SPEED_QUANTILE * steps.length)] ?? 0;
}

/**
 * Moves a spike the least that brings it within one ordinary step of its neighbours. A move that lasts into the next
 * record is never a spike. All of a family's fields are held to the same step, which keeps a low under its high.
 */
export function pull(feed: Feed, rows: readonly Row[], { field, time }: GlitchInterval): Proposal {
  const family = familyOf(feed, field);
  if (family.length === 0) return { declined: 'it is not in one numeric field' };
  const at = placeOf(rows, time);
  const row = rows[at];
  if (row?.time !== time || row.dropped) return { declined: 'it has no record' };
  const [before, after] = neighboursOf(rows, time, time + 1);
  if (!after) return 'wait';
  if (!before || closedBetween(feed, before, after)) return { declined: 'it has no neighbour on one side' };

  const speed = Math.max(speedAround(rows, at, family[0]), feed.fields[family[0]].tick ?? 0);
  // `way` is 1 for up and -1 for down.
  const edge = (index: number, way: number) =>
    (way > 0 ? Math.max : Math.min)(before.values[index], after.values[index]);
  const beyond = (index: number, way: number) => way * (row.values[index] - edge(index, way));
  // An overshoot on the way to a new level is part of a real move.
  const spikes = (index: number, way: number) =>
    beyond(index, way) > STANDS_OUT * Math.max(speed, Math.abs(before.values[index] - after.values[index]));
  const ways = [1, -1].filter((way) => family.some((index) => spikes(index, way)));
  if (ways.length === 0) return { declined: 'it does not stand out from both its neighbours' };
  const values = row.values.map((value, index) => {
    const way = family.includes(index) ? ways.find((way) => beyond(index, way) > speed) : undefined;
    return way ? tidy(edge(index, way) + way * speed) : value;
  });
  return { edits: [{ row, values }] };
}
