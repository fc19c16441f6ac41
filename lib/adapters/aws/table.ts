import { setTimeout as sleep } from 'node:timers/promises';
import {
  type AttributeValue,
  BatchGetItemCommand,
  BatchWriteItemCommand,
  type DynamoDBClient,
  QueryCommand,
  TransactionCanceledException,
  TransactWriteItemsCommand,
  type WriteRequest,
} from '@aws-sdk/client-dynamodb';
import pMap from 'p-map';
import { slices } from '../../feed/lists.js';
import { DAY, SECOND } from '../../feed/time.js';
import type { Item, Key, Range, Store, StoreTraits, Transaction } from '../../runtime/ports.js';
import { TABLE } from './contract.js';

const TRAITS: StoreTraits = {
  inlineBytes: 16_000,
  // Under the 400 KB of an item.
  chunkBytes: 350_000,
  compresses: true,
  sessionLifetime: 35 * DAY,
  redelivery: 35 * DAY,
};

type Attributes = Record<string, AttributeValue>;

const keyOf = ({ pk, sk }: Key): Attributes => ({ [TABLE.partitionKey]: { S: pk }, [TABLE.sortKey]: { S: sk } });

const attributesOf = (item: Item): Attributes => ({
  ...keyOf(item),
  ...(item.body && { body: { B: item.body } }),
  ...(item.blob && { blob: { S: item.blob } }),
  ...(item.chunks && { chunks: { N: String(item.chunks) } }),
  ...(item.revision && { revision: { S: item.revision } }),
  ...(item.expires && { [TABLE.timeToLive]: { N: String(item.expires) } }),
});

const itemOf = (attributes: Attributes): Item => ({
  pk: attributes[TABLE.partitionKey].S ?? '',
  sk: attributes[TABLE.sortKey].S ?? '',
  body: attributes.body?.B,
  blob: attributes.blob?.S,
  chunks: attributes.chunks && Number(attributes.chunks.N),
  revision: attributes.revision?.S,
  expires: attributes[TABLE.timeToLive] && Number(attributes[TABLE.timeToLive].N),
});

const BATCH = { writes: 25, reads: 40, atOnce: 4 };
const MOST_STALLS = 10;

/** A batch call may leave part of its work undone, and the SDK does not retry that part. */
async function untilDone<T>(work: T[], attempt: (work: T[]) => Promise<T[] | undefined>): Promise<void> {
  for (let stalls = 0, left = work; ; ) {
    const rest = (await attempt(left)) ?? [];
    if (rest.length === 0) return;
    // DynamoDB throws when it does nothing of a batch, so even a call that did some is a reason to slow down.
    if (++stalls > MOST_STALLS && rest.length === left.length) throw new Error('The table keeps throttling a batch.');
    await sleep(Math.random() * Math.min(SECOND, 10 * 2 ** stalls));
    left = rest;
  }
}

const nameOf = ({ pk, sk }: Key): string => `${pk} ${sk}`;

/** The store, in a DynamoDB table. */
export class TableStore implements Store {
  readonly traits = TRAITS;

  constructor(
    private readonly dynamo: DynamoDBClient,
    private readonly table: string,
  ) {}

  async get(keys: readonly Key[]): Promise<(Item | undefined)[]> {
    const { dynamo, table } = this;
    const found = new Map<string, Item>();
    const distinct = [...new Map(keys.map((key) => [nameOf(key), keyOf(key)])).values()];
    const read = async (Keys: Attributes[]) => {
      const answer = await dynamo.send(
        new BatchGetItemCommand({ RequestItems: { [table]: { Keys, ConsistentRead: true } } }),
      );
      for (const item of (answer.Responses?.[table] ?? []).map(itemOf)) found.set(nameOf(item), item);
      return answer.UnprocessedKeys?.[table]?.Keys;
    };
    await pMap(slices(distinct, BATCH.reads), (batch) => untilDone(batch, read), { concurrency: BATCH.atOnce });
    return keys.map((key) => found.get(nameOf(key)));
  }

  async query(pk: string, range: Range = {}): Promise<Item[]> {
    const { from = '0', to = '~', limit = Infinity, descending = false } = range;
    const items: Item[] = [];
    let start: Attributes | undefined;
    do {
      const page = await this.dynamo.send(
        new QueryCommand({
          TableName: this.table,
          KeyConditionExpression: `${TABLE.partitionKey} = :pk AND ${TABLE.sortKey} BETWEEN :from AND :to`,
          ExpressionAttributeValues: { ':pk': { S: pk }, ':from': { S: from }, ':to': { S: to } },
          ConsistentRead: true,
          ScanIndexForward: !descending,
          Limit: limit < Infinity ? limit - items.length : undefined,
          ExclusiveStartKey: start,
        }),
      );
      for (const attributes of page.Items ?? []) items.push(itemOf(attributes));
      start = page.LastEvaluatedKey;
    } while (start && items.length < limit);
    return items;
  }

  put(items: readonly Item[]): Promise<void> {
    return this.write(items.map((item) => ({ PutRequest: { Item: attributesOf(item) } })));
  }

  delete(keys: readonly Key[]): Promise<void> {
    return this.write(keys.map((key) => ({ DeleteRequest: { Key: keyOf(key) } })));
  }

  async transact({ guard, items, chunks, deleted }: Transaction): Promise<boolean> {
    const condition = guard.revision
      ? { ConditionExpression: 'revision = :read', ExpressionAttributeValues: { ':read': { S: guard.revision } } }
      : { ConditionExpression: `attribute_not_exists(${TABLE.partitionKey})` };
    const TransactItems = items.map((item) => ({
      Put: { TableName: this.table, Item: attributesOf(item), ...(nameOf(item) === nameOf(guard) && condition) },
    }));
    await this.put(chunks);
    try {
      await this.dynamo.send(new TransactWriteItemsCommand({ TransactItems }));
    } catch (error) {
      // A transaction is also cancelled when it is throttled, and the same retry serves.
      if (error instanceof TransactionCanceledException) return false;
      throw error;
    }
    await this.delete(deleted);
    return true;
  }

  private async write(requests: WriteRequest[]): Promise<void> {
    const { dynamo, table } = this;
    const send = async (left: WriteRequest[]) =>
      (await dynamo.send(new BatchWriteItemCommand({ RequestItems: { [table]: left } }))).UnprocessedItems?.[table];
    await pMap(slices(requests, BATCH.writes), (batch) => untilDone(batch, send), { concurrency: BATCH.atOnce });
  }
}
