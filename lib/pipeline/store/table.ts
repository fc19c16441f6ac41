import { setTimeout as sleep } from 'node:timers/promises';
import {
  type AttributeValue,
  BatchGetItemCommand,
  BatchWriteItemCommand,
  QueryCommand,
  type WriteRequest,
} from '@aws-sdk/client-dynamodb';
import { DAY, SECOND } from '../../feed/time.js';
import type { Cloud } from '../cloud.js';
import { TABLE } from '../contract.js';
import { pool, slices } from '../pool.js';

export interface Key {
  pk: string;
  sk: string;
}

export interface Item extends Key {
  body?: Uint8Array;
  /** The blob that holds the value, when it is too large for `body`. */
  blob?: string;
  chunks?: number;
  /** Changes with every write of a document. */
  revision?: string;
  /** In seconds since 1970. */
  expires?: number;
}

/** How long sealed records, and all else that is not learned state, stay in the table. */
export const RETENTION = 35 * DAY;

/** Counted from the real time, since the records may be old. */
export const expiryOf = (cloud: Cloud, after = RETENTION): number => Math.ceil((cloud.now() + after) / SECOND);

type Attributes = Record<string, AttributeValue>;

const keyOf = ({ pk, sk }: Key): Attributes => ({ [TABLE.partitionKey]: { S: pk }, [TABLE.sortKey]: { S: sk } });

export const attributesOf = (item: Item): Attributes => ({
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
    if (rest.length === left.length && ++stalls > MOST_STALLS) throw new Error('The table keeps throttling a batch.');
    await sleep(Math.random() * 10 * 2 ** stalls);
    left = rest;
  }
}

async function write({ dynamo, resources: { table } }: Cloud, requests: WriteRequest[]): Promise<void> {
  await pool(slices(requests, BATCH.writes), BATCH.atOnce, (batch) =>
    untilDone(batch, async (left) => {
      const answer = await dynamo.send(new BatchWriteItemCommand({ RequestItems: { [table]: left } }));
      return answer.UnprocessedItems?.[table];
    }),
  );
}

export const putItems = (cloud: Cloud, items: readonly Item[]): Promise<void> =>
  write(
    cloud,
    items.map((item) => ({ PutRequest: { Item: attributesOf(item) } })),
  );

export const deleteItems = (cloud: Cloud, keys: readonly Key[]): Promise<void> =>
  write(
    cloud,
    keys.map((key) => ({ DeleteRequest: { Key: keyOf(key) } })),
  );

/** Items with partitions of their own, in the order of `partitions`. */
export async function getItems(cloud: Cloud, partitions: readonly string[]): Promise<(Item | undefined)[]> {
  const { table } = cloud.resources;
  const found = new Map<string, Item>();
  const keys = [...new Set(partitions)].map((pk) => keyOf(alone(pk)));
  await pool(slices(keys, BATCH.reads), BATCH.atOnce, (batch) =>
    untilDone(batch, async (Keys) => {
      const RequestItems = { [table]: { Keys, ConsistentRead: true } };
      const answer = await cloud.dynamo.send(new BatchGetItemCommand({ RequestItems }));
      for (const item of (answer.Responses?.[table] ?? []).map(itemOf)) found.set(item.pk, item);
      return answer.UnprocessedKeys?.[table]?.Keys;
    }),
  );
  return partitions.map((pk) => found.get(pk));
}

/** The key of an item that has a partition to itself. */
export const alone = (pk: string): Key => ({ pk, sk: '-' });

export interface Range {
  /** Sort keys from `from` up to `to`, both included. */
  from?: string;
  to?: string;
  limit?: number;
  descending?: boolean;
}

export async function queryItems(cloud: Cloud, pk: string, range: Range = {}): Promise<Item[]> {
  const { from = '0', to = '~', limit = Infinity, descending = false } = range;
  const items: Item[] = [];
  let start: Attributes | undefined;
  do {
    const page = await cloud.dynamo.send(
      new QueryCommand({
        TableName: cloud.resources.table,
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

/** A number as a sort key. */
export const sortable = (number: number): string => String(Math.max(0, number)).padStart(15, '0');
