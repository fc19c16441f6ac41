import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { UserError } from '../../lib/feed/errors.js';
import { dayOf } from '../../lib/feed/time.js';
import { readEntityTable } from '../../lib/read/entity-table.js';
import { listFiles } from '../../lib/read/list-files.js';
import { readReference } from '../../lib/read/reference.js';
import { feedOf, lines } from './support.js';

describe('the entity table', () => {
  const tableOf = (...rows) => readEntityTable('table.csv', Buffer.from(lines(...rows)));

  it.each([
    [['StockID,StockTickerName,Exchange', '968,HAL,NYSE'], { Exchange: 'NYSE' }],
    [['\ufeffOur stocks;;', '', 'Exchange;Ticker;ID', 'NYSE; HAL ;968', ';;'], { Exchange: 'NYSE' }],
    [['968,HAL'], {}],
    [['id,name', '968.0,HAL'], {}],
  ])('is read from %j', (rows, attributes) => {
    expect(tableOf(...rows)).toEqual([{ id: '968', name: 'HAL', attributes }]);
  });

  it('may be a plain list', () => {
    for (const table of [tableOf('symbol', 'A', 'B'), tableOf('A', 'B')]) {
      expect(table.map(({ id, name }) => id + name)).toEqual(['AA', 'BB']);
    }
  });

  it('keeps an attribute called __proto__ as data', () => {
    expect(Object.keys(tableOf('id,name,__proto__', '1,A,x')[0].attributes)).toEqual(['__proto__']);
  });

  it.each([
    [['id,name', '1,A', '1,B'], /line 3.*listed again/],
    [['id,name', ',A'], /line 2.*id is empty/],
    [['id,name', '1,A,B'], /line 2.*3 cells/],
    [[''], /empty/],
  ])('is refused for %j', (rows, why) => {
    expect(() => tableOf(...rows)).toThrow(UserError);
    expect(() => tableOf(...rows)).toThrow(why);
  });
});

describe('a reference', () => {
  const referenceOf = (path, rows, settings = {}) => readReference(path, Buffer.from(lines(...rows)), feedOf(settings));

  it.each([
    [
      'AAA.csv',
      [
        'Date,High,Low,Open,Close,Volume,Adj Close',
        '2024-03-01,4,1,2,3,1000,2.5',
        '2024-03-04,null,null,null,null,null,null',
      ],
    ],
    ['nasdaq-daily-AAA.csv', ['Date,Close/Last,Volume,Open,High,Low', '03/01/2024,$3.00,"1,000",$2.00,$4.00,$1.00']],
    ['all.csv', ['symbol,timestamp,open,high,low,close,volume', 'AAA,2024-03-01T00:00:00Z,2,4,1,3,1000']],
  ])('is read from %s', async (file, rows) => {
    const values = { open: 2, high: 4, low: 1, close: 3, volume: 1000 };
    expect(await referenceOf(file, rows)).toEqual([{ symbol: 'AAA', day: dayOf('2024-03-01'), values, file, line: 2 }]);
  });

  it("has settings of its own, apart from the feed's files", async () => {
    const rows = ['Date,High,Low', '01/02/2024,4,1'];
    const input = { dateOrder: 'month-first', entity: { name: 'x' } };
    await expect(referenceOf('AAA.csv', rows, { input })).rejects.toThrow('input.reference.dateOrder');
    const found = await referenceOf('AAA.csv', rows, { input: { ...input, reference: { dateOrder: 'day-first' } } });
    expect(found).toMatchObject([{ symbol: 'AAA', day: dayOf('2024-02-01') }]);
  });

  it.each([
    [['Date,High,Low', '2024-03-01,high,1'], /line 2/],
    [['Date,Close', '2024-03-01,1'], /no column for high, low/],
    [['Date,High,Low', '2024-03-01 10:00,2,1', '2024-03-01 10:01,2,1'], /one row a day/],
  ])('is refused for %j', async (rows, why) => {
    await expect(referenceOf('AAA.csv', rows)).rejects.toThrow(why);
  });

  it('has no rows in a file that is not data', async () => {
    expect(await referenceOf('README.md', ['Daily bars'])).toEqual([]);
  });
});

describe('listing files', () => {
  it('gives each once, in order, through overlaps, links and loops', () => {
    const root = mkdtempSync(join(tmpdir(), 'feedwatch-'));
    onTestFinished(() => rmSync(root, { recursive: true }));
    mkdirSync(join(root, 'b'));
    writeFileSync(join(root, 'b/x.csv'), 'abc');
    writeFileSync(join(root, 'a.csv'), '');
    symlinkSync(root, join(root, 'b/loop'));
    symlinkSync(join(root, 'b/x.csv'), join(root, 'a-link.csv'));
    const listed = listFiles([join(root, 'b/x.csv'), root]).map(({ path, size }) => [relative(root, path), size]);
    expect(listed).toEqual([
      ['a.csv', 0],
      ['b/x.csv', 3],
    ]);
  });

  it('leaves out the files that a filter refuses, also where a link leads to them', () => {
    const root = mkdtempSync(join(tmpdir(), 'feedwatch-'));
    onTestFinished(() => rmSync(root, { recursive: true }));
    for (const name of ['old.csv', 'new.csv']) writeFileSync(join(root, name), '');
    symlinkSync(join(root, 'old.csv'), join(root, 'link.csv'));
    const listed = listFiles([root, join(root, 'new.csv')], { takes: ({ path }) => !path.endsWith('old.csv') });
    expect(listed.map(({ path }) => relative(root, path))).toEqual(['new.csv']);
  });

  it('names a path that does not exist', () => {
    expect(() => listFiles(['no/such/folder'])).toThrow(/no\/such\/folder does not exist/);
  });
});
