import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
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

  function enter(path: string): void {
    try {
      if (!existsSync(path)) throw new UserError(`${path} does not exist.`);
      visit(normalize(path), realpathSync(path));
    } catch (error) {
      throw error instanceof UserError ? error : new UserError(`Cannot list ${path}: ${messageOf(error)}`);
    }
  }

  for (const path of paths) enter(path);
  // Links come last, so that a file is known by its own name where it has one.
  for (const link of links) enter(link);
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}
