import type { Feed } from '../feed/feed.js';
import { pushTo } from '../feed/lists.js';
import type { ReferenceRow } from '../feed/rows.js';
import { bytesOf, type ListedFile } from '../read/list-files.js';
import { readReference } from '../read/reference.js';

/** The reference's rows, by day. */
export async function loadReference(files: readonly ListedFile[], feed: Feed): Promise<Map<number, ReferenceRow[]>> {
  const byDay = new Map<number, ReferenceRow[]>();
  for (const file of files)
    for (const row of await readReference(file.path, bytesOf(file), feed)) pushTo(byDay, row.day, row);
  return byDay;
}
