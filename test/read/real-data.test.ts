import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { listFiles } from '../../lib/read/list-files.js';
import { readFile } from '../../lib/read/read-file.js';
import { readReference } from '../../lib/read/reference.js';
import { counts, feedOf, read } from './support.js';

const DATA = '../shared/data';

describe.skipIf(!existsSync(DATA))('real files', () => {
  const bikes = {
    timezone: 'Europe/Berlin',
    fields: { count: { column: 2 } },
    input: { entity: 'folder', repeatedHour: 'first' },
  };

  it.each([
    ['us-2018/bars', {}, 4_813_978, 284],
    ['paper-layout', {}, 2_709_793, 14],
    [
      'nse-2016',
      { timezone: 'Asia/Kolkata', calendar: { name: 'weekdays', open: '09:15', close: '15:30' } },
      216_000,
      32,
    ],
    ['bikes-2024', counts(bikes), 401_475, 12],
    ['taxi', { period: '30m', fields: { value: {} } }, 10_320, 1],
  ])(
    'in %s are read whole, with no complaint but of an empty file',
    { timeout: 60_000 },
    async (folder, settings, rows, entities) => {
      const feed = feedOf(settings);
      const names = new Set();
      let total = 0;
      for (const { path } of listFiles([`${DATA}/${folder}`])) {
        const report = await readFile(path, readFileSync(path), feed, (batch) => {
          for (const name of batch.entities) names.add(name);
        });
        const refused = path.endsWith('NIFTYJUNIOR.csv.gz') ? 'it holds no rows' : undefined;
        expect([report.rejections, report.warnings, report.refused]).toEqual([[], [], refused]);
        total += report.rows;
      }
      expect([total, names.size]).toEqual([rows, entities]);
    },
  );

  it('of every vendor give sound bars with no settings', async () => {
    const files = listFiles([`${DATA}/vendors`]);
    expect(files.length).toBeGreaterThan(14);
    for (const { path } of files) {
      const { records, rejections, refused } = await read(readFileSync(path), { path });
      const unsound = records.filter(
        ({ values: [open, high, low, close] }) => !(low <= Math.min(open, close) && high >= Math.max(open, close)),
      );
      expect([path, records.length > 0, unsound, rejections, refused]).toEqual([path, true, [], [], undefined]);
    }
  });

  it("of Yahoo's and Nasdaq's are references", async () => {
    const symbols = new Set();
    for (const { path } of listFiles([`${DATA}/us-2018/daily`, `${DATA}/vendors/nasdaq-daily-AAPL.csv`])) {
      symbols.add((await readReference(path, readFileSync(path), feedOf()))[0].symbol);
    }
    expect(symbols.size).toBe(181);
  });
});
