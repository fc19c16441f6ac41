import { columnList } from '../feed/columns.js';
import type { Feed } from '../feed/feed.js';
import { DAY } from '../feed/time.js';
import { dateInPath, entityByPattern, entityInPath, folderOf, stemOf } from './entity-path.js';
import type { Heading } from './find-header.js';
import { type Header, looksLikeData } from './header.js';
import { memoByObject } from './memo.js';
import { entityNames, isBarFeed, PRICES } from './names.js';
import { baseName } from './non-data.js';
import { excerpt, NotData, Refusal } from './refusal.js';
import { most, type Table, textOf } from './table.js';
import { type TimeColumns, timeColumns } from './time-columns.js';

/** Everything needed to turn a table's rows into records. */
export interface FileLayout extends Heading, TimeColumns {
  /** The same for files of one kind. */
  readonly name: string;
  /** Its `columnList`. */
  readonly columns: string;
  readonly pathDate?: string;
  /** The zone of times that have no offset. */
  readonly timezone: string;
  /** The entity of every row, where no column names it. */
  readonly entity?: string;
  readonly numberColumns: readonly number[];
  /** What prices are divided by. */
  readonly priceScale: number;
  readonly assumptions: readonly string[];
}

const entityNamesOf = memoByObject(entityNames);

function entityOfFile(path: string, feed: Feed): string {
  const { entity } = feed.settings.input;
  if (entity === undefined) return entityInPath(path, entityNamesOf(feed), isBarFeed(feed));
  if (entity === 'file') return stemOf(baseName(path));
  if (entity !== 'folder' && 'name' in entity) return entity.name;
  if (entity !== 'folder' && 'column' in entity) {
    throw new Refusal(`it has no column "${entity.column}", which \`input.entity\` names`);
  }
  const found = entity === 'folder' ? folderOf(path) : entityByPattern(path, entity.pattern);
  if (found) return found;
  throw new Refusal(`its path does not name the ${feed.settings.words.entity} in the way that \`input.entity\` says`);
}

/** Says what a table lacks. One that has neither times nor any of the fields is some other table. */
function lacking({ header, sample, supplied }: Heading, table: Table, path: string, what: string): Refusal {
  const unrelated = header.score === 0 && !sample.some(({ cells }) => looksLikeData(cells));
  if (unrelated && /\.(txt|log)$|^[^.]*$/i.test(baseName(path))) return new NotData('it is text with no times in it');
  if (unrelated && !supplied && header.names.length > 1 && sample.length > (table.keyed ? 1 : 0)) {
    const regular = most(sample, ({ cells }) => cells.length >= header.names.length);
    if (regular) return new NotData("it is a table with no times and none of the feed's fields");
  }
  const [first] = table.head;
  if (supplied !== 'no header') return new Refusal(`${what}. Its columns are: ${excerpt(header.written.join(', '))}`);
  return new Refusal(
    `it has no header and is in no known layout; name its columns in \`input.columns\`` +
      (first ? `. It starts: ${excerpt(first.cells.join(table.delimiter))}` : ''),
  );
}

function vendorScale({ vendor, header, sample }: Heading, path: string): number | undefined {
  const scale = vendor?.priceScale;
  // Lean scales the prices of shares, but not those of currencies.
  if (!scale || /(^|[\\/])(crypto|forex|cfd|future)[\\/]/.test(path)) return undefined;
  const columns = PRICES.map((name) => header.names.indexOf(name));
  const prices = sample.flatMap(({ cells }) => columns.map((at) => textOf(cells[at])));
  return most(prices, (text) => /^\d+$/.test(text) && Number(text) >= scale / 1000) ? scale : undefined;
}

/** A feed's files mostly share a header, and so one text. */
const columnsOf = memoByObject(({ written, fields }: Header) => {
  const lists: string[] = [];
  return (isLoneRecord: boolean, feed: Feed): string => {
    if (lists[+isLoneRecord]) return lists[+isLoneRecord];
    const lacked = feed.fields.filter(({ index }) => fields[index] < 0);
    // A lone JSON record that leaves out a key has an empty cell, and no other columns.
    const implied = isLoneRecord ? lacked.map(({ name, column }) => String(column ?? name)) : [];
    const absent = isLoneRecord ? [] : lacked.flatMap(({ name, required }) => (required ? name : []));
    const byPosition = feed.fields.every(({ column }) => typeof column === 'number');
    lists[+isLoneRecord] = columnList(
      [...written.map((name, i) => (byPosition ? `column ${i + 1}` : name)), ...implied],
      absent,
    );
    return lists[+isLoneRecord];
  };
});

/** Works out a table's layout, or refuses it with what is missing. */
export function fileLayoutOf(heading: Heading, table: Table, path: string, feed: Feed): FileLayout {
  const { header, sample, vendor } = heading;
  const { input, words } = feed.settings;
  const time = timeColumns(header, sample);
  const pathDate = time?.dateAt === -1 || vendor?.millisecondClock ? dateInPath(path) : undefined;
  if (!time || (time.dateAt < 0 && !pathDate)) {
    const what = time ? 'it has times of day but no date' : 'its time column is not clear';
    throw lacking(heading, table, path, `${what}; name the column, or the two, in \`input.time\``);
  }
  const missing = feed.fields.filter(({ required, index }) => required && header.fields[index] < 0);
  // A file that has most of its fields is read, and the engine tells of the others.
  if (missing.length * 2 > feed.width) {
    const [{ name }] = missing;
    const preset = feed.settings.preset === 'minute-bars' ? ', beside `preset: minute-bars`' : '';
    const remedy = `set \`fields.${name}.column\`, or \`fields.${name}.required: false\`${preset}`;
    const hint = missing.length === feed.width ? 'for another kind of feed, run `feedwatch init`' : remedy;
    throw lacking(heading, table, path, `it has no column for ${missing.map(({ name }) => name).join(', ')}; ${hint}`);
  }
  if (header.doubled) {
    throw new Refusal(`it has two columns "${excerpt(header.doubled)}"; give the field's \`column\` as a position`);
  }

  const assumptions: string[] = [];
  if (heading.supplied && heading.headerLine > 0) assumptions.push('Text above the first row of a file is a title.');
  if (vendor?.remark) assumptions.push(`${vendor.name}: ${vendor.remark}.`);
  const namesUtc = /\b(utc|gmt)\b/i.test((header.written[Math.max(time.dateAt, time.clockAt)] ?? '').replace('_', ' '));
  const ownZone = input.timezone || feed.period === DAY ? undefined : namesUtc ? 'UTC' : vendor?.timezone;
  if (ownZone) assumptions.push(`${vendor?.name ?? 'By the header'}: times are in ${ownZone} (\`input.timezone\`).`);
  const ownScale = input.priceScale ? undefined : vendorScale(heading, path);
  if (ownScale) {
    const factor = ownScale.toLocaleString('en-US');
    assumptions.push(`${vendor?.name}: prices are divided by ${factor} (\`input.priceScale\`).`);
  }
  const entity = header.entity < 0 ? entityOfFile(path, feed) : undefined;
  if (entity !== undefined && !input.entity && !vendor?.millisecondClock && entity !== stemOf(baseName(path))) {
    assumptions.push(`No column names the ${words.entity}, so it is taken from the file's path (\`input.entity\`).`);
  }

  const byPosition = feed.fields.every(({ column }) => typeof column === 'number');
  const names = table.keyed ? header.names.toSorted() : header.names;
  return {
    header,
    sample,
    vendor,
    headerLine: heading.headerLine,
    dateAt: vendor?.millisecondClock ? -1 : time.dateAt,
    clockAt: vendor?.millisecondClock ? 0 : time.clockAt,
    name: byPosition ? 'columns by position' : (heading.supplied ?? names.join()),
    columns: columnsOf(header)(Boolean(table.keyed && sample.length === 1), feed),
    pathDate,
    timezone: input.timezone ?? ownZone ?? feed.zone.name,
    entity,
    numberColumns: header.fields.filter((at, index) => at >= 0 && feed.fields[index].type !== 'category'),
    priceScale: input.priceScale ?? ownScale ?? 1,
    assumptions,
  };
}
