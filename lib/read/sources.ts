import { closeSync, writeFileSync } from 'node:fs';
import pMap from 'p-map';
import { UserError } from '../feed/errors.js';
import { STANDARD_INPUT } from '../feed/rows.js';
import { MAX_FILE_BYTES, sizeText } from './limits.js';
import { byPath, type ListedFile, type ListFilter, listFiles } from './list-files.js';
import { inTemporaryFolder, openTemporary } from './temporary.js';

/** Files under `s3://` paths. */
export interface Buckets {
  list(url: string): Promise<ListedFile[]>;
  read(url: string): Promise<Uint8Array>;
}

export const isUrl = (path: string): boolean => path.startsWith('s3://');

const DOWNLOADS = { atOnce: 32, bytes: 256 * 2 ** 20 };

/** The files that paths name, be they local, in a bucket or piped in. Close it once they are read. */
export class FileSources {
  private descriptor?: number;
  private end = 0;
  private opened?: Promise<Buckets>;

  /** `connect` is called only once a path needs it, since the SDK is slow to load. */
  constructor(private readonly connect?: () => Promise<Buckets>) {}

  get buckets(): Promise<Buckets> {
    this.opened ??= this.connect?.() ?? Promise.reject(new UserError('This command reads local files only.'));
    return this.opened;
  }

  /** Sorted by path. Those in a bucket can be read only after `fetch`. */
  async list(paths: readonly string[], filter?: ListFilter): Promise<ListedFile[]> {
    const files = listFiles(
      paths.filter((path) => path !== '-' && !isUrl(path)),
      filter,
    );
    const objects = new Map<string, ListedFile>();
    for (const url of paths.filter(isUrl))
      for (const file of await (await this.buckets).list(url))
        if (filter?.takes?.(file) !== false) objects.set(file.path, file);
    const piped = paths.includes('-') ? [await this.piped()] : [];
    return objects.size + piped.length > 0 ? [...files, ...objects.values(), ...piped].sort(byPath) : files;
  }

  /** The same files, with those of a bucket copied to temporary storage. */
  async fetch<File extends ListedFile>(files: readonly File[]): Promise<File[]> {
    const isWanted = ({ path, size }: File) => isUrl(path) && size <= MAX_FILE_BYTES;
    const largest = files.filter(isWanted).reduce((most, { size }) => Math.max(most, size), -1);
    if (largest < 0) return [...files];
    const buckets = await this.buckets;
    const concurrency = Math.max(1, Math.min(DOWNLOADS.atOnce, Math.floor(DOWNLOADS.bytes / largest)));
    const fetchOne = async (file: File) => {
      const bytes = await buckets.read(file.path);
      return { ...file, size: bytes.length, copy: this.append(bytes) };
    };
    return pMap(files, (file) => (isWanted(file) ? fetchOne(file) : file), { concurrency });
  }

  async open(paths: readonly string[]): Promise<ListedFile[]> {
    return this.fetch(await this.list(paths));
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    [this.descriptor, this.end] = [undefined, 0];
  }

  private append(bytes: Uint8Array): ListedFile['copy'] {
    this.descriptor ??= openTemporary();
    const { descriptor, end: offset } = this;
    inTemporaryFolder(() => writeFileSync(descriptor, bytes));
    this.end += bytes.length;
    return { descriptor, offset };
  }

  private async piped(): Promise<ListedFile> {
    if (process.stdin.isTTY) throw new UserError('The path - reads standard input, and nothing is piped in.');
    const copy = this.append(new Uint8Array());
    let size = 0;
    for await (const chunk of process.stdin) {
      size += chunk.length;
      if (size > MAX_FILE_BYTES)
        throw new UserError(`Standard input is over the limit of ${sizeText(MAX_FILE_BYTES)}. Split it.`);
      this.append(chunk);
    }
    if (size === 0) throw new UserError('Standard input is empty.');
    const changed = Date.now();
    return { path: STANDARD_INPUT, size, version: String(changed), changed, copy };
  }
}

/** Runs work with sources that are closed after it. */
export async function withSources<T>(
  connect: (() => Promise<Buckets>) | undefined,
  work: (sources: FileSources) => Promise<T>,
): Promise<T> {
  const sources = new FileSources(connect);
  try {
    return await work(sources);
  } finally {
    sources.close();
  }
}
