// What the runtime relies on, asked of every adapter alike.

import { randomBytes } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { folderObjects } from '../../lib/adapters/local/objects.js';
import { FolderStore } from '../../lib/adapters/local/store.js';
import { memoryObjects } from '../../lib/adapters/memory/objects.js';
import { StagedStore } from '../../lib/adapters/memory/staged-store.js';
import { MemoryStore } from '../../lib/adapters/memory/store.js';
import { systemClock } from '../../lib/adapters/system.js';
import { Feed } from '../../lib/feed/feed.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { listResults, resultKey } from '../../lib/runtime/results/files.js';
import { blobItems, deleteBlobs, getBlobs } from '../../lib/runtime/store/blobs.js';
import { readValue, updateDocument } from '../../lib/runtime/store/documents.js';
import { alone } from '../../lib/runtime/store/items.js';
import { Stack, useEmulator } from '../runtime/support/stack.js';
import { scratch } from '../support/command.js';

useEmulator();

const ADAPTERS = {
  aws: async () => (await Stack.create(new Feed(resolveSettings()))).cloud,
  local: async () => ({ store: new FolderStore(scratch(), systemClock), results: folderObjects(scratch()) }),
  memory: async () => ({ store: new MemoryStore(), results: memoryObjects() }),
  staged: async () => ({ store: new StagedStore(new MemoryStore([item('queue', 'z')])), results: memoryObjects() }),
};

const item = (pk, sk = '-', more = {}) => ({ pk, sk, body: Buffer.from(`${pk} ${sk}`), ...more });
const textOf = (found) => found?.body && Buffer.from(found.body).toString();
const sortKeys = (items) => items.map(({ sk }) => sk).join('');
const change = (revision, items, more = {}) => ({
  guard: { pk: 'guard', sk: '-', revision },
  items,
  chunks: [],
  deleted: [],
  ...more,
});

describe.each(Object.keys(ADAPTERS))('the %s adapter', (name) => {
  const open = ADAPTERS[name];

  it('gives items in the order asked for, with every attribute, and nothing for one that is absent', async () => {
    const { store } = await open();
    const attributes = { blob: 'b', chunks: 2, revision: 'r', expires: 4e9 };
    await store.put([item('a'), item('b/é \n', '-', { ...attributes, body: undefined })]);
    const found = await store.get(['b/é \n', 'none', 'a', 'a'].map(alone));
    expect(found.map(textOf)).toEqual([undefined, undefined, 'a -', 'a -']);
    expect([found[0], found[1]]).toMatchObject([attributes, undefined]);
  });

  it('replaces and deletes, also what is not there, and takes more items than one call to a service could', async () => {
    const { store } = await open();
    const many = Array.from({ length: 130 }, (_, i) => item(`p${i}`));
    await store.put(many);
    await store.put([{ ...many[0], body: Buffer.from('new') }]);
    await store.delete([...many.slice(1, 100), alone('none')]);
    expect((await store.get(many)).flatMap((one) => textOf(one) ?? [])).toEqual([
      'new',
      ...many.slice(100).map(textOf),
    ]);
  });

  it('queries a partition in order, with both bounds included', async () => {
    const { store } = await open();
    await store.delete([item('queue', 'z')]);
    await store.put([...'cadb'].map((sk) => item('queue', sk)).concat(item('other', 'a')));
    const ranges = [{}, { from: 'b', to: 'c' }, { limit: 2 }, { descending: true, limit: 3 }, { from: 'e' }];
    expect(await Promise.all(ranges.map(async (range) => sortKeys(await store.query('queue', range))))).toEqual([
      'abcd',
      'bc',
      'ab',
      'dcb',
      '',
    ]);
  });

  it('applies a transaction whole if its guard holds, and otherwise changes no item', async () => {
    const { store } = await open();
    await store.put([item('old')]);
    const guard = (revision) => item('guard', '-', { revision });
    const held = async () =>
      (await store.get(['guard', 'x', 'old'].map(alone))).map((one) => one && (one.revision ?? true));
    expect(await store.transact(change(undefined, [guard('1')]))).toBe(true);
    for (const stale of [undefined, '0'])
      expect(await store.transact(change(stale, [guard('2'), item('x')], { deleted: [alone('old')] }))).toBe(false);
    expect(await held()).toEqual(['1', undefined, true]);
    expect(
      await store.transact(change('1', [guard('2'), item('x')], { chunks: [item('chunk')], deleted: [alone('old')] })),
    ).toBe(true);
    expect([await held(), textOf((await store.get([alone('chunk')]))[0])]).toEqual([['2', true, undefined], 'chunk -']);
  });

  it('holds a blob and a document of any size', async () => {
    const runtime = { ...(await open()), clock: systemClock };
    const bytes = randomBytes(1_000_000);
    await runtime.store.put(blobItems(runtime, 'large', bytes));
    await updateDocument(runtime, { pk: 'document' }, () => bytes.toString('hex'));
    expect((await getBlobs(runtime, ['large']))[0].equals(bytes)).toBe(true);
    expect((await readValue(runtime, { pk: 'document' })) === bytes.toString('hex')).toBe(true);
    await deleteBlobs(runtime, ['large']);
    expect(await getBlobs(runtime, ['large'])).toEqual([undefined]);
  });

  it('replaces result files, and lists those of a range of dates in order', async () => {
    const { results } = await open();
    const keyOn = (day, kind = 'hours') => resultKey(kind, `2024-03-0${day}`, 'a.csv');
    for (const key of [keyOn(3), keyOn(1), keyOn(2), keyOn(4), keyOn(2, 'glitches')]) await results.put(key, 'old');
    await results.put(keyOn(2), Buffer.from('new'));
    expect(await listResults({ results }, 'hours', '2024-03-02', '2024-03-03')).toEqual([keyOn(2), keyOn(3)]);
    expect([String(await results.get(keyOn(2))), await results.get(keyOn(9))]).toEqual(['new', undefined]);
    expect(await listResults({ results }, 'alerts', '0000', '9999')).toEqual([]);
  });
});
