import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, it } from 'vitest';
import { BAR, contentOf, HEADER, lines, read } from './support.js';

const TIMES = ['2024-07-01T09:30:00-04:00', '2024-07-01T09:31:00-04:00'];
const EXPECTED = { records: TIMES.map((time) => ['AAA', time, ...BAR]), rejections: [] };
const CSV = lines(HEADER, ...TIMES.map((time) => `${time},${BAR}`));
const NAMES = HEADER.split(',').slice(1);

const named = (names) => Object.fromEntries(names.map((name, at) => [name, BAR[at]]));
const RECORDS = TIMES.map((time) => ({ time, ...named(NAMES) }));
const SHORT = TIMES.map((time) => ({ t: Date.parse(time), ...named([...'ohlcv']) }));
const byTime = (value) => Object.fromEntries(TIMES.map((time) => [time, value]));
const byColumn = (names, column) => Object.fromEntries(names.map((name, at) => [name, column(BAR[at])]));

describe('JSON', () => {
  it.each([
    ['a list of records', 'AAA.json', RECORDS],
    ['a list of lists', 'AAA.json', TIMES.map((time) => [Date.parse(time), ...BAR])],
    ['Polygon', 'x.json', { ticker: 'AAA', status: 'OK', results: SHORT }],
    ["Polygon's grouped bars", 'x.json', { results: SHORT.map((bar) => ({ T: 'AAA', ...bar })) }],
    ['Alpaca', 'x.json', { bars: { AAA: SHORT }, next_page_token: null }],
    ['Twelve Data', 'x.json', { meta: { symbol: 'AAA' }, values: RECORDS }],
    [
      'Finnhub',
      'AAA.json',
      { s: 'ok', t: SHORT.map(({ t }) => t / 1000), ...byColumn([...'ohlcv'], (value) => [value, value]) },
    ],
    [
      'Alpha Vantage',
      'x.json',
      {
        'Meta Data': { '2. Symbol': 'AAA' },
        'Time Series (1min)': byTime(named(NAMES.map((name, at) => `${at + 1}. ${name}`))),
      },
    ],
    ['pandas by columns', 'AAA.json', byColumn(NAMES, byTime)],
    ['pandas by index', 'AAA.json', byTime(named(NAMES))],
    ['pandas split', 'AAA.json', { columns: NAMES, index: TIMES, data: [BAR, BAR] }],
    ['nested keys', 'AAA.json', TIMES.map((time) => ({ hd: { ts_event: time }, ...named(NAMES) }))],
  ])('is read as %s', async (_, path, document) => {
    for (const indent of [0, 2])
      expect(contentOf(await read(JSON.stringify(document, null, indent), { path }))).toEqual(EXPECTED);
  });

  it('gives the line on which a record starts', async () => {
    const { records } = await read(JSON.stringify({ note: '{[', data: RECORDS }, null, 1));
    expect(records.map(({ line }) => line)).toEqual([4, 12]);
  });

  it('is refused when it is cut short, or is an empty list', async () => {
    expect((await read(JSON.stringify(RECORDS, null, 1).slice(0, -20))).refused).toContain('not valid JSON');
    expect((await read('[]', { path: 'AAA.json' })).refused).toBe('it holds no rows');
  });
});

describe('JSON Lines', () => {
  const [first, second] = RECORDS.map((record) => JSON.stringify(record));

  it('is read with one record or more', async () => {
    expect(contentOf(await read(lines(first, second), { path: 'AAA.json' }))).toEqual(EXPECTED);
    expect((await read(first)).records).toMatchObject([{ line: 1, values: BAR }]);
  });

  it("takes Python's NaN for an empty cell", async () => {
    expect((await read(first.replace('1500', 'NaN'))).records[0].values[4]).toBeNaN();
  });

  it('loses only the lines that are bad', async () => {
    const { records, rejections } = await read(lines(first.slice(0, 30), first, '', '42', second), {
      path: 'AAA.jsonl',
    });
    expect([records.map(({ line }) => line), rejections.map(({ line }) => line)]).toEqual([
      [2, 5],
      [1, 4],
    ]);
  });

  it('finds a key that first turns up late', async () => {
    const early = JSON.stringify({ ...RECORDS[0], volume: undefined });
    const settings = { preset: 'minute-bars', fields: { volume: { required: false } } };
    const { records } = await read(lines(...Array(5000).fill(early), second), { settings });
    expect([records[0].values[4], records[5000].values[4]]).toEqual([Number.NaN, 1500]);
  });
});

describe('Parquet', () => {
  const parquet = (times, element) =>
    parquetWriteBuffer({
      columnData: [{ name: 'time', data: times }, ...NAMES.map((name, at) => ({ name, data: [BAR[at], BAR[at]] }))],
      schema: [
        { name: 'root', num_children: 6 },
        { name: 'time', ...element },
        ...NAMES.map((name) => ({ name, type: 'DOUBLE' })),
      ].map((column) => ({ repetition_type: 'REQUIRED', ...column })),
      rowGroupSize: 1,
    });
  const stamps = (isAdjustedToUTC, times) =>
    parquet(
      times.map((time) => BigInt(Date.parse(time)) * 1000n),
      { type: 'INT64', logical_type: { type: 'TIMESTAMP', isAdjustedToUTC, unit: 'MICROS' } },
    );

  it.each([
    ['instants', stamps(true, TIMES)],
    [
      'wall-clock times',
      stamps(
        false,
        TIMES.map((time) => time.replace('-04:00', 'Z')),
      ),
    ],
    [
      'nanoseconds',
      parquet(
        TIMES.map((time) => BigInt(Date.parse(time)) * 1_000_000n),
        { type: 'INT64' },
      ),
    ],
  ])('is read with %s', async (_, bytes) => {
    const result = await read(bytes, { path: 'AAA.snappy.parquet' });
    expect(contentOf(result)).toEqual(EXPECTED);
    expect(result.records.map(({ line }) => line)).toEqual([1, 2]);
  });

  it('is refused when it is cut short', async () => {
    expect((await read(stamps(true, TIMES).slice(0, -9))).refused).toContain('truncated');
  });
});

describe('compressed files', () => {
  const zip = (files) =>
    zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])));

  it('are known by their content', async () => {
    expect(contentOf(await read(gzipSync(CSV)))).toEqual(EXPECTED);
    expect(contentOf(await read(CSV, { path: 'AAA.csv.gz' }))).toEqual(EXPECTED);
    expect(contentOf(await read(zip({ 'AAA.csv': CSV, '__MACOSX/._AAA.csv': 'x' }), { path: 'x.zip' }))).toEqual(
      EXPECTED,
    );
  });

  it('give the whole rows before a cut, and say that the rest is lost', async () => {
    const rows = Array.from({ length: 2000 }, (_, at) => `${TIMES[0]},1,2,1,2,${1e6 + at}`);
    const { records, rejections, refused } = await read(gzipSync(lines(HEADER, ...rows)).subarray(0, 2500));
    expect([refused, rejections]).toEqual([expect.stringContaining('truncated'), []]);
    expect(records.at(-1).values[4]).toBe(1e6 + records.length - 1);
  });

  it('give every sound file of an archive, and name the one that is not', async () => {
    const { records, refused } = await read(
      zip({ 'A.csv': CSV, 'B.csv': '', 'C.csv.gz': gzipSync(CSV), README: 'Hi' }),
    );
    expect([records.map(({ entity }) => entity).join(''), refused]).toEqual(['AACC', 'in B.csv, it is empty']);
  });

  it('are held to the limit when unpacked', async () => {
    const large = CSV.repeat(10_000);
    for (const bytes of [gzipSync(large), zip({ 'A.csv': large }), zip({ 'A.csv.gz': gzipSync(large) })]) {
      expect(await read(bytes, { maxBytes: 2 ** 20 })).toMatchObject({
        rows: 0,
        refused: expect.stringContaining('when unpacked'),
      });
    }
  });

  it('are refused when a digit has changed within them', async () => {
    const stored = Buffer.from(zipSync({ 'A.csv': Buffer.from(CSV) }, { level: 0 }));
    for (const bytes of [stored, gzipSync(CSV, { level: 0 })]) {
      bytes.write('9', bytes.indexOf('1500'));
      expect(await read(bytes)).toMatchObject({ rows: 0, refused: expect.stringContaining('damaged') });
    }
  });

  it('that are workbooks are refused as such', async () => {
    expect((await read(zip({ '[Content_Types].xml': '<x/>' }), { path: 'a.xlsx' })).refused).toContain(
      'save it as CSV',
    );
  });
});

describe('what is not data', () => {
  it.each([
    ['_SUCCESS', ''],
    ['in/README.md', '# Bars'],
    ['in/.DS_Store', '\0\0'],
    ['in/', ''],
    ['AAA.csv.md5', 'abc'],
    ['manifest.json', '{}'],
    ['notes.txt', 'Bought in July, from a vendor.\nAsk before sharing.\n'],
    ['tickers.csv', 'StockID,Ticker\n1,V\n2,C\n'],
  ])('%s is skipped', async (path, text) => {
    expect(await read(text, { path })).toMatchObject({ rows: 0, skipped: expect.any(String) });
  });

  it.each([
    ['', 'empty'],
    ['\0'.repeat(100), 'binary'],
    ['<html><body>Too many requests</body></html>', 'Too many requests'],
    ['{"error": "rate limit", "status": 429}', 'error, status'],
  ])('a data file that holds %j is refused', async (text, why) => {
    expect((await read(text)).refused).toContain(why);
  });

  it('a header alone is refused, unless the name dates it, as a quiet minute or day would be', async () => {
    expect((await read(lines(HEADER))).refused).toBe('it holds no rows');
    expect(contentOf(await read(lines(HEADER), { path: '2024-03-04/AAA.csv' }))).toEqual({
      records: [],
      rejections: [],
    });
  });
});
