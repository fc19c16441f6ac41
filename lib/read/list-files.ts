import { existsSync, readdirSync, readFileSync, readSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';
import { messageOf, UserError } from '../feed/errors.js';

export interface ListedFile {
  /** What results call it, and where it lies unless it has a `copy`. */
  path: string;
  size: number;
  /** Differs once it is written to. */
  version: string;
  /** When it came or last changed. */
  changed: number;
  /** Stays the same when it is renamed. Inodes are used again, so it has the time of creation too. */
  identity?: string;
  /** Where its bytes are in a temporary file, if it is from a bucket or a pipe. */
  copy?: { descriptor: number; offset: number };
}

export function bytesOf({ path, size, copy }: ListedFile): Buffer {
  if (!copy) return readFileSync(path);
  const bytes = Buffer.allocUnsafe(size);
  readSync(copy.descriptor, bytes, 0, size, copy.offset);
  return bytes;
}

export interface ListFilter {
  /** Told each folder before it is listed. It is passed over if this returns false. */
  enters?(folder: string): boolean;
  /** Told each file as it is found, so that one that is not wanted is never held. */
  takes?(file: ListedFile): boolean;
}

/** The files at or under `paths`, sorted by path. A file that several paths or links lead to is listed once. */
export function listFiles(paths: readonly string[], { enters, takes }: ListFilter = {}): ListedFile[] {
  const files: ListedFile[] = [];
  // Real paths. A file in a folder that has been listed is known by the folder, since there may be millions.
  const folders = new Set<string>();
  const named = new Set<string>();
  const links: string[] = [];

  function visit(path: string, realPath: string): void {
    if (folders.has(realPath) || named.has(realPath)) return;
    // A writer may rename its file at any moment.
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isFile()) {
      const file = {
        path,
        size: stats.size,
        version: `${stats.mtimeMs} ${stats.ctimeMs}`,
        changed: stats.ctimeMs,
        identity: `${stats.ino} ${stats.birthtimeMs}`,
      };
      if (takes?.(file) !== false) files.push(file);
    }
    if (!stats?.isDirectory() || enters?.(path) === false) return;
    folders.add(realPath);
    for (const entry of readdirSync(path, { withFileTypes: true })) {
      if (entry.isSymbolicLink()) links.push(join(path, entry.name));
      else visit(join(path, entry.name), join(realPath, entry.name));
    }
  }

  function enter(path: string): void {
    try {
      if (!existsSync(path)) throw new UserError(`${path} does not exist.`);
      const realPath = realpathSync(path);
      if (!folders.has(dirname(realPath))) visit(normalize(path), realPath);
      named.add(realPath);
    } catch (error) {
      throw error instanceof UserError ? error : new UserError(`Cannot list ${path}: ${messageOf(error)}`);
    }
  }

  for (const path of paths) enter(path);
  // Links come last, so that a file is known by its own name where it has one.
  for (const link of links) enter(link);
  return files.sort(byPath);
}

export const byPath = (a: ListedFile, b: ListedFile): number => (a.path < b.path ? -1 : 1);
