import type { EntityTable } from '../feed/feed.js';
import { tableOf } from './simple.js';

export function readEntityTable(_path: string, bytes: Uint8Array): EntityTable {
  const [header, ...rows] = tableOf(bytes);
  return rows.map(([id, name = id, ...rest]) => ({
    id,
    name,
    attributes: Object.fromEntries(rest.map((value, index) => [header[index + 2], value])),
  }));
}
