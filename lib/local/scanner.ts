import { type FSWatcher, watch } from 'node:fs';
import { join } from 'node:path';
import { SECOND } from '../feed/time.js';
import { type ListedFile, type ListFilter, listFiles } from '../read/list-files.js';
import { type FileSources, isUrl } from '../read/sources.js';

/** A listing of everything waits this many times as long as the last one took, and at least for the second figure. */
const REST = { factor: 200, least: 2 * SECOND, forBuckets: 10 * SECOND };

/**
 * Finds the files that may have changed. The system says which have, where it can. Everything is also listed now and then,
 * since network drives and buckets say nothing.
 */
export class Scanner {
  private readonly watchers = new Map<string, FSWatcher>();
  private readonly touched = new Set<string>();
  private nextListing = 0;

  /** `isOwn` picks out the folders and files that are not the feed's. */
  constructor(
    private readonly sources: FileSources,
    private readonly paths: readonly string[],
    private readonly isOwn: (path: string) => boolean,
  ) {}

  /** With `everything`, it lists all at once. `isWhole` says whether it did. Such a listing leaves out what `takes` refuses. */
  async scan(everything = false, takes?: ListFilter['takes']): Promise<{ files: ListedFile[]; isWhole: boolean }> {
    const isWhole = everything || performance.now() >= this.nextListing;
    const touched = [...this.touched];
    this.touched.clear();
    const files = isWhole ? await this.listAll(takes) : touched.flatMap((path) => this.listTouched(path));
    return { files: files.filter(({ path }) => !this.isOwn(path)), isWhole };
  }

  close(): void {
    for (const watcher of this.watchers.values()) watcher.close();
  }

  private async listAll(takes: ListFilter['takes']): Promise<ListedFile[]> {
    const started = performance.now();
    const gone = new Set(this.watchers.keys());
    const enters = (folder: string) => {
      gone.delete(folder);
      return this.enter(folder);
    };
    try {
      const files = await this.sources.list(this.paths, { enters, takes });
      for (const folder of gone) this.forget(folder);
      return files;
    } finally {
      const ended = performance.now();
      const rest = this.paths.some(isUrl)
        ? Math.max(REST.forBuckets, 5 * (ended - started))
        : Math.max(REST.least, REST.factor * (ended - started));
      this.nextListing = ended + rest;
    }
  }

  private listTouched(path: string): ListedFile[] {
    // A folder of the same name may have taken the place of the one that is watched.
    this.forget(path);
    try {
      return listFiles([path], { enters: (folder) => this.enter(folder) });
    } catch {
      // It has been deleted or renamed since.
      return [];
    }
  }

  private enter(folder: string): boolean {
    if (this.isOwn(folder)) return false;
    if (this.watchers.has(folder)) return true;
    try {
      const watcher = watch(folder, { persistent: false }, (_, name) => this.touched.add(join(folder, name ?? '')));
      this.watchers.set(
        folder,
        watcher.on('error', () => this.forget(folder)),
      );
    } catch {
      // The system's limit on watches is reached, which leaves this folder to the listings.
    }
    return true;
  }

  private forget(folder: string): void {
    this.watchers.get(folder)?.close();
    this.watchers.delete(folder);
  }
}
