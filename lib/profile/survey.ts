import { Feed } from '../feed/feed.js';
import type { InputSettings } from '../feed/settings/input.js';
import { resolveSettings } from '../feed/settings/resolve.js';
import { findHeader } from '../read/find-header.js';
import { MAX_FILE_BYTES } from '../read/limits.js';
import { PRICES } from '../read/names.js';
import { Refusal } from '../read/refusal.js';
import { filledWidth, most, type Table, textOf } from '../read/table.js';
import { tablesOf } from '../read/tables.js';
import { timeColumns } from '../read/time-columns.js';
import { isEpoch } from '../read/time-shapes.js';
import { membersOf } from '../read/unpack.js';

/** The cells of one file, before anything is known of its fields. Columns count from 0. */
export interface Survey {
  readonly path: string;
  readonly isBars: boolean;
  /** Absent where the file has no header. */
  readonly names?: readonly string[];
  readonly width: number;
  readonly timeAt: readonly number[];
  /** The column with a usual name for an entity, or -1. */
  readonly entityAt: number;
  readonly rows: readonly string[][];
}

function surveyTable(table: Table, path: string, input: InputSettings, maxRows: number): Survey | undefined {
  const bars = new Feed(resolveSettings({ input }));
  const asBars = findHeader(table, path, bars);
  const has = (name: string) => asBars.header.fields[bars.field(name).index] >= 0;
  const isBars = PRICES.every(has);
  const unknown = new Feed(resolveSettings({ input, fields: { notAnyColumn: {} } }));
  const { header, headerLine, sample, supplied } = isBars ? asBars : findHeader(table, path, unknown);

  const time = timeColumns(header, sample);
  const epochAt = header.names.findIndex((_, at) => most(sample, ({ cells }) => isEpoch(textOf(cells[at]))));
  const timeAt = (time ? [time.dateAt, time.clockAt] : [epochAt]).filter((at) => at >= 0);
  const width = header.names.length;
  const rows: string[][] = [];
  table.each((cells, line, fault) => {
    if (rows.length >= maxRows || line <= headerLine || fault || cells.length < width) return;
    if (filledWidth(cells) > 0 && filledWidth(cells) <= width) rows.push(cells.map(textOf));
  });
  if (timeAt.length === 0 || rows.length === 0) return undefined;
  const names = supplied === 'no header' ? undefined : header.written;
  return { path, isBars, names, width, timeAt, entityAt: header.entity, rows };
}

/** Looks into a file. One with no times gives nothing, and one that cannot be opened gives the reason. */
export async function survey(
  path: string,
  bytes: Uint8Array,
  input: InputSettings,
  maxRows: number,
): Promise<Survey | Refusal | undefined> {
  try {
    const [member] = await membersOf(path, bytes, MAX_FILE_BYTES);
    const tables = tablesOf(member, input, MAX_FILE_BYTES);
    const first = await tables.next();
    return first.done ? undefined : surveyTable(first.value, member.path, input, maxRows);
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}
