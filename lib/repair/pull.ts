import type { Feed } from '../feed/feed.js';
import { closedBetween, familyOf, isUsable, neighboursOf, type Proposal, placeOf, type Row, tidy } from './row.js';
import type { Trouble } from './troubles.js';

/** The speed limit is this quantile of the steps among so many records on each side. */
const SPEED_QUANTILE = 0.9;
export const CONTEXT_ROWS = 30;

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
export function pull(feed: Feed, rows: readonly Row[], { field, time }: Trouble): Proposal {
  const family = familyOf(feed, field);
  if (family.length === 0) return { declined: 'it is not in one numeric field' };
  const at = placeOf(rows, time);
  const row = rows[at];
  if (row?.time !== time || row.dropped) return { declined: 'it has no record' };
  const [before, after] = neighboursOf(rows, time, time + 1);
  if (!after) return 'wait';
  if (!before || closedBetween(feed, before, after)) return { declined: 'it has no neighbour on one side' };

  const speed = Math.max(speedAround(rows, at, family[0]), feed.fields[family[0]].tick ?? 0);
  const values = [...row.values];
  let spikes = false;
  for (const index of family) {
    const [a, b] = [before.values[index], after.values[index]];
    const beyond = Math.max(values[index] - Math.max(a, b), Math.min(a, b) - values[index]);
    if (!(beyond > speed)) continue;
    // An overshoot on the way to a new level is part of a real move.
    if (beyond > 2 * Math.abs(a - b)) spikes = true;
    values[index] = tidy(values[index] > a ? Math.max(a, b) + speed : Math.min(a, b) - speed);
  }
  return spikes ? { edits: [{ row, values }] } : { declined: 'it does not stand out from both its neighbours' };
}
