import type { InputSettings } from '../feed/settings/input.js';
import { csvTable } from './csv.js';
import { isJson, jsonTables } from './json.js';
import { MAX_COLUMNS } from './limits.js';
import { baseName } from './non-data.js';
import { NotData, Refusal } from './refusal.js';
import type { Table } from './table.js';
import { utf8Of } from './text.js';
import { type Member, Truncated } from './unpack.js';
import { unstacked } from './wide.js';

/** A file's tables, in order. The content decides the format, since names often mislead. */
export async function* tablesOf(member: Member, input: InputSettings, maxBytes: number): AsyncGenerator<Table> {
  const { path, truncated } = member;
  if (member.bytes.toString('latin1', 0, 4) === 'PAR1') {
    yield* (await import('./parquet.js')).parquetTables(member.bytes, maxBytes);
    return;
  }
  const bytes = utf8Of(member.bytes, input.encoding);
  const isEmpty = bytes.length < 256 && bytes.toString().trim() === '';
  if (!isEmpty && isJson(path, bytes)) yield* jsonTables(bytes, maxBytes);
  else {
    const table = csvTable(bytes, input.delimiter);
    if (table.head.some(({ cells }) => cells.length > MAX_COLUMNS)) {
      throw new Refusal(`it has over ${MAX_COLUMNS} columns`);
    }
    if (table.head.length > 0) yield unstacked(table);
    else if (!truncated) {
      throw baseName(path).includes('.') ? new Refusal('it is empty') : new NotData('it is an empty marker file');
    }
  }
  if (truncated) throw new Truncated();
}
