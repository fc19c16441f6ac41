import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { messageOf, UserError } from '../feed/errors.js';

export interface ListedFile {
  path: string;
  size: number;
}

/** The files at or under `paths`, sorted by path. A file that several paths or links lead to is listed once. */
export function listFiles(paths: string[]): ListedFile[] {
  const files: ListedFile[] = [];
  const seen = new Set<string>();
  const links: string[] = [];

  function visit(path: string, realPath: string): void {
    if (seen.has(realPath)) return;
    seen.add(realPath);
    const stats = statSync(path);
    if (stats.isFile()) files.push({ path, size: stats.size });
    if (!stats.isDirectory()) return;
    for (const entry of readdirSync(path, { withFileTypes: true })) {
      if (entry.isSymbolicLink()) links.push(join(path, entry.name));
      else visit(join(path, entry.name), join(realPath, entry.name));
    }
  }

  try {
    for (const path of paths) visit(normalize(path), realpathSync(path));
    // Links come last, so that a file is known by its own name where it has one.
    for (const link of links) visit(link, realpathSync(link));
  } catch (error) {
    const { code, path } = error as NodeJS.ErrnoException;
    throw new UserError(code === 'ENOENT' ? `${path} does not exist.` : `Cannot list the files: ${messageOf(error)}`);
  }
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}
