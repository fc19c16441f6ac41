import { describe, expect, it } from 'vitest';
import { BAR, counts, HEADER, lines, read } from './support.js';

const BERLIN = counts({ timezone: 'Europe/Berlin' });

async function timesOf(cells, input = {}, settings = BERLIN) {
  const text = lines('time;count', ...cells.map((cell) => `${cell};1`));
  const { records, rejections, refused } = await read(text, { settings: { ...settings, input } });
  return refused ?? [...records.map(({ time }) => time), ...rejections.map(({ reason }) => reason)];
}

describe('a time', () => {
  it.each([
    ...['2024-07-31 15:30', '2024-07-31T15:30:00', '2024-07-31T15:30:00.000', '2024/7/31 15:30', '2024.07.31 15:30:00'],
    ...['2024-07-31T13:30:00Z', '2024-07-31T13:30:00.000000000Z', '2024-07-31 09:30:00-04:00', '2024-07-31 09:30-04'],
    ...['2024-07-31 19:00:00 +0530', '2024-07-31 13:30:00 UTC', '2024-07-31 14:30:00 GMT+0100', '20240731T133000Z'],
    ...[
      '20240731 153000',
      '202407311530',
      '20240731153000',
      '31/07/2024 15:30',
      '7/31/2024 3:30:00 PM',
      '7/31/24 15:30',
    ],
    ...[
      '31.07.2024, 15:30',
      '31 Jul 2024 15:30',
      '31-Jul-24 15:30',
      'July 31, 2024 3:30 pm',
      'Wed, 31 Jul 2024 13:30:00 GMT',
    ],
    ...['1722432600', '1722432600.0', '1722432600000', '1722432600000000', '1722432600000000000', '45504.64583'],
  ])('may be written %s', async (cell) => {
    expect(await timesOf([cell, cell])).toEqual(Array(2).fill('2024-07-31T15:30:00+02:00'));
  });

  it.each([
    ...[
      '2024-02-30 10:00',
      '2024-13-01 10:00',
      '2024-07-31 25:00',
      '2024-07-31 10:60',
      '2024-07-31 10:0',
      'soon',
      '12',
    ],
    ...[
      '1969-12-31 10:00',
      '2200-01-01 10:00',
      '0024-07-31 10:00',
      '99999999999',
      '1.72243E+12',
      '2024-07-31 10:00 XYZ',
    ],
  ])('is rejected when it is %s', async (cell) => {
    expect(await timesOf(['2024-07-31 15:30', cell])).toEqual([
      expect.any(String),
      expect.stringContaining('the time'),
    ]);
  });

  it.each([
    [
      ['930', '1559'],
      ['09:30:00', '15:59:00'],
    ],
    [
      ['930', '155900'],
      ['00:09:30', '15:59:00'],
    ],
    [
      ['9', '15'],
      ['09:00:00', '15:00:00'],
    ],
    [
      ['12:05 AM', '12:05 PM'],
      ['00:05:00', '12:05:00'],
    ],
  ])('of day in a column of its own may be %j', async (clocks, expected) => {
    const { records } = await read(lines('date,time,count', ...clocks.map((clock) => `20240731,${clock},1`)), {
      settings: BERLIN,
    });
    expect(records.map(({ time }) => time.slice(11, 19))).toEqual(expected);
  });

  it('that stamps the end of a period is placed in that period', async () => {
    expect(await timesOf(['2024-07-31 15:30', '2024-07-31 24:00'], { stamp: 'end' })).toEqual([
      '2024-07-31T15:29:59+02:00',
      '2024-07-31T23:59:59+02:00',
    ]);
  });

  it('at midnight in any zone is a date, in a daily feed', async () => {
    const daily = counts({ period: '1d', timezone: 'America/New_York' });
    const cells = ['2024-07-31', '2024-07-31T00:00:00Z', '1722384000'];
    expect(await timesOf(cells, {}, daily)).toEqual(Array(3).fill('2024-07-31T00:00:00-04:00'));
  });
});

describe('the order of day and month', () => {
  it('is never guessed', async () => {
    expect(await timesOf(['01/02/2024 10:00'])).toMatch(
      /"01\/02\/2024" may be day-first or month-first.*input\.dateOrder/,
    );
    expect(await timesOf(['24/07/01 10:00'])).toMatch(/day-first or year-first/);
    expect(await timesOf(['13/01/2024 10:00', '01/13/2024 10:00'])).toMatch(/mix/);
  });

  it('comes from the setting, or from any date in the file that settles it', async () => {
    expect(await timesOf(['01/02/2024 10:00'], { dateOrder: 'day-first' })).toEqual(['2024-02-01T10:00:00+01:00']);
    const [first] = await timesOf([...Array(5000).fill('01/02/2024 10:00'), '01/13/2024 10:00']);
    expect(first).toBe('2024-01-02T10:00:00+01:00');
  });

  it("in a file overrules a layout's", async () => {
    const { records } = await read(lines(`01/02/2024,10:00,${BAR}`, `13/02/2024,10:00,${BAR}`));
    expect(records[0].time).toBe('2024-02-01T10:00:00-05:00');
  });
});

describe('when the clocks change', () => {
  const night = ['01:45', '02:00', '02:30', '02:00', '02:30', '03:00'].map((clock) => `2024-10-27 ${clock}`);
  const offsetsOf = async (cells, repeatedHour) =>
    (await timesOf(cells, { repeatedHour })).map((time) => time.at(-4)).join('');

  it('the repeated hour is rejected until a setting says which is meant', async () => {
    expect((await timesOf(night)).slice(2)).toEqual(Array(4).fill(expect.stringContaining('input.repeatedHour')));
    expect(await offsetsOf(night, 'first')).toBe('222221');
    expect(await offsetsOf(night, 'second')).toBe('211111');
    expect(await offsetsOf(night, 'both')).toBe('222111');
    expect(await offsetsOf(night.toReversed(), 'both')).toBe('111222');
  });

  it('the skipped hour is rejected', async () => {
    expect(await timesOf(['2024-03-31 03:00', '2024-03-31 02:30'])).toEqual([
      '2024-03-31T03:00:00+02:00',
      expect.stringContaining('skip'),
    ]);
  });

  it('neither matters to a feed that is closed then', async () => {
    const { records } = await read(lines(HEADER, `2024-11-03 01:30,${BAR}`, `2024-03-10 02:30,${BAR}`));
    expect(records).toHaveLength(2);
  });
});

describe('a warning names the likely setting', () => {
  const warningsOf = async (start, minutes) => {
    const rows = minutes.map((minute) => `${new Date(Date.parse(start) + minute * 60_000).toJSON()},${BAR}`);
    return (await read(lines(HEADER, ...rows))).warnings;
  };
  const EVERY = [0, 1, 2, 3, 4, 5, 6];

  it.each([
    ['2024-07-01T05:00-04:00', EVERY, 'calendar.extendedHours'],
    ['2024-07-01T01:00-04:00', EVERY, '`timezone`'],
    ['2024-07-06T10:00-04:00', EVERY, 'calendar: always'],
    ['2024-07-01T10:00-04:00', EVERY.map((step) => step * 5), 'period: 5m'],
    ['2024-07-01T10:00-04:00', EVERY.map((step) => step / 60), '1s apart'],
  ])('for rows from %s at %j', async (start, minutes, setting) => {
    expect(await warningsOf(start, minutes)).toEqual([expect.stringContaining(setting)]);
  });

  it('but not for a stock that trades thinly', async () => {
    expect(await warningsOf('2024-07-01T10:00-04:00', [0, 3, 10, 12, 19, 40, 44, 51])).toEqual([]);
  });
});
