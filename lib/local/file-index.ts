import { basename, dirname, relative, resolve } from 'node:path';
import { crc32 } from 'node:zlib';
import { categoryCode } from '../feed/hash.js';
import { STANDARD_INPUT } from '../feed/rows.js';
import { stemOf } from '../read/entity-path.js';
import type { ListedFile } from '../read/list-files.js';
import { memo } from '../read/memo.js';
import { isUrl } from '../read/sources.js';
import { type FileCursor, readingChecksum } from '../read/unread.js';
import type { Key, Runtime } from '../runtime/ports.js';
import { putStowed, stow, valuesOf } from '../runtime/store/blobs.js';
import { type Name, readValue, updateDocument } from '../runtime/store/documents.js';
import { sortable } from '../runtime/store/items.js';

/** A file that has not been read as it now is, with what was read of it before. */
export interface ChangedFile extends ListedFile {
  cursor?: FileCursor;
}

/** An entry's numbers. Paths are kept as hashes. */
enum Slot {
  path,
  /** The path without its extensions, and of that the last two names and the last. */
  stem,
  tail,
  name,
  folder,
  identity,
  version,
  changed,
  cursor,
}

const CURSOR_KEYS = ['origin', 'content', 'reading', 'rows', 'from', 'through', 'readable', 'rejected'] as const;
const WIDTH = Slot.cursor + CURSOR_KEYS.length;

/** Beyond this many files the oldest are forgotten, down to the second figure. */
const FILES = { most: 150_000, afterForgetting: 100_000 };
/** Changes are added to the store as they come, and joined once there are this many. */
const MOST_PIECES = 100;

const PIECES = 'files';
/** For each folder's hash, the time up to which its files have been read and forgotten. */
const FORGOTTEN: Name<[number, number][]> = { pk: 'files/forgotten', lasting: true };

/** Which files have been read, and how far. */
export class FileIndex {
  /** Each path's place in `numbers`. */
  private readonly places = new Map<number, number>();
  /** The same by stem and by identity, which a file keeps when it is packed or renamed. */
  private readonly aliases = new Map<number, number>();
  private numbers = new Float64Array(1024 * WIDTH);
  private readonly unsaved = new Set<number>();
  /** Marks the entries that the listing under way has found. */
  private listed = new Uint8Array(1024);

  private constructor(
    private readonly runtime: Runtime,
    private readonly folder: string,
    private readonly forgotten: Map<number, number>,
    private pieces: Key[],
  ) {}

  /** Paths count from `folder`, so that the state and the files can be moved together. */
  static async read(runtime: Runtime, folder: string): Promise<FileIndex> {
    const items = await runtime.store.query(PIECES);
    const index = new FileIndex(
      runtime,
      resolve(folder),
      new Map(await readValue(runtime, FORGOTTEN)),
      items.map(({ pk, sk }) => ({ pk, sk })),
    );
    for (const bytes of await valuesOf(runtime, items)) {
      const numbers = new Float64Array(new Uint8Array(bytes ?? []).buffer);
      for (let at = 0; at < numbers.length; at += WIDTH) index.set(numbers.subarray(at, at + WIDTH));
    }
    return index;
  }

  /** Whether a file is new or has changed. A listing may leave out those that are not before it goes to `changed`. */
  isChanged(file: ListedFile): boolean {
    const at = this.places.get(this.hashOf(file.path));
    if (at === undefined) return !this.isForgotten(file);
    this.listed[at / WIDTH] = 1;
    return this.numbers[at + Slot.version] !== this.versionOf(file);
  }

  /** Those of some files that are new or have changed. With `isWhole`, they are all that there is, so moves show. */
  changed(files: readonly ListedFile[], isWhole = true): ChangedFile[] {
    const { places, numbers, listed } = this;
    const changed = files.flatMap((file): ChangedFile | [] => {
      if (!this.isChanged(file)) return [];
      const at = places.get(this.hashOf(file.path));
      return at === undefined ? file : { ...file, cursor: this.cursorAt(at) };
    });
    this.listed = new Uint8Array(listed.length);
    if (changed.every(({ cursor }) => cursor)) return changed;

    // A new path may be a file that was moved or packed. If it is not, its rows will not match the cursor, and all are read.
    const gone = new Map<number, number>();
    for (const at of isWhole ? places.values() : [])
      if (!listed[at / WIDTH]) for (const slot of [Slot.name, Slot.tail]) gone.set(numbers[at + slot], at);
    return changed.map((file) => {
      const [tail, name] = endsOf(file.path);
      const renamed = file.identity ? this.aliases.get(categoryCode(file.identity)) : undefined;
      const repacked = this.aliases.get(this.hashOf(stemOf(file.path)));
      const at = repacked ?? renamed ?? gone.get(tail) ?? gone.get(name);
      const cursor = file.cursor || at === undefined ? undefined : this.cursorAt(at);
      // One that has taken another's place under a new extension is its new version, whatever it holds.
      const isGuess = !isWhole || repacked === undefined || listed[repacked / WIDTH] === 1;
      return cursor ? { ...file, cursor: { ...cursor, isGuess } } : file;
    });
  }

  /** Notes that a file has been read. Unless it `isDone`, it counts as changed until it is noted again. */
  note(file: ListedFile, cursor: FileCursor | undefined, isDone = true): void {
    const { path, changed } = file;
    const version = isDone ? this.versionOf(file) : Number.NaN;
    const read = CURSOR_KEYS.map((key) => cursor?.[key] ?? Number.NaN);
    this.unsaved.add(
      this.set([
        this.hashOf(path),
        this.hashOf(stemOf(path)),
        ...endsOf(path),
        this.hashOf(dirname(path)),
        categoryCode(file.identity ?? ''),
        version,
        changed,
        ...read,
      ]),
    );
  }

  async save(joins = this.pieces.length >= MOST_PIECES): Promise<void> {
    const { runtime, pieces, places } = this;
    if (this.unsaved.size === 0) return;
    const isFull = places.size > FILES.most;
    if (isFull) await this.forgetOldest();
    const key = { pk: PIECES, sk: sortable(Number(pieces.at(-1)?.sk ?? 0) + 1) };
    const numbers = this.entriesAt(joins || isFull ? [...places.values()] : [...this.unsaved]);
    await putStowed(runtime, [stow(runtime, key, new Uint8Array(numbers.buffer))]);
    this.unsaved.clear();
    if (joins || isFull) await runtime.store.delete(pieces.splice(0));
    pieces.push(key);
  }

  private async forgetOldest(): Promise<void> {
    const { numbers, places, forgotten } = this;
    const kept = [...places.values()].sort((a, b) => numbers[a + Slot.changed] - numbers[b + Slot.changed]);
    for (const at of kept.splice(0, kept.length - FILES.afterForgetting))
      forgotten.set(numbers[at + Slot.folder], numbers[at + Slot.changed]);
    await updateDocument(this.runtime, FORGOTTEN, () => [...forgotten]);
    const entries = this.entriesAt(kept);
    places.clear();
    this.aliases.clear();
    for (let at = 0; at < entries.length; at += WIDTH) this.set(entries.subarray(at, at + WIDTH));
  }

  private isForgotten({ path, changed }: ListedFile): boolean {
    return this.forgotten.size > 0 && changed <= (this.forgotten.get(this.hashOf(dirname(path))) ?? -Infinity);
  }

  private entriesAt(places: readonly number[]): Float64Array {
    const entries = new Float64Array(places.length * WIDTH);
    for (const [i, at] of places.entries()) entries.set(this.numbers.subarray(at, at + WIDTH), i * WIDTH);
    return entries;
  }

  private set(entry: ArrayLike<number>): number {
    const at = this.places.get(entry[Slot.path]) ?? this.places.size * WIDTH;
    if (at === this.numbers.length) {
      const larger = new Float64Array(2 * at);
      larger.set(this.numbers);
      this.numbers = larger;
      this.listed = new Uint8Array(larger.length / WIDTH);
    }
    this.numbers.set(entry, at);
    this.places.set(entry[Slot.path], at);
    this.aliases.set(entry[Slot.stem], at).set(entry[Slot.identity], at);
    return at;
  }

  private cursorAt(at: number): FileCursor | undefined {
    const [origin, content, reading, rows, from, through, readable, rejected] = this.numbers.subarray(
      at + Slot.cursor,
      at + WIDTH,
    );
    return Number.isNaN(rows) ? undefined : { origin, content, reading, rows, from, through, readable, rejected };
  }

  private readonly folders = memo((folder: string) => relative(this.folder, folder));

  private hashOf(path: string): number {
    if (isUrl(path) || path === STANDARD_INPUT) return categoryCode(path);
    return categoryCode(`${this.folders(dirname(path))}/${basename(path)}`);
  }

  private versionOf({ size, version }: ListedFile): number {
    return crc32(`${size} ${version}`, readingChecksum(this.runtime.feed));
  }
}

const endsOf = (path: string): [tail: number, name: number] => [
  categoryCode(`${basename(dirname(path))}/${stemOf(basename(path))}`),
  categoryCode(stemOf(basename(path))),
];
