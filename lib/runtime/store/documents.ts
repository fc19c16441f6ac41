import type { Item, Key, Runtime } from '../ports.js';
import { blobItems, deleteBlobs, type Stowed, stow, valuesOf } from './blobs.js';
import { fromJson, toJson } from './format.js';
import { alone, expiryOf } from './items.js';

/** Names a JSON value that changes. A lasting one never expires. */
export interface Name<T> {
  pk: string;
  lasting?: boolean;
  /** Never set: it carries the type. */
  type?: T;
}

export interface Document<T> extends Name<T> {
  value?: T;
  revision?: string;
  blob?: string;
}

/** Another writer came first. Nothing was changed, so read again and retry. */
export class Conflict extends Error {
  override name = 'Conflict';
}

const MOST_CONFLICTS = 8;

export async function retryingConflicts<T>({ clock }: Pick<Runtime, 'clock'>, attempt: () => Promise<T>): Promise<T> {
  for (let conflicts = 0; ; conflicts++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Conflict) || conflicts === MOST_CONFLICTS) throw error;
      await clock.sleep(clock.random() * 10 * 2 ** conflicts);
    }
  }
}

type Documents<Names> = { -readonly [I in keyof Names]: Names[I] extends Name<infer T> ? Document<T> : never };

export function readDocuments<const Names extends readonly Name<unknown>[]>(
  runtime: Pick<Runtime, 'store' | 'clock'>,
  names: Names,
): Promise<Documents<Names>> {
  return retryingConflicts(runtime, async () => {
    const items = await runtime.store.get(names.map(({ pk }) => alone(pk)));
    const values = await valuesOf(runtime, items);
    return names.map((name, i) => {
      if (name.lasting && items[i] && !values[i]) throw new Conflict(`"${name.pk}" was replaced while it was read.`);
      return { ...name, value: values[i] && fromJson(values[i]), revision: items[i]?.revision, blob: items[i]?.blob };
    }) as Documents<Names>;
  });
}

export const readValue = async <T>(runtime: Pick<Runtime, 'store' | 'clock'>, name: Name<T>): Promise<T | undefined> =>
  (await readDocuments(runtime, [name]))[0].value as T | undefined;

/**
 * Changes that take effect together, and only if the `guard` document is still as it was read.
 * Every other document in it must be written under the same guard alone.
 */
export class Commit<Guarded> {
  /** The guard's revision once this has taken effect. It also names the blobs. */
  readonly id: string;
  private readonly chunks: Item[] = [];
  private readonly items = new Map<string, Item>();
  private readonly deleted: Key[] = [];

  constructor(
    readonly runtime: Runtime,
    private readonly guard: Document<Guarded>,
  ) {
    this.id = runtime.clock.newId();
  }

  addBlob(id: string, bytes: Uint8Array, lifetime?: number): void {
    this.chunks.push(...blobItems(this.runtime, id, bytes, expiryOf(this.runtime, lifetime)));
  }

  addLastingBlob(id: string, bytes: Uint8Array): void {
    this.chunks.push(...blobItems(this.runtime, id, bytes));
  }

  /** Documents that are set here and can outgrow an item must not be lasting, as nothing deletes their old blobs. */
  set<T>({ pk, lasting }: Name<T>, value: T, lifetime?: number): Item {
    const stowed = stow(this.runtime, alone(pk), toJson(value), lasting ? undefined : expiryOf(this.runtime, lifetime));
    stowed.item.revision = this.id;
    this.add(stowed);
    return stowed.item;
  }

  add({ item, chunks }: Stowed): void {
    this.chunks.push(...chunks);
    this.items.set(`${item.pk} ${item.sk}`, item);
  }

  /** Deletes items once the rest has taken effect. A crash can leave them. */
  delete(keys: readonly Key[]): void {
    for (const { pk, sk } of keys) this.deleted.push({ pk, sk });
  }

  /** Throws `Conflict` if the guard has changed. */
  async apply(value: Guarded): Promise<void> {
    const { runtime, guard, chunks, deleted } = this;
    const { blob } = this.set(guard, value);
    const items = [...this.items.values()];
    const applied = await runtime.store.transact({
      guard: { ...alone(guard.pk), revision: guard.revision },
      items,
      chunks,
      deleted,
    });
    const unused = applied ? guard.blob : blob;
    if (unused) await deleteBlobs(runtime, [unused]);
    if (!applied)
      throw new Conflict(`"${guard.pk}" was not written, since another writer came first or the store is busy.`);
  }
}

export const updateDocument = <T>(
  runtime: Runtime,
  name: Name<T>,
  change: (value: T | undefined) => T,
): Promise<void> =>
  retryingConflicts(runtime, async () => {
    const [document] = (await readDocuments(runtime, [name])) as [Document<T>];
    await new Commit(runtime, document).apply(change(document.value));
  });
