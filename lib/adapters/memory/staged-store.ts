import type { Item, Key, Range, Store, Transaction } from '../../runtime/ports.js';
import { KeyMap } from './key-map.js';

/** Holds back the writes to another store, so that many commits take effect as one. */
export class StagedStore implements Store {
  readonly traits;
  private readonly written = new KeyMap<Item>();
  private readonly deleted = new KeyMap<Key>();

  constructor(private readonly base: Store) {
    this.traits = base.traits;
  }

  async get(keys: readonly Key[]): Promise<(Item | undefined)[]> {
    const stored = new KeyMap(
      (await this.base.get(keys.filter((key) => !this.hides(key)))).flatMap((item) => item ?? []),
    );
    return keys.map((key) => this.written.get(key) ?? stored.get(key));
  }

  async query(pk: string, range: Range = {}): Promise<Item[]> {
    const { limit = Infinity } = range;
    const stored = await this.base.query(pk, { ...range, limit: limit + this.deleted.range(pk).length });
    return new KeyMap([...stored.filter((item) => !this.hides(item)), ...this.written.range(pk)]).range(pk, range);
  }

  async put(items: readonly Item[]): Promise<void> {
    for (const item of items) {
      this.written.set(item);
      this.deleted.delete(item);
    }
  }

  async delete(keys: readonly Key[]): Promise<void> {
    for (const { pk, sk } of keys) {
      this.written.delete({ pk, sk });
      this.deleted.set({ pk, sk });
    }
  }

  async transact({ guard, items, chunks, deleted }: Transaction): Promise<boolean> {
    if ((await this.get([guard]))[0]?.revision !== guard.revision) return false;
    await this.put([...chunks, ...items]);
    await this.delete(deleted);
    return true;
  }

  /** Passes every change on as one transaction. `guard` names an item that has been written. */
  flush(guard: Transaction['guard']): Promise<boolean> {
    return this.base.transact({ guard, items: this.written.values(), chunks: [], deleted: this.deleted.values() });
  }

  private hides(key: Key): boolean {
    return Boolean(this.written.get(key) ?? this.deleted.get(key));
  }
}
