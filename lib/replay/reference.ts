import { readFileSync } from 'node:fs';
import { UserError } from '../feed/errors.js';
import type { Feed } from '../feed/feed.js';
import { pushTo } from '../feed/lists.js';
import type { ReferenceRow } from '../feed/rows.js';
import { listFiles } from '../read/list-files.js';
import { readReference } from '../read/reference.js';

/** The reference's rows, by day, from a file or a folder. */
export async function loadReference(path: string, feed: Feed): Promise<Map<number, ReferenceRow[]>> {
  const byDay = new Map<number, ReferenceRow[]>();
  for (const file of listFiles([path])) {
    for (const row of await readReference(file.path, readFileSync(file.path), feed)) {
      pushTo(byDay, row.day, row);
    }
  }
  if (byDay.size === 0) throw new UserError(`${path} holds no daily values to compare with.`);
  return byDay;
}
