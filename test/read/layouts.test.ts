import { describe, expect, it } from 'vitest';
import { BAR, contentOf, counts, feedOf, HEADER, lines, read } from './support.js';

const OPEN = '2024-07-01T09:30:00-04:00';
const EPOCH = Date.parse(OPEN);
const OHLCV = BAR.join();

describe('a file in a known layout needs no settings', () => {
  it.each([
    ['the paper', 'AAA.csv', lines(`2024-07-01 09:30,2,${OHLCV}`)],
    ['date and time apart', 'AAA.csv', lines('date,ToD,open,high,low,close,volume', `2024-07-01,09:30:00,${OHLCV}`)],
    [
      'Alpaca',
      'x.csv',
      lines('symbol,timestamp,open,high,low,close,volume,vwap', `AAA,2024-07-01 13:30:00+00:00,${OHLCV},1`),
    ],
    [
      'Polygon',
      'x.csv',
      lines('ticker,volume,open,close,high,low,window_start', `AAA,1500,10.5,10.125,11.25,9.75,${EPOCH}000000`),
    ],
    ['Kibot', 'AAA.txt', lines(`07/01/2024,09:30,${OHLCV}`)],
    ['MetaTrader 4', 'AAA.csv', lines(`2024.07.01,09:30,${OHLCV}`)],
    [
      'MetaTrader 5',
      'AAA.csv',
      lines(
        '<DATE>\t<TIME>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\t<VOL>',
        `2024.07.01\t09:30:00\t${BAR.join('\t')}\t0`,
      ),
    ],
    [
      'Stooq',
      'aaa.us.txt',
      lines(
        '<TICKER>,<PER>,<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>,<OPENINT>',
        `AAA.US,1,20240701,153000,${OHLCV},0`,
      ),
    ],
    [
      'Xetra',
      'x.csv',
      lines(
        'ISIN,Mnemonic,SecurityID,Date,Time,StartPrice,MaxPrice,MinPrice,EndPrice,TradedVolume',
        `"X1","AAA",7,2024-07-01,13:30,${OHLCV}`,
      ),
    ],
    ['Binance', 'AAA-1m-2024-07.csv', lines(`${EPOCH},${OHLCV},${EPOCH + 59_999},1.5,7,2.5,3.5,0`)],
    ['Kraken', 'AAA.csv', lines(`${EPOCH / 1000},${OHLCV},7`)],
    ['FirstRate', 'AAA_1min.txt', lines(`2024-07-01 09:30:00,${OHLCV}`)],
    ['Lean', 'aaa/20240701_trade.csv', lines('34200000,105000,112500,97500,101250,1500')],
    [
      'Databento, raw',
      'x.csv',
      lines(
        'ts_event,rtype,instrument_id,open,high,low,close,volume,symbol',
        `${EPOCH}000000,33,5,10500000000,11250000000,9750000000,10125000000,1500,AAA`,
      ),
    ],
    ['Dukascopy', 'AAA.csv', lines('Gmt time,Open,High,Low,Close,Volume', `01.07.2024 13:30:00.000,${OHLCV}`)],
    [
      'Interactive Brokers',
      'AAA.csv',
      lines('date,open,high,low,close,volume', `20240701 08:30:00 US/Central,${OHLCV}`),
    ],
    [
      'yfinance',
      'x.csv',
      lines('Price,Open,High,Low,Close,Volume', 'Ticker,AAA,AAA,AAA,AAA,AAA', 'Datetime,,,,,', `${OPEN},${OHLCV}`),
    ],
    ['an unnamed index', 'AAA.csv', lines(',open,high,low,close,volume', `2024-07-01 09:30:00,${OHLCV}`)],
    ['a row number beside the time', 'AAA.csv', lines(`,${HEADER}`, `0,2024-07-01 09:30:00,${OHLCV}`)],
    [
      'units in the names',
      'AAA.csv',
      lines('Time,Open ($),High ($),Low ($),Close ($),Volume (shares)', `${OPEN},${OHLCV}`),
    ],
    ['the date in the path', 'date=2024-07-01/AAA.csv', lines(HEADER, `09:30,${OHLCV}`)],
  ])('%s', async (_, path, text) => {
    expect(contentOf(await read(text, { path }))).toEqual({ records: [['AAA', OPEN, ...BAR]], rejections: [] });
  });

  it('says what it assumed, and lets a setting overrule it', async () => {
    const text = lines('20240701 083000;1.1;1.2;1.0;1.1;0');
    const assumed = await read(text);
    expect(assumed.records[0].time).toBe(OPEN);
    expect(assumed.assumptions).toEqual([expect.stringMatching(/HistData.*input\.timezone/)]);
    const set = await read(text, { settings: { input: { timezone: 'America/New_York' } } });
    expect([set.records[0].time, set.assumptions]).toEqual(['2024-07-01T08:30:00-04:00', []]);
  });

  it('gives stocks that yfinance puts side by side rows of their own', async () => {
    const { records, rows } = await read(
      lines(
        'Price,Close,Close,High,High,Low,Low,Open,Open,Volume,Volume',
        'Ticker,A,B,A,B,A,B,A,B,A,B',
        'Datetime,,,,,,,,,,',
        '2024-07-01 09:30,4,14,2,12,3,13,1,11,5,15',
        '2024-07-01 09:31,,24,,22,,23,,21,,25',
      ),
    );
    expect(records.map(({ entity, line, values }) => [entity, line, values.join()])).toEqual([
      ['A', 4, '1,2,3,4,5'],
      ['B', 4, '11,12,13,14,15'],
      ['B', 5, '21,22,23,24,25'],
    ]);
    expect(rows).toBe(3);
  });

  it("does not take whole-number opens for the paper's second column", async () => {
    const { records } = await read(
      lines(...[0, 1, 2].map((minute) => `2024-07-01 09:3${minute},100,102,99,101,5000,12`)),
    );
    expect(records[0].values).toEqual([100, 102, 99, 101, 5000]);
  });

  it.each([
    ['a high below the low', '2024-07-01 09:30,2,10,8,12,10,100', 1],
    ['a word for a price', '2024-07-01 09:30,2,ten,11,9,10,100', 0],
    ['a cell too few', '2024-07-01 09:30,2,10.5,11,9,10', 0],
  ])("keeps to the paper's layout when its only row has %s", async (_, row, accepted) => {
    const { records, rejections, rows, header } = await read(lines(row));
    expect([records.length, rows, header]).toEqual([accepted, 1, "The paper's layout"]);
    for (const rejection of rejections) expect(rejection).toMatchObject({ time: EPOCH, ownTime: true, entity: 'AAA' });
  });
});

describe('columns', () => {
  it('are found by position, and the header is then the same for every file', async () => {
    const settings = counts({ fields: { count: { column: 2 } }, input: { entity: 'folder' } });
    const file = (id) =>
      read(lines(`Datetime,${id} (Main Street),status`, '2024-01-01 00:15,4,0'), {
        path: `${id}/2024-01.csv`,
        settings,
      });
    const [one, other] = [await file('100'), await file('200')];
    expect(other.records).toMatchObject([{ entity: '200', values: [4] }]);
    expect(one.header).toBe(other.header);
  });

  it('of a file with no header are named by a setting, or given by position', async () => {
    const text = lines('7,north,2024-01-01 00:15');
    expect((await read(text, { settings: counts() })).refused).toContain('input.columns');
    const named = counts({ input: { columns: ['count', 'sensor', 'time'] } });
    const placed = counts({ fields: { count: { column: 1 } }, input: { time: 3, entity: { column: 2 } } });
    for (const settings of [named, placed]) {
      expect((await read(text, { settings })).records).toMatchObject([{ entity: 'north', line: 1, values: [7] }]);
    }
  });

  it('are read without a few of the fields, and refused without most', async () => {
    const text = lines('time,open,high,low,close', '2024-07-01 09:30,1,2,3,4');
    expect((await read(text)).records[0].values).toEqual([1, 2, 3, 4, Number.NaN]);
    expect((await read(lines('time,close', '2024-07-01 09:30,4'))).refused).toMatch(
      /no column for open.*required: false/,
    );
    const { records } = await read(text, {
      settings: { preset: 'minute-bars', fields: { volume: { required: false } } },
    });
    expect(records[0].values).toEqual([1, 2, 3, 4, Number.NaN]);
  });

  it('with one name twice are refused', async () => {
    expect((await read(lines(`${HEADER},close`, `${OPEN},${OHLCV},3`))).refused).toContain('two columns "close"');
  });

  it('follow a header that changes within a file', async () => {
    const row = `${OPEN},${OHLCV}`;
    const result = await read(
      lines(HEADER, row, HEADER, row, 'volume,close,low,high,open,time', row.split(',').reverse().join()),
    );
    expect(result.records.map(({ values }) => values)).toEqual([BAR, BAR, BAR]);
    expect([result.rows, result.warnings]).toEqual([3, ['The header changes within a file.']]);
  });
});

describe('the entity', () => {
  const entityOf = async (path, entity, rest = {}) => {
    const { records, refused } = await read(lines(HEADER, `${OPEN},${OHLCV}`), {
      path,
      settings: { input: { entity }, ...rest },
    });
    return refused ?? records[0].entity;
  };

  it.each([
    ['bars/968.csv.gz', '968'],
    ['bars/2024.csv', '2024'],
    ['BRK.B.csv', 'BRK.B'],
    ['BRK-B (1).CSV', 'BRK-B'],
    ['x/DATA.csv', 'DATA'],
    ['2024-07-01/0930/968.csv', '968'],
    ['968_202407010930.csv', '968'],
    ['AAA_2024-07-01T09-30.csv', 'AAA'],
    ['AAA/2024-07-01.csv', 'AAA'],
    ['AAA/2024/07/20240701.csv', 'AAA'],
    ['AAA/data.csv', 'AAA'],
    ['intraday_1min_AAA.csv', 'AAA'],
    ['DAT_ASCII_EURUSD_M1_202407.csv', 'EURUSD'],
    ['symbol=AAA/year=2024/part-0000.csv', 'AAA'],
    ['C:\\feeds\\AAA.csv', 'AAA'],
  ])('in %s is %s', async (path, entity) => {
    expect(await entityOf(path)).toBe(entity);
  });

  it('is where the settings say', async () => {
    const path = 'in/AAA/x_1/0930.csv';
    expect(await entityOf(path, 'file')).toBe('0930');
    expect(await entityOf(path, 'folder')).toBe('x_1');
    expect(await entityOf(path, { pattern: '{entity}/*/*.csv' })).toBe('AAA');
    expect(await entityOf(path, { name: 'all' })).toBe('all');
    expect(await entityOf(path, { pattern: 'out/{entity}.csv' })).toContain('input.entity');
    expect(await entityOf(path, { column: 'stock' })).toContain('no column "stock"');
  });

  it('is known by its id where a file gives its name from the table', async () => {
    const feed = feedOf({}, [{ id: '968', name: 'HAL', attributes: {} }]);
    expect((await read(lines(HEADER, `${OPEN},${OHLCV}`), { path: 'HAL.csv', feed })).records[0].entity).toBe('968');
  });

  it('may be called NA or __proto__, and is the same however its accents are stored', async () => {
    const names = ['NA', '__proto__', 'Zo\u00eb', ' Zoe\u0308 '];
    const { records } = await read(lines(`symbol,${HEADER}`, ...names.map((name) => `${name},${OPEN},${OHLCV}`)));
    expect(records.map(({ entity }) => entity)).toEqual(['NA', '__proto__', 'Zo\u00eb', 'Zo\u00eb']);
  });
});
