import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { csvFormatRows } from 'd3-dsv';
import { beforeAll, describe, expect, it } from 'vitest';
import { writeSimulation } from '../../../lib/simulate/write.js';
import { check, feedwatch, hasRealData, REAL_DATA, scratch } from '../../support/command.js';
import { column, drawn, saved, tour, useBrowser, visit } from './browser.js';

const open = useBrowser();
const reportOf = ({ out }) => join(out, 'report.html');

describe('the report of a check', () => {
  let run = null;
  let paths = null;
  let names = null;
  beforeAll(async () => {
    const faults = [
      { kind: 'outage', session: -2, at: '11:00', minutes: 10 },
      { kind: 'bad-tick', session: -1, at: '14:00', entities: ['103'], size: 1.2 },
    ];
    const written = await writeSimulation({ out: scratch(), stocks: 30, sessions: 9, faults });
    ({ paths } = written);
    names = written.simulation.stocks.map(({ ticker }) => ticker);
    run = check(paths.bars, '--config', paths.config, '--reference', paths.reference);
  });

  it('leads from the verdict to an incident, its plot, stocks and files, by keyboard alone', async () => {
    const page = await open(reportOf(run));
    expect(await page.textContent('h1')).toMatch(new RegExp(`^${run.alerts.length} incidents? to look at`));
    const onIncident = () => page.evaluate(() => document.activeElement.hash?.startsWith('#incident/'));
    for (let presses = 0; presses < 15 && !(await onIncident()); presses++) await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await page.waitForSelector('h1:focus');
    expect(await page.textContent('h1')).toBe('No bars from any stock');
    expect(await page.textContent('.facts')).toContain('Started2024-03-13 11:00');
    await drawn(page);
    expect(await page.getByRole('img', { name: 'Stocks reporting per minute' }).textContent()).toContain('11:00');
    expect(await column(page, 'the stocks involved')).toEqual(run.alerts[0].names.slice(0, 12));
    expect(await page.textContent('tbody tr')).toContain(join(paths.bars, `${run.alerts[0].entities[0]}.csv`));
  });

  it("draws each of the paper's figures, and fits a phone", async () => {
    const page = await open(reportOf(run), { viewport: { width: 360, height: 740 } });
    const charts = [];
    await tour(page, async (hash) => {
      charts.push(...(await page.$$eval('[role=img]:has(svg)', (all) => all.map((chart) => chart.ariaLabel))));
      expect(await page.evaluate(() => document.documentElement.scrollWidth), hash).toBe(360);
    });
    const figures = [
      /^Stocks reporting per minute$/,
      /minute: observed against expected/,
      /1,000 bars.*, by hour/,
      /over the baseline/,
      /^Bars per session/,
      /days on which they differ/,
      /daily high of \w+ against/,
      /ranked by/,
      /^Close of \w+ through/,
    ];
    for (const figure of figures) expect(charts).toContainEqual(expect.stringMatching(figure));
  });

  it('sorts and searches the stocks, and leads to each', async () => {
    const page = await open(reportOf(run));
    await visit(page, 'entities');
    expect(await column(page, 'stocks')).toEqual(run.entities.slice(0, 25).map(({ name }) => name));
    await page.getByRole('button', { name: 'Show more' }).click();
    await page.getByRole('button', { name: /^Stock/ }).click();
    expect(await column(page, 'stocks')).toEqual(names.toSorted());
    await page.getByRole('searchbox').fill(names[7].toLowerCase());
    await page.click('tbody a');
    await page.waitForSelector('h1:focus');
    expect(await page.textContent('h1')).toBe(names[7]);
  });

  it('follows the system into the dark, and switches back', async () => {
    const page = await open(reportOf(run), { colorScheme: 'dark' });
    const red = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
    expect(await red()).toBeLessThan(40);
    await page.getByRole('button', { name: /light and dark/ }).click();
    expect(await red()).toBeGreaterThan(220);
  });

  it('gives the command that draws a day which it left out', async () => {
    const page = await open(reportOf(run));
    await visit(page, 'entity', '110', '2024-03-05');
    const [, ...args] = (await page.textContent('pre')).split(' ');
    const { stdout } = feedwatch(args, { cwd: scratch() });
    const inspected = await open(/drawn in (.*)/.exec(stdout)[1]);
    expect(await inspected.textContent('h1')).toBe(names[9]);
    expect(await inspected.textContent('h2')).toBe('The session of 2024-03-05');
    expect(await inspected.getByRole('img', { name: /through the session/ }).count()).toBe(2);
  });

  it('says so when the file was cut short', async () => {
    const page = await open(
      saved(readFileSync(reportOf(run), 'utf8').replace(/(application\/gzip">.{400})[^<]*/, '$1')),
    );
    expect(await page.textContent('h1')).toMatch(/damaged/);
  });

  describe('feedwatch inspect', () => {
    it("gives the check's own flags for the day, with their baselines", () => {
      const { stdout } = feedwatch(['inspect', names[2].toLowerCase(), '--date', '2024-03-14', '--out', run.out]);
      const own = run.glitches.filter(({ entity, time }) => entity === '103' && time.startsWith('2024-03-14'));
      const tick = own.find(({ time }) => time.includes('T14:00'));
      expect(stdout).toContain(`, ${own.length} glitch`);
      expect(stdout).toContain(`14:00  ${tick.check} in ${tick.field}`);
      const [, expected, low, high] = new RegExp(`observed ${tick.observed}, expected (.*), range (.*) to (.*),`).exec(
        stdout,
      );
      for (const [name, shown] of Object.entries({ expected, low, high })) expect(shown / tick[name]).toBeCloseTo(1, 4);
    });

    it.each([
      [['NOPE', '--date', '2024-03-14'], /no stock called NOPE/],
      [['103', '--date', '2024-03-09'], /closed on 2024-03-09/],
      [['103', '--date', '2024-04-01'], /run from 2024-03-04 to 2024-03-14/],
      [['103', '--date', '2024-02-30'], /a date such as/],
      [['103', '--date', '2024-03-14', '--detector', 'tr'], /--detector needs the files/],
    ])('refuses %j', (args, message) => {
      expect(feedwatch(['inspect', ...args, '--out', run.out])).toMatchObject({
        status: 2,
        stderr: expect.stringMatching(message),
      });
    });
  });
});

it("keeps names from users' files as text, in a daily feed with words of its own", async () => {
  const names = ['</script><img src=x>', '__proto__', "a/b #1 100% it's"];
  const rows = names.flatMap((name, i) =>
    Array.from({ length: i === 0 ? 20 : 30 }, (_, day) => [
      name,
      `2024-01-${String(day + 1).padStart(2, '0')}`,
      day === 15 ? -1 : 100 + ((day * 7 + i) % 11),
    ]),
  );
  const [data, config] = ['sales.csv', 'feed.yaml'].map((name) => join(scratch(), name));
  writeFileSync(data, csvFormatRows([['shop', 'date', 'sold'], ...rows]));
  writeFileSync(
    config,
    'period: 1d\ninput: { entity: { column: shop } }\nwords: { entity: shop, record: total }\nfields: { sold: { min: 0 } }\n',
  );
  const run = check(data, '--config', config);
  expect(readFileSync(reportOf(run), 'utf8')).not.toContain('<img src=x>');
  const page = await open(reportOf(run));
  const headings = await tour(page, async () => {
    expect(await page.locator('img').count()).toBe(0);
    expect(await page.innerText('body')).not.toMatch(/stock|\bbars?\b|minute/i);
  });
  expect(headings).toContain('Shops');
  for (const name of names) {
    await visit(page, 'entity', name);
    expect(await page.textContent('h1')).toBe(name);
  }
});

it.skipIf(!hasRealData)(
  "shows the outage of 2019-08-12 on real bars' first screen, and its stocks a click away",
  async () => {
    const data = join(REAL_DATA, 'paper-layout');
    const page = await open(reportOf(check(join(data, 'bars'), '--entities', join(data, 'tickers.csv'))));
    const outage = page.getByRole('link', { name: /No bars.*2019-08-12 15:1/ });
    const { y, height } = await outage.boundingBox();
    expect(y + height).toBeLessThan(720);
    await outage.click();
    await page.waitForSelector('h1:focus');
    const listed = readFileSync(join(data, 'tickers.csv'), 'utf8').match(/\w+(?=,NYSE)/g);
    expect((await column(page, 'the stocks involved')).sort()).toEqual(listed.sort());
  },
);
