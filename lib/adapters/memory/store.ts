import { DAY } from '../../feed/time.js';
import type { Item, Key, Range, Store, StoreTraits, Transaction } from '../../runtime/ports.js';
import { KeyMap } from './key-map.js';

const TRAITS: StoreTraits = {
  inlineBytes: 16_000,
  chunkBytes: 350_000,
  compresses: false,
  sessionLifetime: 35 * DAY,
  redelivery: 35 * DAY,
};

/** The store, in memory. Nothing in it expires. */
export class MemoryStore implements Store {
  readonly items: KeyMap<Item>;
  readonly traits: StoreTraits;

  constructor(items: Iterable<Item> = [], traits: Partial<StoreTraits> = {}) {
    this.items = new KeyMap(items);
    this.traits = { ...TRAITS, ...traits };
  }

  async get(keys: readonly Key[]): Promise<(Item | undefined)[]> {
    return keys.map((key) => this.items.get(key));
  }

  async query(pk: string, range?: Range): Promise<Item[]> {
    return this.items.range(pk, range);
  }

  async put(items: readonly Item[]): Promise<void> {
    for (const item of items) this.items.set(item);
  }

  async delete(keys: readonly Key[]): Promise<void> {
    for (const key of keys) this.items.delete(key);
  }

  async transact({ guard, items, chunks, deleted }: Transaction): Promise<boolean> {
    if (this.items.get(guard)?.revision !== guard.revision) return false;
    for (const item of [...chunks, ...items]) this.items.set(item);
    for (const key of deleted) this.items.delete(key);
    return true;
  }
}
