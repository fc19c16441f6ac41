import type { Feed } from '../feed/feed.js';
import type { ReferenceRow } from '../feed/rows.js';
import { dayOf } from '../feed/time.js';
import { stemOf, tableOf } from './simple.js';

export async function readReference(path: string, bytes: Uint8Array, feed: Feed): Promise<ReferenceRow[]> {
  const [header, ...rows] = tableOf(bytes);
  const names = header.map((name) => name.toLowerCase());
  const fields = feed.fields.filter(({ name }) => names.includes(name));
  return rows.map((cells, index) => ({
    symbol: stemOf(path),
    day: dayOf(cells[names.indexOf('date')]),
    values: Object.fromEntries(fields.map(({ name }) => [name, Number(cells[names.indexOf(name)])])),
    file: path,
    line: index + 2,
  }));
}
