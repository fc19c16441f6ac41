import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Writes uploads to disk, for `feedwatch check` to read. */
export function writeFiles(root, files) {
  for (const { key, body } of files) {
    mkdirSync(dirname(join(root, key)), { recursive: true });
    writeFileSync(join(root, key), body);
  }
}
