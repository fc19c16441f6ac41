import { copyValues, type Rejection } from '../../feed/rows.js';
import type { Records } from '../records.js';
import { type EntityFrame, Presence } from './frame.js';

function countRows(entity: Uint32Array, count: number, counts: Uint32Array): void {
  for (let row = 0; row < count; row++) counts[entity[row] + 1]++;
}

function orderRows(entity: Uint32Array, order: Uint32Array, places: Uint32Array): void {
  for (let row = 0; row < order.length; row++) order[places[entity[row]]++] = row;
}

/** Each entity's rows, as places in `records`. */
export function rowsByEntity({ count, entities, entity }: Records): Map<string, Uint32Array> {
  const starts = new Uint32Array(entities.length + 1);
  const order = new Uint32Array(count);
  const rows = new Map<string, Uint32Array>();
  countRows(entity, count, starts);
  for (let i = 0; i < entities.length; i++) {
    starts[i + 1] += starts[i];
    if (starts[i + 1] > starts[i]) rows.set(entities[i], order.subarray(starts[i], starts[i + 1]));
  }
  orderRows(entity, order, starts);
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
export function fillFrame(frame: EntityFrame, rows: Uint32Array): void {
  const { from, to } = frame;
  frame.presence.fill(Presence.absent, from, to);
  frame.claimed.fill(0, from * frame.width, to * frame.width);
  frame.stepsExplained.fill(0, from * frame.width, to * frame.width);
  frame.activity.fill(0, from, to);
  frame.turbulence.fill(0, from, to);
  frame.pace.fill(0, from, to);
  frame.row.fill(-1, from, to);
  const distinct = placeRows(frame, rows);
  if (distinct < rows.length) pickWinners(frame, rows);
  copyWinners(frame);
  if (distinct < rows.length) flagLosers(frame, rows);
}

/** Gives each period one of its rows, and returns how many periods have one. */
function placeRows({ row: winners, presence, records: { period } }: EntityFrame, rows: Uint32Array): number {
  let distinct = 0;
  for (let i = 0; i < rows.length; i++) {
    const p = period[rows[i]];
    if (winners[p] < 0) distinct++;
    winners[p] = rows[i];
    presence[p] = Presence.valid;
  }
  return distinct;
}

function pickWinners({ row: winners, records: { period, file, line } }: EntityFrame, rows: Uint32Array): void {
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    const rival = winners[period[row]];
    if ((file[row] - file[rival] || line[row] - line[rival]) >= 0) winners[period[row]] = row;
  }
}

/** Rows that follow each other are copied together. */
function copyWinners({ from, to, width, values, row: winners, records }: EntityFrame): void {
  for (let first = from, end = from; first < to; first = end) {
    const row = winners[first];
    end++;
    if (row < 0) continue;
    while (end < to && winners[end] === row + end - first) end++;
    copyValues(values, first * width, records.values, row * width, (row + end - first) * width);
  }
}

function flagLosers(frame: EntityFrame, rows: Uint32Array): void {
  const { width, values, row: winners, records } = frame;
  const { period, file, line, files } = records;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    const p = period[row];
    if (winners[p] === row) continue;
    const check = sameValues(records.values, row * width, values, p * width, width) ? 'duplicate' : 'restated';
    frame.flag(p, { type: 3, check, field: '', file: files[file[row]], line: line[row] });
  }
}

/** A rejected row as a violation, without its times. */
export const unreadable = ({ entity, field, observed, file, line, reason }: Rejection) =>
  ({ entity, type: 1, check: 'unreadable', field, observed, file, line, detail: reason }) as const;
