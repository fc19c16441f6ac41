import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { writeFileSync as writeAtomically } from 'atomically';
import locks from 'fs-native-extensions';
import { NewerFormatError } from '../../engine/entity/snapshot.js';
import { messageOf, UserError } from '../../feed/errors.js';
import { DAY, SECOND } from '../../feed/time.js';
import type { Clock, Item, Key, Range, Store, StoreTraits, Transaction } from '../../runtime/ports.js';
import { FORMAT } from '../../runtime/store/format.js';
import { KeyMap } from '../memory/key-map.js';

const TRAITS: StoreTraits = { inlineBytes: Infinity, chunkBytes: Infinity, compresses: false, redelivery: 2 * DAY };

export const MANIFEST = 'state.json';
const VALUES = 'values';
/** The start of the manifest, which holds its format and an id that changes with every write. */
const HEAD_BYTES = 48;

interface Entry extends Omit<Item, 'body'> {
  /** The file that holds its body, and a checksum of that. */
  file?: string;
  crc?: number;
}

/**
 * The store, in a folder. Each body is a file that never changes, and a manifest names those in use. So replacing the
 * manifest makes a whole change at once, and a crash or a full disk before that makes none. Processes take turns by a lock.
 */
export class FolderStore implements Store {
  readonly traits = TRAITS;
  private entries = new KeyMap<Entry>();
  private head = '';

  constructor(
    private readonly folder: string,
    private readonly clock: Clock,
  ) {}

  async get(keys: readonly Key[]): Promise<(Item | undefined)[]> {
    if (keys.length === 0) return [];
    return this.locked(() => keys.map((key) => this.entries.get(key)).map((entry) => entry && this.itemOf(entry)));
  }

  async query(pk: string, range?: Range): Promise<Item[]> {
    return this.locked(() => this.entries.range(pk, range).map((entry) => this.itemOf(entry)));
  }

  async put(items: readonly Item[]): Promise<void> {
    if (items.length > 0) this.locked(() => this.change(items, []));
  }

  async delete(keys: readonly Key[]): Promise<void> {
    if (keys.length > 0) this.locked(() => keys.some((key) => this.entries.get(key)) && this.change([], keys));
  }

  async transact({ guard, items, chunks, deleted }: Transaction): Promise<boolean> {
    return this.locked(() => {
      if (this.entries.get(guard)?.revision !== guard.revision) return false;
      this.change([...chunks, ...items], deleted);
      return true;
    });
  }

  /** Deletes the files that a killed process left. */
  sweep(): void {
    this.locked(() => {
      const used = new Set(this.entries.values().map(({ file }) => file));
      const values = existsSync(join(this.folder, VALUES)) ? readdirSync(join(this.folder, VALUES)) : [];
      this.remove(values.filter((file) => !used.has(file)));
      for (const name of readdirSync(this.folder))
        if (name.startsWith(`${MANIFEST}.tmp-`)) rmSync(join(this.folder, name));
    });
  }

  private locked<T>(work: () => T): T {
    let lock: number | undefined;
    try {
      lock = openSync(join(this.folder, 'store.lock'), 'a+');
      locks.waitForLockSync(lock);
      this.refresh();
      return work();
    } catch (error) {
      this.head = '';
      throw error instanceof UserError
        ? error
        : new UserError(`Cannot use the state in ${this.folder}: ${messageOf(error)}`);
    } finally {
      if (lock !== undefined) closeSync(lock);
    }
  }

  /** Reads the manifest, if another process has replaced it. */
  private refresh(): void {
    const path = join(this.folder, MANIFEST);
    if (!existsSync(path)) {
      this.entries = new KeyMap();
      return;
    }
    const descriptor = openSync(path, 'r');
    const head = Buffer.alloc(HEAD_BYTES);
    readSync(descriptor, head);
    closeSync(descriptor);
    if (head.toString() === this.head) return;
    const { format, entries } = JSON.parse(readFileSync(path, 'utf8'));
    if (format > FORMAT)
      throw new NewerFormatError(
        `The state in ${this.folder} has format ${format}, and this release reads up to ${FORMAT}. Use the newer release again.`,
      );
    if (!Array.isArray(entries)) throw this.damaged(MANIFEST);
    [this.entries, this.head] = [new KeyMap<Entry>(entries), head.toString()];
  }

  private itemOf({ file, crc, ...item }: Entry): Item {
    if (!file) return item;
    const path = join(this.folder, VALUES, file);
    const body = existsSync(path) ? readFileSync(path) : undefined;
    if (!body || crc32(body) !== crc) throw this.damaged(join(VALUES, file));
    return { ...item, body };
  }

  private damaged(file: string): UserError {
    return new UserError(
      `The state in ${this.folder} is damaged: ${file} is missing or has changed. Restore the folder, or start a new one.`,
    );
  }

  private change(items: readonly Item[], deleted: readonly Key[]): void {
    const { folder, entries, clock } = this;
    const before = entries.values();
    const written: string[] = [];
    try {
      mkdirSync(join(folder, VALUES), { recursive: true });
      for (const { body, ...entry } of items) {
        // Hexadecimal, since some file systems do not tell upper case from lower.
        const file = body && Buffer.from(clock.newId(), 'base64url').toString('hex');
        if (file) written.push(file);
        if (file) writeFileSync(join(folder, VALUES, file), body, { flush: true });
        entries.set({ ...entry, file, crc: body && crc32(body) });
      }
      const now = clock.now() / SECOND;
      for (const key of [...deleted, ...entries.values().filter(({ expires = Infinity }) => expires < now)])
        entries.delete(key);
      const text = JSON.stringify({ format: FORMAT, id: clock.newId(), entries: entries.values() });
      writeAtomically(join(folder, MANIFEST), text);
      this.head = text.slice(0, HEAD_BYTES);
    } catch (error) {
      this.remove(written);
      throw error;
    }
    const used = new Set(entries.values().map(({ file }) => file));
    this.remove([...before.flatMap(({ file }) => file ?? []), ...written].filter((file) => !used.has(file)));
  }

  private remove(files: readonly string[]): void {
    for (const file of files) rmSync(join(this.folder, VALUES, file), { force: true });
  }
}
