import { parseColumns } from '../feed/columns.js';
import { UserError } from '../feed/errors.js';
import { Feed } from '../feed/feed.js';
import type { ReferenceRow } from '../feed/rows.js';
import { dateOf } from '../feed/time.js';
import { memoByObject } from './memo.js';
import { readFile } from './read-file.js';

/** A reference is a daily feed of the same numeric fields. It has another source, so `input` mostly does not apply. */
const dailyFeedOf = memoByObject(({ settings, fields }: Feed) => {
  const numeric = fields.filter(({ type }) => type !== 'category');
  return new Feed({
    ...settings,
    period: '1d',
    fields: Object.fromEntries(
      numeric.map(({ name, type, behaves }) => [name, { type, behaves, required: name in settings.reference.fields }]),
    ),
    input: { stamp: 'start', ...settings.input.reference },
  });
});

/** Reads a file of daily values from an independent source. A file that is not data gives no rows. */
export async function readReference(
  path: string,
  bytes: Uint8Array,
  feed: Feed,
  maxBytes?: number,
): Promise<ReferenceRow[]> {
  const daily = dailyFeedOf(feed);
  const refuse = (why: string) =>
    new UserError(`Cannot use the reference ${path}: ${why.replaceAll('`input.', '`input.reference.')}.`);
  const found: ReferenceRow[] = [];
  const times = new Map<string, number>();
  const { refused, rejections } = await readFile(
    path,
    bytes,
    daily,
    (rows) => {
      const { absent } = parseColumns(rows.columns ?? '\n');
      if (absent.length > 0) throw refuse(`it has no column for ${absent.join(', ')}`);
      for (let at = 0; at < rows.count; at++) {
        const symbol = rows.entities[rows.entity[at]];
        const day = daily.zone.dayOf(rows.time[at]);
        const key = `${day} ${symbol}`;
        if ((times.get(key) ?? rows.time[at]) !== rows.time[at]) {
          throw refuse(`it has several times on ${dateOf(day)}, but a reference has one row a day`);
        }
        times.set(key, rows.time[at]);
        const values = daily.fields
          .map(({ name, index }) => [name, rows.values[at * daily.width + index]] as const)
          .filter(([, value]) => !Number.isNaN(value));
        if (values.length > 0) {
          found.push({ symbol, day, values: Object.fromEntries(values), file: path, line: rows.line[at] });
        }
      }
    },
    maxBytes,
  );
  if (refused) throw refuse(refused);
  const [rejection] = rejections;
  if (rejection) throw refuse(`on line ${rejection.line}, ${rejection.reason} ("${rejection.observed}")`);
  return found;
}
