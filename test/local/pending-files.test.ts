import { appendFileSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { Feed } from '../../lib/feed/feed.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { MINUTE, SECOND } from '../../lib/feed/time.js';
import { FileIndex } from '../../lib/local/file-index.js';
import { PendingFiles } from '../../lib/local/pending-files.js';
import { listFiles } from '../../lib/read/list-files.js';
import { FileSources } from '../../lib/read/sources.js';
import { MemoryStack } from '../runtime/support/memory-stack.js';
import { scratch } from '../support/command.js';

const START = Date.UTC(2024, 0, 1);
const HEADER = 'entity,time,load\n';
const rowsOf = (minute) =>
  [...'ab'].map((name) => `${name},${new Date(START + minute * MINUTE).toISOString()},1234\n`).join('');

/** A folder that is looked at on a clock of the test's own. */
async function watched() {
  const stack = new MemoryStack(new Feed(resolveSettings({ fields: { load: { min: 1000 } } })));
  await stack.tick(START);
  const folder = scratch();
  const pending = new PendingFiles(
    stack.cloud,
    new FileSources(),
    await FileIndex.read(stack.cloud, folder),
    () => false,
  );
  return {
    path: (name) => join(folder, name),
    /** Looks at the folder at each of some seconds, and seals on the whole minutes. */
    async at(...seconds) {
      for (const second of seconds) {
        stack.time = START + second * SECOND;
        pending.add(listFiles([folder]), true);
        await pending.ingest(second % 60 === 0);
        if (second % 60 === 0) await stack.tick();
      }
      const { totals, openIncidents } = await stack.status();
      const { rows, accepted } = totals;
      return { rows, accepted, open: openIncidents.map(({ kind }) => kind) };
    },
  };
}

it('waits for the rest of a half-written line', async () => {
  const { path, at } = await watched();
  writeFileSync(path('a.csv'), (HEADER + rowsOf(0)).slice(0, -3));
  await at(55, 58, 60, 80);
  appendFileSync(path('a.csv'), '34\n');
  expect(await at(81, 120)).toEqual({ rows: 2, accepted: 2, open: [] });
});

it('takes a last row without a line end in time for its seal', async () => {
  const { path, at } = await watched();
  for (const [minute, lands] of [
    [0, 100],
    [1, 175],
    [2, 236],
  ]) {
    writeFileSync(path(`${minute}.csv`), (HEADER + rowsOf(minute)).trim());
    await at(lands, lands + 3, 120 + 60 * minute);
  }
  expect(await at(241)).toEqual({ rows: 6, accepted: 6, open: [] });
});

it.each([
  ['completed', (path, packed) => writeFileSync(path, packed), []],
  ['left so', () => {}, ['files']],
])('refuses a file that is cut short only if it stays so: %s', async (_, finish, open) => {
  const { path, at } = await watched();
  const packed = gzipSync(HEADER + [0, 1, 2].map(rowsOf).join(''));
  writeFileSync(path('a.csv.gz'), packed.subarray(0, -8));
  expect((await at(10, 13, 60, 120)).open).toEqual([]);
  finish(path('a.csv.gz'), packed);
  expect(await at(125, 135, 180, 240)).toEqual({ rows: 6, accepted: 6, open });
});

it('counts the rows of a file once although it is rotated and then packed', async () => {
  const { path, at } = await watched();
  writeFileSync(path('live.csv'), HEADER + rowsOf(0));
  await at(65, 68, 120);
  appendFileSync(path('live.csv'), rowsOf(1));
  renameSync(path('live.csv'), path('old.csv'));
  writeFileSync(path('live.csv'), HEADER + rowsOf(2));
  await at(170, 180);
  writeFileSync(path('old.csv.gz'), gzipSync(readFileSync(path('old.csv'))));
  rmSync(path('old.csv'));
  expect(await at(190, 240)).toEqual({ rows: 6, accepted: 6, open: [] });
});
