import { isDateText } from './dates.js';
import { isEntityName, normalise } from './names.js';

export type JsonObject = Record<string, unknown>;

/** The records of a JSON document. */
export interface Found {
  readonly records: unknown[];
  /** How many brackets enclose each record, where the document writes them out one by one. */
  readonly depth?: number;
}

const MAX_DEPTH = 4;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const isNested = (value: unknown): boolean => typeof value === 'object' && value !== null;
const isScalarList = (value: unknown): value is unknown[] => Array.isArray(value) && !value.some(isNested);
const isIndex = (key: string): boolean => /^\d+$/.test(key) || isDateText(key);
const isIndexed = (value: unknown): value is JsonObject => isObject(value) && isIndex(Object.keys(value)[0] ?? '');

/** A key is a record's time, unless it is only its number. */
const timeIn = (key: unknown): JsonObject => (/^\d{1,7}$|^undefined$/.test(String(key)) ? {} : { index: key });

const withDefaults = (defaults: JsonObject, records: unknown[]): unknown[] =>
  records.map((record) => (isObject(record) ? { ...defaults, ...record } : record));

/** `{ columns, index, data }`, as pandas splits a frame. */
function fromSplit({ columns, index, data }: JsonObject): unknown[] | undefined {
  if (!isScalarList(columns) || !Array.isArray(data) || !data.every(Array.isArray)) return undefined;
  return data.map((row, at) => ({
    ...timeIn(Array.isArray(index) ? index[at] : undefined),
    ...Object.fromEntries(columns.map((name, column) => [name, row[column]])),
  }));
}

/** One list for each column, or one map from the index for each. */
function fromColumns(document: JsonObject): unknown[] | undefined {
  const entries = Object.entries(document);
  const lists = entries.filter((entry): entry is [string, unknown[]] => isScalarList(entry[1]));
  const maps = entries.filter(
    (entry): entry is [string, JsonObject] => isIndexed(entry[1]) && !Object.values(entry[1]).some(isNested),
  );
  if (lists.length > 1 && lists.every(([, list]) => list.length === lists[0][1].length && list.length > 0)) {
    return lists[0][1].map((_, at) => Object.fromEntries(lists.map(([name, list]) => [name, list[at]])));
  }
  if (maps.length === 0 || maps.length < entries.length) return undefined;
  const records = new Map<string, [string, unknown][]>();
  for (const [name, map] of maps) {
    for (const [key, value] of Object.entries(map)) {
      if (!records.has(key)) records.set(key, []);
      records.get(key)?.push([name, value]);
    }
  }
  return [...records].map(([key, cells]) => ({ ...timeIn(key), ...Object.fromEntries(cells) }));
}

/** The entity that an envelope names beside its records, or in its metadata. */
function entityIn(envelope: JsonObject): JsonObject {
  const entries = [envelope, ...Object.values(envelope).filter(isObject)].flatMap((part) => Object.entries(part));
  const named = entries.find(([key, value]) => typeof value === 'string' && isEntityName(normalise(key)));
  return named ? { [named[0]]: named[1] } : {};
}

const ENVELOPE_KEY = /^(data|results?|bars|candles|values|records|rows|items|timeseries.*)$/;

function fromEnvelope(envelope: JsonObject, depth: number): Found | undefined {
  const parts = Object.entries(envelope).flatMap(([key, value]) => {
    const found = search(value, depth + 1);
    return found ? [{ key, found }] : [];
  });
  const main = parts.find(({ key }) => ENVELOPE_KEY.test(normalise(key)) && key !== key.toUpperCase());
  const filled = parts.filter(({ found }) => found.records.length > 0);
  // Several lists side by side, or one under a ticker, belong to the entities that their keys name.
  if (!main && (filled.length > 1 || filled.some(({ key }) => key === key.toUpperCase()))) {
    const records = filled.flatMap(({ key, found }) => withDefaults({ entity: key }, found.records));
    return { records, depth: filled[0].found.depth };
  }
  const only = main ?? filled[0];
  return only && { ...only.found, records: withDefaults(entityIn(envelope), only.found.records) };
}

function search(value: unknown, depth: number): Found | undefined {
  if (Array.isArray(value)) {
    return value.length === 0 || value.some(isNested) ? { records: value, depth: depth + 1 } : undefined;
  }
  if (!isObject(value) || depth > MAX_DEPTH) return undefined;
  if (isIndexed(value) && Object.values(value).every(isObject) && !search(Object.values(value)[0], depth + 1)) {
    const records = Object.entries(value).map(([key, record]) => ({ ...timeIn(key), ...(record as JsonObject) }));
    return { records, depth: Object.keys(value).every(isDateText) ? depth + 1 : undefined };
  }
  const records = fromSplit(value) ?? fromColumns(value);
  return records ? { records: withDefaults(entityIn(value), records) } : fromEnvelope(value, depth);
}

/** Finds the records in the shapes that APIs and data frames write. Any other document is one record. */
export const recordsIn = (document: unknown): Found => search(document, 0) ?? { records: [document], depth: 0 };
