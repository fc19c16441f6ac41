import type { Feed } from '../feed/feed.js';
import { memo, memoByObject } from './memo.js';
import {
  bareName,
  CLOCK_NAMES,
  DATE_NAMES,
  entityNames,
  FIELD_ALIASES,
  INDEX_NAMES,
  normalise,
  STAMP_NAMES,
} from './names.js';
import { looseNumber } from './numbers.js';
import { type Cell, filledWidth, textOf } from './table.js';
import { isTime } from './time-shapes.js';
import { type Vendor, vendorOfHeader } from './vendors.js';

/** What a row of names means to a feed. Columns count from 0, and -1 is none. */
export interface Header {
  readonly written: readonly string[];
  readonly names: readonly string[];
  /** For each of the feed's fields. */
  readonly fields: readonly number[];
  /** A field's name that several columns have. */
  readonly doubled?: string;
  /** Where the settings name the time columns. */
  readonly time?: readonly number[];
  /** The columns with usual names for a whole time, a date, a time of day and an index, best first. */
  readonly stamps: readonly number[];
  readonly dates: readonly number[];
  readonly clocks: readonly number[];
  readonly indexes: readonly number[];
  readonly entity: number;
  /** How many of the columns that the feed needs were found by name. */
  readonly score: number;
  readonly vendor?: Vendor;
}

function interpret(written: string[], feed: Feed): Header {
  const names = written.map(normalise);
  const bare = written.map(bareName);
  const { input } = feed.settings;
  const named = (name: string) => (names.includes(name) ? names.indexOf(name) : bare.indexOf(name));
  const given = (column: string | number) => {
    if (typeof column === 'number') return column <= written.length ? column - 1 : -1;
    return written.includes(column) ? written.indexOf(column) : named(normalise(column));
  };

  const own = feed.fields.map(({ name, column }) => given(column ?? name));
  const among = (candidates: readonly string[], taken: readonly number[]) =>
    candidates.map(named).filter((at) => at >= 0 && !taken.includes(at));
  const fields = feed.fields.map(({ name, column, index }) => {
    if (own[index] >= 0 || column !== undefined) return own[index];
    const [alias] = among(FIELD_ALIASES.get(name) ?? [], own);
    return alias ?? (name === 'volume' ? written.findIndex((text) => /^volume[ _][A-Z]{3,5}$/i.test(text)) : -1);
  });
  const byName = fields.filter((at, index) => at >= 0 && typeof feed.fields[index].column !== 'number');
  const doubled = byName.find((at) => written.lastIndexOf(written[at]) !== at);

  const time = input.time === undefined ? undefined : [input.time].flat();
  const [stamps, dates, clocks, indexes] = [STAMP_NAMES, DATE_NAMES, CLOCK_NAMES, INDEX_NAMES].map((candidates) =>
    among(candidates, fields),
  );
  const hasTime = time
    ? time.some((column) => typeof column === 'string' && given(column) >= 0)
    : stamps.length + dates.length + clocks.length > 0;
  const entityColumn = typeof input.entity === 'object' && 'column' in input.entity ? input.entity.column : undefined;
  const [usualEntity = -1] = input.entity ? [] : among(entityNames(feed), fields);
  return {
    written,
    names,
    fields,
    doubled: doubled === undefined ? undefined : written[doubled],
    time: time?.map(given),
    stamps,
    dates,
    clocks,
    indexes,
    entity: entityColumn === undefined ? usualEntity : given(entityColumn),
    score: byName.length + Number(hasTime),
    vendor: vendorOfHeader(names.join()),
  };
}

const SEPARATOR = '\u001f';

const interpreterFor = memoByObject((feed: Feed) => memo((key: string) => interpret(key.split(SEPARATOR), feed), 500));

/** Reads a row as a header. A feed's files mostly share one, so it is worked out once. */
export const headerOf = (cells: readonly Cell[], feed: Feed): Header =>
  interpreterFor(feed)(
    cells
      .slice(0, filledWidth(cells))
      .map((cell) => textOf(cell).replaceAll(SEPARATOR, ''))
      .join(SEPARATOR),
  );

/** Whether a row has a time and a number, as no title or header does. */
export function looksLikeData(cells: readonly Cell[]): boolean {
  const texts = cells.map(textOf);
  const timeAt = texts.findIndex((text) => isTime(text) || /^\d{8}$/.test(text));
  return timeAt >= 0 && texts.some((text, at) => at !== timeAt && !Number.isNaN(looseNumber(text)));
}
