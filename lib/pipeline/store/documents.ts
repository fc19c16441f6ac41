import { setTimeout as sleep } from 'node:timers/promises';
import { TransactionCanceledException, TransactWriteItemsCommand } from '@aws-sdk/client-dynamodb';
import type { Cloud } from '../cloud.js';
import { TABLE } from '../contract.js';
import { blobItems, deleteBlobs, stow, valuesOf } from './blobs.js';
import { fromJson, newId, toJson } from './format.js';
import { alone, attributesOf, expiryOf, getItems, type Item, type Key, putItems } from './table.js';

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

export async function retryingConflicts<T>(attempt: () => Promise<T>): Promise<T> {
  for (let conflicts = 0; ; conflicts++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Conflict) || conflicts === MOST_CONFLICTS) throw error;
      await sleep(Math.random() * 10 * 2 ** conflicts);
    }
  }
}

type Documents<Names> = { -readonly [I in keyof Names]: Names[I] extends Name<infer T> ? Document<T> : never };

export function readDocuments<const Names extends readonly Name<unknown>[]>(
  cloud: Cloud,
  names: Names,
): Promise<Documents<Names>> {
  return retryingConflicts(async () => {
    const items = await getItems(
      cloud,
      names.map(({ pk }) => pk),
    );
    const values = await valuesOf(cloud, items);
    return names.map((name, i) => {
      if (name.lasting && items[i] && !values[i]) throw new Conflict(`"${name.pk}" was replaced while it was read.`);
      return { ...name, value: values[i] && fromJson(values[i]), revision: items[i]?.revision, blob: items[i]?.blob };
    }) as Documents<Names>;
  });
}

export const readValue = async <T>(cloud: Cloud, name: Name<T>): Promise<T | undefined> =>
  (await readDocuments(cloud, [name]))[0].value as T | undefined;

/**
 * Changes that take effect together, and only if the `guard` document is still as it was read.
 * Every other document in it must be written under the same guard alone.
 */
export class Commit<Guarded> {
  /** The guard's revision once this has taken effect. It also names the blobs. */
  readonly id = newId();
  private readonly chunks: Item[] = [];
  private readonly items = new Map<string, Item>();

  constructor(
    private readonly cloud: Cloud,
    private readonly guard: Document<Guarded>,
  ) {}

  addBlob(id: string, bytes: Uint8Array, lifetime?: number): void {
    this.chunks.push(...blobItems(id, bytes, expiryOf(this.cloud, lifetime)));
  }

  /** Documents that are set here and can outgrow an item must not be lasting, as nothing deletes their old blobs. */
  set<T>({ pk, lasting }: Name<T>, value: T): void {
    this.put(alone(pk), value, lasting);
  }

  put(key: Key, value: unknown, lasting = false): Item {
    const { item, chunks } = stow(key, toJson(value), lasting ? undefined : expiryOf(this.cloud));
    this.chunks.push(...chunks);
    this.items.set(`${key.pk} ${key.sk}`, item);
    return item;
  }

  /** Throws `Conflict` if the guard has changed. */
  async apply(value: Guarded): Promise<void> {
    const { cloud, guard } = this;
    const guarded = this.put(alone(guard.pk), value, guard.lasting);
    guarded.revision = this.id;
    const condition = guard.revision
      ? { ConditionExpression: 'revision = :read', ExpressionAttributeValues: { ':read': { S: guard.revision } } }
      : { ConditionExpression: `attribute_not_exists(${TABLE.partitionKey})` };
    const TransactItems = [...this.items.values()].map((item) => ({
      Put: { TableName: cloud.resources.table, Item: attributesOf(item), ...(item === guarded && condition) },
    }));
    await putItems(cloud, this.chunks);
    try {
      await cloud.dynamo.send(new TransactWriteItemsCommand({ TransactItems }));
    } catch (error) {
      // A transaction is also cancelled when it is throttled, and the same retry serves.
      if (!(error instanceof TransactionCanceledException)) throw error;
      if (guarded.blob) await deleteBlobs(cloud, [guarded.blob]);
      throw new Conflict(`"${guard.pk}" was not written: ${error.message}`);
    }
    if (guard.blob) await deleteBlobs(cloud, [guard.blob]);
  }
}

export const updateDocument = <T>(cloud: Cloud, name: Name<T>, change: (value: T | undefined) => T): Promise<void> =>
  retryingConflicts(async () => {
    const [document] = (await readDocuments(cloud, [name])) as [Document<T>];
    await new Commit(cloud, document).apply(change(document.value));
  });
