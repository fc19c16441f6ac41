// Reads only what is new in a file that was read before, however it has grown: at its end, at its top, or by being
// exported again.

import { crc32 } from 'node:zlib';
import type { Feed } from '../feed/feed.js';
import { categoryCode } from '../feed/hash.js';
import { copyValues, type Rejection, type Rows, STANDARD_INPUT } from '../feed/rows.js';
import { dateInPath } from './entity-path.js';
import type { FileReport } from './file-report.js';
import { memoByObject } from './memo.js';
import { readFile } from './read-file.js';
import type { Slice } from './table.js';

/** What was read of a file. Its size does not depend on the file's. */
export interface FileCursor {
  /** A hash of the path that it was first read under. */
  origin: number;
  /** Checksums of the bytes, and of the settings that they were read with. */
  content: number;
  reading: number;
  rows: number;
  /** The earliest row's time, and the end of the latest row's period. */
  from: number;
  through: number;
  /** Sums of a hash of each row, readable and not, which are the same in any order. */
  readable: number;
  rejected: number;
  /** Set if it is that of another path, which may or may not be the same file. */
  isGuess?: boolean;
}

export interface Unread {
  /** Absent if nothing is new. */
  report?: FileReport;
  cursor: FileCursor;
}

export interface UnreadOptions {
  cursor?: FileCursor;
  /** Of a file that has changed and reaches past this time, the earlier rows are not given again. */
  horizon?: number;
  maxBytes?: number;
  /** Set if its writer may not have finished. It is then not refused, and its cursor has no checksum. */
  mayGrow?: boolean;
  /** Only for a file without a cursor. `joinCursors` gives the whole file's. */
  slice?: Slice;
}

/** Changes when the same bytes might be read as other rows. */
export const readingChecksum = memoByObject(({ settings: { input, fields, timezone, period } }: Feed) =>
  crc32(JSON.stringify([input, fields, timezone, period])),
);

const mix = (hash: number, word: number): number => Math.imul(hash ^ word ^ (hash >>> 15), 0x2c1b3c6d);

function hashesOf({ count, entities, entity, time, values }: Rows, width: number): Int32Array {
  const codes = Int32Array.from(entities, categoryCode);
  const words = new Int32Array(values.buffer, values.byteOffset, 2 * count * width);
  const hashes = new Int32Array(count);
  for (let row = 0, at = 0; row < count; row++) {
    let hash = mix(codes[entity[row]], time[row] | 0);
    for (const end = at + 2 * width; at < end; at++) hash = mix(hash, words[at]);
    hashes[row] = hash ^ (hash >>> 13);
  }
  return hashes;
}

const sumOfRejections = (rejections: readonly Rejection[]): number =>
  rejections.reduce((total, { entity, observed, reason }) => (total + crc32(entity + observed + reason)) | 0, 0);

function pick(rows: Rows, width: number, keeps: (row: number) => boolean): Rows {
  const places = Uint32Array.from(rows.entity.keys()).filter(keeps);
  if (places.length === rows.count) return rows;
  const values = new Float64Array(places.length * width);
  for (const [i, row] of places.entries()) copyValues(values, i * width, rows.values, row * width, (row + 1) * width);
  const [entity, line] = [rows.entity, rows.line].map((column) => places.map((row) => column[row]));
  return {
    ...rows,
    count: places.length,
    entity,
    line,
    values,
    time: Float64Array.from(places, (row) => rows.time[row]),
  };
}

export const NOTHING_READ: FileCursor = {
  origin: 0,
  content: Number.NaN,
  reading: 0,
  rows: 0,
  from: Infinity,
  through: -Infinity,
  readable: 0,
  rejected: 0,
};

export const joinCursors = (a: FileCursor, b: FileCursor): FileCursor => ({
  origin: a.origin,
  content: a.content,
  reading: a.reading,
  rows: a.rows + b.rows,
  from: Math.min(a.from, b.from),
  through: Math.max(a.through, b.through),
  readable: (a.readable + b.readable) | 0,
  rejected: (a.rejected + b.rejected) | 0,
});

/** Sums up a file's rows as they pass, and those of them that lie in the periods which an earlier version covered. */
class Comparison {
  readonly cursor = { ...NOTHING_READ };
  latest = -Infinity;
  /** The sums over all such rows, and over those that come first in the file. */
  covered = 0;
  leading = 0;
  /** The times of the others. */
  readonly appended = new Set<number>();

  constructor(private readonly before: FileCursor) {}

  add({ count, time }: Rows, hashes: Int32Array): void {
    const { cursor, before } = this;
    for (let row = 0; row < count; row++) {
      cursor.readable = (cursor.readable + hashes[row]) | 0;
      if (time[row] < cursor.from) cursor.from = time[row];
      if (time[row] > this.latest) this.latest = time[row];
      if (time[row] >= before.through) continue;
      this.covered = (this.covered + hashes[row]) | 0;
      if (cursor.rows + row < before.rows) this.leading = (this.leading + hashes[row]) | 0;
      else this.appended.add(time[row]);
    }
    cursor.rows += count;
  }
}

/** As `readFile`, but it emits only the periods that are new or have changed since `cursor`, each with all its rows. */
export async function readUnread(
  path: string,
  bytes: Uint8Array,
  feed: Feed,
  emit: (rows: Rows) => void,
  { cursor: before = NOTHING_READ, horizon = -Infinity, maxBytes, mayGrow, slice }: UnreadOptions = {},
): Promise<Unread> {
  const { width, calendar, zone } = feed;
  const [content, reading] = [crc32(bytes), readingChecksum(feed)];
  const isSettled = reading === before.reading || (before.rows > 0 && before.through <= horizon);
  // Under another path, the same bytes may be another entity's or another day's.
  if (content === before.content && isSettled && !before.isGuess) return { cursor: before };

  let emitted = 0;
  const give = (rows: Rows) => {
    emitted += rows.count;
    if (rows.count > 0) emit(rows);
  };
  const comparison = new Comparison(before);
  const report = await readFile(
    path,
    bytes,
    feed,
    (rows) => {
      comparison.add(rows, hashesOf(rows, width));
      give(before === NOTHING_READ ? rows : pick(rows, width, (row) => rows.time[row] >= before.through));
    },
    maxBytes,
    slice,
  );
  const latest = report.rejections.reduce((most, { time = most }) => Math.max(most, time), comparison.latest);
  const end = latest > -Infinity ? calendar.locate(latest) : undefined;
  const through = end ? end.session.starts[end.period + 1] : latest + 1;
  const cursor = {
    ...comparison.cursor,
    origin: categoryCode(path),
    content,
    reading,
    through,
    rejected: sumOfRejections(report.rejections),
  };
  if (mayGrow && report.refused) [report.refused, cursor.content] = [undefined, Number.NaN];
  if (before === NOTHING_READ) return { report, cursor };

  const isCovered = ({ time = -Infinity }: Rejection) => time < before.through;
  const sameRejections = sumOfRejections(report.rejections.filter(isCovered)) === before.rejected;
  const isSame = sameRejections && comparison.covered === before.readable;
  const isAppended = sameRejections && comparison.leading === before.readable;
  if (!before.isGuess || isSame || isAppended) cursor.origin = before.origin;
  // A file that starts where it did, or whose path has the date of its rows, is no rolling window and no buffer that is used again.
  const isRewritten = !(isSame || isAppended || before.isGuess || report.refused || mayGrow || path === STANDARD_INPUT);
  const isOfItsDay =
    before.rows > 0 &&
    dateInPath(path) === zone.format(before.from).slice(0, 10) &&
    (cursor.rows === 0 || cursor.from < before.through);
  if (isRewritten && (cursor.from === before.from || isOfItsDay)) report.replaces = before;
  const startOf = (time: number) => {
    const place = calendar.locate(time);
    return place?.session.starts[place.period];
  };
  const grown = new Set(isAppended ? Array.from(comparison.appended, startOf) : []);
  const oldest = through > horizon && !before.isGuess ? horizon : -Infinity;
  /** Rows outside a session were counted when they were first seen. */
  const hasChanged = (time: number, isFurtherDown: boolean) => {
    const start = startOf(time);
    if (isAppended) return isFurtherDown || (start !== undefined && start >= oldest && grown.has(start));
    return before.isGuess || time < before.from || (start !== undefined && time >= oldest);
  };
  if (!isSame) {
    let seen = 0;
    await readFile(
      path,
      bytes,
      feed,
      (rows) => {
        const { time, count } = rows;
        give(
          pick(rows, width, (row) => time[row] < before.through && hasChanged(time[row], seen + row >= before.rows)),
        );
        seen += count;
      },
      maxBytes,
    );
    if (!isAppended && cursor.from === before.from && cursor.from < oldest)
      report.warnings.push(
        `A file was rewritten. Its rows before ${zone.format(oldest).slice(0, 10)} were not checked again.`,
      );
  }
  const rejections = report.rejections.filter(
    (one) => !isCovered(one) || (!isSame && (one.time === undefined || hasChanged(one.time, false))),
  );
  const rows = emitted + rejections.length;
  return {
    cursor,
    report:
      rows > 0 || report.rows === 0 || report.refused || report.replaces ? { ...report, rows, rejections } : undefined,
  };
}
