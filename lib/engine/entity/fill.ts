import type { Rejection, RowCounts } from '../../feed/rows.js';
import type { Records } from '../records.js';
import { Presence, type Span } from './span.js';

/** Each entity's rows, as places in `records`. */
export function rowsByEntity({ count, entities, entity }: Records): Map<string, Uint32Array> {
  const ends = new Uint32Array(entities.length + 1);
  for (let row = 0; row < count; row++) ends[entity[row] + 1]++;
  for (let i = 1; i < ends.length; i++) ends[i] += ends[i - 1];
  const order = new Uint32Array(count);
  const rows = new Map<string, Uint32Array>();
  for (const [i, id] of entities.entries())
    if (ends[i + 1] > ends[i]) rows.set(id, order.subarray(ends[i], ends[i + 1]));
  for (let row = 0; row < count; row++) order[ends[entity[row]]++] = row;
  return rows;
}

export function sameValues(
  a: ArrayLike<number>,
  atA: number,
  b: ArrayLike<number>,
  atB: number,
  width: number,
): boolean {
  for (let i = 0; i < width; i++) if (a[atA + i] !== b[atB + i] && !Object.is(a[atA + i], b[atB + i])) return false;
  return true;
}

/** Lays one entity's rows out by period. Where a key repeats the last row wins, and the others are flagged. */
export function fillSpan(span: Span, rows: Uint32Array, counts: RowCounts): void {
  const { from, to, width, presence, values, row: winners, records } = span;
  const { period, file, line, values: source } = records;
  presence.fill(Presence.absent, from, to);
  span.claimed.fill(0, from, to);
  span.activity.fill(0, from, to);
  span.turbulence.fill(0, from, to);
  span.pace.fill(0, from, to);
  winners.fill(-1, from, to);

  let distinct = 0;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    const p = period[row];
    const rival = winners[p];
    if (rival < 0) distinct++;
    else if ((file[row] - file[rival] || line[row] - line[rival]) < 0) continue;
    winners[p] = row;
    presence[p] = Presence.valid;
    for (let field = 0; field < width; field++) values[p * width + field] = source[row * width + field];
  }
  counts.rows += rows.length;
  counts.accepted += distinct;
  if (distinct === rows.length) return;

  for (const row of rows) {
    const p = period[row];
    if (winners[p] === row) continue;
    const check = sameValues(source, row * width, values, p * width, width) ? 'duplicate' : 'restated';
    counts[check]++;
    span.flag(p, { type: 3, check, field: '', file: records.files[file[row]], line: line[row] });
  }
}

/** A rejected row as a violation, without its times. */
export const unreadable = ({ entity, field, observed, file, line, reason }: Rejection) =>
  ({ entity, type: 1, check: 'unreadable', field, observed, file, line, detail: reason }) as const;
