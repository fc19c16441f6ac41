import { messageOf } from '../feed/errors.js';
import { isObject, type JsonObject, recordsIn } from './json-shapes.js';
import { JSON_DOCUMENT_SHARE, MAX_KEYS, MAX_LINE_BYTES, sizeText } from './limits.js';
import { normalise } from './names.js';
import { excerpt, Refusal } from './refusal.js';
import { type Cell, cellOf, HEAD_ROWS, type Row, type Table } from './table.js';
import { blocksOf, linesOf } from './text.js';

const LINES_BLOCK_BYTES = 2 ** 18;

/** Gives each key a column when it first turns up, and lays records out as rows. */
class Columns {
  readonly names: string[] = [];
  private readonly byKey = new Map<string, number>();
  private readonly byName = new Map<string, number>();

  /** A nested key is known by its own name, unless the record has that name already. */
  cellsOf(record: JsonObject): Cell[] {
    const cells: Cell[] = [];
    let nested: JsonObject[] | undefined;
    for (const key in record) {
      const value = record[key];
      if (isObject(value)) {
        nested ??= [];
        nested.push(value);
      } else cells[this.columnOf(key, record)] = cellOf(value);
    }
    for (const part of nested ?? []) for (const key in part) cells[this.columnOf(key, part)] ??= cellOf(part[key]);
    return cells;
  }

  private columnOf(key: string, record: JsonObject): number {
    let column = this.byKey.get(key);
    if (column !== undefined) return column;
    if (this.byKey.size >= MAX_KEYS) throw new Refusal(`its records have over ${MAX_KEYS} different keys`);
    const name = this.nameOf(key, record);
    column = this.byName.get(normalise(name)) ?? this.names.push(name) - 1;
    // Keys that differ in case alone are one column across records, but two within a record.
    if (this.names[column] !== name && Object.hasOwn(record, this.names[column])) column = this.names.push(name) - 1;
    this.byName.set(normalise(name), column);
    this.byKey.set(key, column);
    return column;
  }

  /** Polygon and Alpaca name the stock with a capital, beside `t` for the time. */
  private nameOf(key: string, record: JsonObject): string {
    return (key === 'T' || key === 'S') && 't' in record && /^[A-Z][A-Z.]*$/.test(String(record[key])) ? 'symbol' : key;
  }
}

interface Entry extends Row {
  readonly fault?: string;
}

function entryOf(record: unknown, line: number, columns: Columns): Entry {
  if (isObject(record)) return { cells: columns.cellsOf(record), line };
  if (Array.isArray(record) && columns.names.length === 0) return { cells: record.map(cellOf), line };
  return { cells: [cellOf(record)], line, fault: 'it is not a JSON object' };
}

function tableOf(entries: Entry[], { names }: Columns): Table {
  const keyed = names.length > 0;
  const columns = [...names];
  const filled = (cells: readonly Cell[]) => (keyed ? columns.map((_, at) => cells[at] ?? '') : cells);
  const head = entries.filter(({ fault }) => !fault).slice(0, HEAD_ROWS);
  return {
    ...(keyed && { columns, keyed }),
    head: head.map(({ cells, line }) => ({ cells: filled(cells), line })),
    each(visit) {
      for (const { cells, line, fault } of entries) visit(fault ? cells : filled(cells), line, fault);
    },
  };
}

/** Python writes a missing number as a bare NaN. */
const parseJson = (text: string): unknown =>
  JSON.parse(text.includes('NaN') ? text.replace(/([:,[]\s*)NaN(?=\s*[,}\]])/g, '$1null') : text);

function parsed(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

function* lineTables(bytes: Buffer): Generator<Table> {
  const columns = new Columns();
  let line = 0;
  for (const block of blocksOf(bytes, LINES_BLOCK_BYTES)) {
    const entries: Entry[] = [];
    for (const text of linesOf(block)) {
      line++;
      if (text.trim() === '') continue;
      const record = parsed(text);
      entries.push(
        record === undefined ? { cells: [text], line, fault: 'it is not valid JSON' } : entryOf(record, line, columns),
      );
    }
    if (entries.length > 0) yield tableOf(entries, columns);
  }
}

/** The lines on which brackets open at one depth of a valid document. */
function openingLines(text: string, depth: number): number[] {
  const lines: number[] = [];
  let [line, level, inString] = [1, 0, false];
  for (const [token] of text.matchAll(/\\.|["[\]{}]|\r\n?|\n/g)) {
    if (token === '"') inString = !inString;
    else if (inString) continue;
    else if (token === '}' || token === ']') level--;
    else if (token !== '{' && token !== '[') line++;
    else if (level++ === depth) lines.push(line);
  }
  return lines;
}

function* documentTables(bytes: Buffer, maxBytes: number): Generator<Table> {
  const limit = maxBytes * JSON_DOCUMENT_SHARE;
  if (bytes.length > limit) {
    throw new Refusal(`it is over the limit of ${sizeText(limit)} for one JSON document; write it as JSON Lines`);
  }
  const text = bytes.toString();
  let document: unknown;
  try {
    document = parseJson(text);
  } catch (error) {
    throw new Refusal(`it is truncated or not valid JSON (${excerpt(messageOf(error))})`);
  }
  const { records, depth } = recordsIn(document);
  const lines = depth !== undefined && /[\r\n]/.test(text.trimEnd()) ? openingLines(text, depth) : [];
  // Records that share a line, or are spread over columns, are numbered instead.
  const ownLines = lines.length === records.length && lines.every((line, at) => line !== lines[at - 1]);
  const columns = new Columns();
  const entries = records.map((record, at) => entryOf(record, ownLines ? lines[at] : at + 1, columns));
  if (entries.length > 0) yield tableOf(entries, columns);
}

export const isJson = (path: string, bytes: Buffer): boolean =>
  /\.(json|jsonl|ndjson)(\.gz)?$/i.test(path) || /^\s*(\{\s*"|\[\s*[[\]{])/.test(bytes.toString('latin1', 0, 256));

/** Whether there are several lines, and the first is a value or the others are. Extensions are no guide to this. */
function isJsonLines(bytes: Buffer): boolean {
  const top = bytes.toString('utf8', 0, Math.min(MAX_LINE_BYTES, bytes.indexOf('\n') + 2 ** 13));
  const [first, ...rest] = top.trim().split(/[\r\n]+/, 10);
  if (rest.length === 0) return false;
  const isRecord = (line: string) => line[0] === '{' && parsed(line) !== undefined;
  return parsed(first) !== undefined || (!/^\[|[[{:]\s*$/.test(first) && rest.some(isRecord));
}

export const jsonTables = (bytes: Buffer, maxBytes: number): Iterable<Table> =>
  isJsonLines(bytes) ? lineTables(bytes) : documentTables(bytes, maxBytes);
