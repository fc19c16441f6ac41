import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { check, feedwatch, folderOf, hasRealData, REAL_DATA, scratch } from '../support/command.js';

const HOUR = 3_600_000;
const wall = (time) => new Date(time).toJSON().slice(0, 16).replace('T', ' ');
const stepsFrom = (start, step, length) => Array.from({ length }, (_, at) => Date.parse(`${start}Z`) + at * step);
const wobble = (at, range) => ((at * 7919) % 1009) % range;

/** Runs init, and then check with what it wrote. The sample must be read whole and break no rule. */
function learn(sample, ...options) {
  const config = join(scratch(), 'feedwatch.yaml');
  const run = feedwatch(['init', sample, '--out', config, ...options]);
  expect(run).toMatchObject({ status: 0, stderr: '' });
  const { summary, glitches } = check(sample, '--config', config);
  expect(summary.rows).toBeGreaterThan(0);
  expect(summary).toMatchObject({ accepted: summary.rows - summary.duplicate, rejected: 0 });
  expect(glitches.filter(({ type, detail }) => type <= 2 && detail !== 'it holds no rows').slice(0, 3)).toEqual([]);
  const text = readFileSync(config, 'utf8');
  return { config, text, settings: parse(text), summary, glitches };
}

describe('feedwatch init', { timeout: 60_000 }, () => {
  const shops = [
    ['Soho', 'Manhattan', 'NY'],
    ['Dumbo', 'Brooklyn', 'NY'],
    ['Pier', 'Hoboken', 'NJ'],
  ];
  const sales = (change = (row) => row) => [
    'Sold At;Shop;City;State;Visitors;Buyers;Till (total);Receipt',
    ...stepsFrom('2024-01-08T00:00', HOUR, 14 * 24)
      .filter(
        (time) => new Date(time).getUTCDay() % 6 > 0 && wall(time).slice(11) >= '08' && wall(time).slice(11) < '18',
      )
      .flatMap((time, at) =>
        shops.map((shop, index) => {
          const visitors = 20 + wobble(at + index, 60);
          const row = [
            wall(time),
            ...shop,
            visitors,
            visitors - wobble(at, 15),
            `${5000 + at * 9},25`,
            `r${at}-${index}`,
          ];
          return change(row, at).join(';');
        }),
      ),
  ];

  it('learns the entity, hours, fields and rules of a feed with categories', () => {
    const { settings, text } = learn(folderOf({ 'sales.csv': sales() }));
    expect(settings).toMatchObject({
      period: '1h',
      calendar: { name: 'weekdays', open: '08:00', close: '18:00' },
      input: { time: 'Sold At', entity: { column: 'Shop' } },
      fields: {
        state: { type: 'category' },
        visitors: { type: 'integer', behaves: 'amount', min: 0 },
        till: { column: 'Till (total)', behaves: 'level' },
      },
    });
    expect(settings.rules.map(({ name }) => name)).toEqual([
      ...['known-city', 'known-state', 'buyers-at-most-visitors', 'till-never-falls', 'city-determines-state'],
    ]);
    expect(text).toContain('True in all 300 rows.');
    expect(text).toMatch(/Left out.*Receipt/);
  });

  it('writes rules that catch what the sample never did', () => {
    const { config, glitches: before } = learn(folderOf({ 'sales.csv': sales() }));
    const faults = { 40: [3, 'NJ'], 50: [3, 'CT'], 60: [5, 500], 70: [6, '1,25'] };
    const broken = sales((row, at) => (faults[at] && row[1] === 'Soho' ? row.with(...faults[at]) : row));
    const { glitches } = check(folderOf({ 'sales.csv': broken }), '--config', config);
    for (const name of ['known-state', 'city-determines-state', 'buyers-at-most-visitors', 'till-never-falls']) {
      expect([name, ...[before, glitches].map((found) => found.some(({ check }) => check === name))]).toEqual([
        name,
        false,
        true,
      ]);
    }
  });

  it('learns the zone from the hour that clocks skip, and the entity from folders', () => {
    const times = stepsFrom('2024-03-08T00:00', HOUR / 2, 240).filter(
      (time) => !wall(time).startsWith('2024-03-10 02'),
    );
    const rows = ['when,flow', ...times.map((time, at) => `${wall(time)},${wobble(at, 50)}`)];
    const { settings, summary } = learn(folderOf({ 'north/2024-03.csv': rows, 'south/2024-03.csv': rows }));
    expect(settings).toMatchObject({ period: '30m', timezone: 'America/New_York', input: { entity: 'folder' } });
    expect(summary.entities).toBe(2);
  });

  it('takes files that follow one another for one series, with or without a header', () => {
    const file = (start) => stepsFrom(start, HOUR, 48).map((time, at) => `${time / 1000},${wobble(at, 50) - 20.5}`);
    const { settings, summary } = learn(
      folderOf({ 'early.csv': file('2024-01-01T00:00'), 'late.csv': file('2024-01-03T00:00') }),
    );
    expect(settings).toMatchObject({ input: { time: 1 }, fields: { value: { column: 2, behaves: 'level' } } });
    expect(summary).toMatchObject({ entities: 1, rows: 96 });
  });

  it("knows bars, an exchange's hours, and a feed with no volume", () => {
    const times = ['15', '16', '17'].flatMap((day) => stepsFrom(`2024-01-${day}T08:00`, 300_000, 102));
    const rows = ['timestamp,open,high,low,close', ...times.map((time) => `${new Date(time).toJSON()},10,11,9,10.5`)];
    expect(learn(folderOf({ 'FTSE.csv': rows })).settings).toMatchObject({
      preset: 'minute-bars',
      period: '5m',
      timezone: 'Europe/London',
      calendar: { open: '08:00', close: '16:30' },
      fields: { volume: { required: false } },
    });
  });

  it('asks what it cannot tell, and writes the answer down', () => {
    const sample = folderOf({ 'a.csv': ['day,count', '01/02/2024,1', '02/02/2024,5', '03/02/2024,3'] });
    const out = join(scratch(), 'out.yaml');
    expect(feedwatch(['init', sample, '--out', out])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--input'),
    });
    expect(existsSync(out)).toBe(false);
    const { settings } = learn(sample, '--input', 'dateOrder: day-first', '--timezone', 'Europe/Paris');
    expect(settings).toMatchObject({ period: '1d', timezone: 'Europe/Paris', input: { dateOrder: 'day-first' } });
  });

  it("keeps a file's text as text", () => {
    const names = ['time', '"x\ndisable: [a] #"', '__proto__', 'in', '温度'];
    const rows = stepsFrom('2024-01-01T00:00', HOUR, 120).map(
      (time, at) => `${wall(time)},${at % 2 ? 'no' : '*a'},${wobble(at, 9)},${wobble(at, 7)},1.5`,
    );
    const { settings } = learn(folderOf({ 'a.csv': [names.join(), ...rows] }));
    expect(Object.keys(settings.fields)).toHaveLength(4);
    expect([settings.disable, settings.rules[0].oneOf]).toEqual([undefined, ['*a', 'no']]);
  });

  it('replaces a file only when told to', () => {
    const [sample, cwd] = [folderOf({ 'sales.csv': sales() }), folderOf({ 'feedwatch.yaml': ['name: mine'] })];
    const written = () => readFileSync(join(cwd, 'feedwatch.yaml'), 'utf8');
    expect(feedwatch(['init', sample], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--force'),
    });
    const printed = feedwatch(['init', sample, '--out', '-'], { cwd }).stdout;
    expect(written()).toBe('name: mine\n');
    feedwatch(['init', sample, '--force'], { cwd });
    expect(written()).toBe(printed);
  });

  it.skipIf(!hasRealData).each([
    ['taxi', { period: '30m', calendar: 'always', timezone: 'UTC' }],
    ['bikes-2024', { period: '15m', timezone: 'Europe/Berlin', input: { entity: 'folder', repeatedHour: 'first' } }],
    ['nse-2016', { timezone: 'Asia/Kolkata', calendar: { open: '09:15', close: '15:30', closed: ['2016-09-05'] } }],
    ['us-2018/bars/AAL.csv.gz', { period: '1m', timezone: 'America/New_York', calendar: 'nyse' }],
  ])('writes settings that the real feed in %s passes', (path, expected) => {
    expect(learn(join(REAL_DATA, path)).settings).toMatchObject(expected);
  });
});
