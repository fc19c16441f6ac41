import { type FileMetaData, parquetMetadata, parquetScan, parquetSchema, type SchemaElement } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { messageOf } from '../feed/errors.js';
import { DAY } from '../feed/time.js';
import { MAX_COLUMNS, sizeText } from './limits.js';
import { memo } from './memo.js';
import { excerpt, Refusal } from './refusal.js';
import { type Cell, cellOf, indexedTable, type Table } from './table.js';

const BYTES_PER_VALUE = 8;
const PER_MILLISECOND = { MILLIS: 1, MICROS: 1e3, NANOS: 1e6 };

const isoText = (time: number): string => new Date(time).toJSON() ?? 'an invalid time';
const dateText = memo((day: number) => isoText(day * DAY).slice(0, 10));
const clockText = memo((time: number) => isoText(time).slice(11, 19));

const parsers = {
  timestampFromMilliseconds: (time: bigint) => Number(time),
  timestampFromMicroseconds: (time: bigint) => Number(time / 1000n),
  timestampFromNanoseconds: (time: bigint) => Number(time / 1_000_000n),
  dateFromDays: dateText,
};

/** An instant becomes epoch milliseconds, and a wall-clock time becomes text with no offset, as in a CSV file. */
function converterOf({ logical_type: type }: SchemaElement): (value: unknown) => Cell {
  if (type?.type === 'TIME') {
    return (value) => (value === null ? '' : clockText(Number(value) / PER_MILLISECOND[type.unit]));
  }
  if (type?.type !== 'TIMESTAMP' || type.isAdjustedToUTC) return cellOf;
  return (value) => (typeof value === 'number' ? `${dateText(Math.floor(value / DAY))} ${clockText(value % DAY)}` : '');
}

function checkSize({ row_groups: groups, schema }: FileMetaData, maxBytes: number): void {
  if (schema.length > MAX_COLUMNS) throw new Refusal(`it has over ${MAX_COLUMNS} columns`);
  let total = 0;
  for (const { num_rows: rows, total_byte_size: size, columns } of groups) {
    total += Math.max(Number(size), Number(rows) * columns.length * BYTES_PER_VALUE);
  }
  if (total > maxBytes) {
    throw new Refusal(`it is over the limit of ${sizeText(maxBytes)} when unpacked; split it into smaller files`);
  }
}

/** One table for each row group. Rows are numbered from 1, in place of lines. */
export async function* parquetTables(bytes: Buffer, maxBytes: number): AsyncGenerator<Table> {
  try {
    const file = new Uint8Array(bytes).buffer;
    const metadata = parquetMetadata(file);
    checkSize(metadata, maxBytes);
    const elements = parquetSchema(metadata).children.flatMap((node) => (node.children.length ? [] : [node.element]));
    const columns = elements.map(({ name }) => name);
    const converters = elements.map(converterOf);
    const scan = await parquetScan({ file, metadata, columns, compressors, parsers });
    for (const { rowStart, rowEnd } of scan.ranges) {
      const data: ArrayLike<unknown>[] = [];
      for (const column of columns) data.push(await scan.readColumn({ column, rowStart, rowEnd }));
      if (data.some(({ length }) => length !== rowEnd - rowStart)) throw new Error('a column is short');
      const cellsAt = (at: number) => converters.map((convert, column) => convert(data[column][at]));
      yield { ...indexedTable(rowEnd - rowStart, cellsAt, (at) => rowStart + at + 1), columns };
    }
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(`it is a Parquet file that is truncated or damaged (${excerpt(messageOf(error))})`);
  }
}
