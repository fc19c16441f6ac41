import { randomBytes } from 'node:crypto';
import { ScanCommand } from '@aws-sdk/client-dynamodb';
import { describe, expect, it } from 'vitest';
import { Feed } from '../../lib/feed/feed.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { BatchBuilder } from '../../lib/records/batch.js';
import { decodeBatches, encodeBatch } from '../../lib/records/bytes.js';
import { blobItems, getBlobs } from '../../lib/runtime/store/blobs.js';
import { Commit, Conflict, readDocuments, readValue, updateDocument } from '../../lib/runtime/store/documents.js';
import { checkLimits } from './support/faults.js';
import { Stack, useEmulator } from './support/stack.js';

useEmulator();

const feedOf = (...names) => new Feed(resolveSettings({ fields: Object.fromEntries(names.map((name) => [name, {}])) }));
const NAME = { pk: 'document', lasting: true };

async function strictStack() {
  const stack = await Stack.create(feedOf('a'));
  stack.cloud = stack.lambda((command, send) => {
    checkLimits(command.constructor.name, command.input);
    return send(command);
  });
  return stack;
}

describe('the table', () => {
  it('holds blobs of any size, and gives no part of one that has lost a chunk', async () => {
    const { cloud } = await strictStack();
    const [large, small] = [randomBytes(1_000_000), randomBytes(10)];
    await cloud.store.put([
      ...blobItems(cloud, 'large', large),
      ...blobItems(cloud, 'small', small),
      ...blobItems(cloud, 'cut', large).slice(0, -1),
    ]);
    const blobs = await getBlobs(cloud, ['cut', 'large', 'none', 'small']);
    expect(blobs.map((bytes) => bytes?.toString('hex'))).toEqual(
      [undefined, large, undefined, small].map((bytes) => bytes?.toString('hex')),
    );
  });

  it('lets one of two commits win whole, and leaves no chunk of a large document behind', async () => {
    const { cloud, dynamo, resources } = await strictStack();
    const large = () => randomBytes(500_000).toString('base64');
    await updateDocument(cloud, NAME, large);
    const [read] = await readDocuments(cloud, [NAME]);
    const [winner, loser] = [new Commit(cloud, read), new Commit(cloud, read)];
    loser.set({ pk: 'other' }, 1);
    await winner.apply('won');
    await expect(loser.apply(large())).rejects.toThrow(Conflict);
    expect(await readValue(cloud, NAME)).toBe('won');
    expect((await dynamo.send(new ScanCommand({ TableName: resources.table }))).Count).toBe(1);
  });
});

it('reads stored rows by the names of their fields, after the fields have changed', () => {
  const before = feedOf('a', 'b');
  const builder = new BatchBuilder(before);
  builder.add({ entities: ['x'], categories: [], entity: [0], time: [5], line: [2], values: [1, 2] }, 0, [
    'id',
    'key',
    0,
    '',
  ]);
  const [{ values }] = decodeBatches(feedOf('b', 'c', 'a'), encodeBatch(before, builder.build()));
  expect([...values]).toEqual([2, Number.NaN, 1]);
});
