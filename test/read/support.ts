import { Feed } from '../../lib/feed/feed.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { readFile } from '../../lib/read/read-file.js';

export const feedOf = (settings = {}, table = []) => new Feed(resolveSettings(settings), table);

/** A feed of one number, which never closes. */
export const counts = (settings = {}) => ({ period: '15m', fields: { count: {} }, ...settings });

export const HEADER = 'time,open,high,low,close,volume';
export const BAR = [10.5, 11.25, 9.75, 10.125, 1500];

export const lines = (...rows) => `${rows.join('\n')}\n`;

/** Reads a file into plain records, beside its report. */
export async function read(content, { path = 'AAA.csv', settings = {}, feed = feedOf(settings), maxBytes } = {}) {
  const records = [];
  const batches = [];
  const categories = new Set();
  const emit = (rows) => {
    batches.push(rows.count);
    for (const category of rows.categories) categories.add(category);
    for (let at = 0; at < rows.count; at++) {
      records.push({
        entity: rows.entities[rows.entity[at]],
        instant: rows.time[at],
        time: feed.zone.format(rows.time[at]),
        line: rows.line[at],
        values: [...rows.values.subarray(at * feed.width, (at + 1) * feed.width)],
      });
    }
  };
  const report = await readFile(path, Buffer.from(content), feed, emit, maxBytes);
  return { ...report, records, batches, categories: [...categories] };
}

/** What two forms of one file must agree on. */
export const contentOf = ({ records, rejections, refused, skipped }) => ({
  records: records.map(({ entity, time, values }) => [entity, time, ...values]),
  rejections,
  refused,
  skipped,
});
