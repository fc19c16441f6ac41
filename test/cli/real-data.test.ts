import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { beforeAll, describe, expect, it } from 'vitest';
import { check, hasRealData, REAL_DATA, ROOT } from '../support/command.js';

const data = (path) => join(REAL_DATA, path);
const example = (name, folder) => check(data(folder), '--config', join(ROOT, 'examples', `${name}.yaml`));
const on = (alerts, date) => alerts.filter(({ detected }) => detected.startsWith(date));
const DAY = 86_400_000;

describe.skipIf(!hasRealData)('284 stocks of 2018', () => {
  it('have their duplicates and their five mismatched highs found, and adjusted references named once', () => {
    const { summary, glitches, alerts } = check(data('us-2018/bars'), '--reference', data('us-2018/daily'));
    expect(alerts.filter(({ kind }) => !kind.startsWith('reference')).length).toBeLessThanOrEqual(7);
    expect(summary).toMatchObject({ rows: 4_813_978, duplicate: 11_695, rejected: 0, unmatchedSymbols: [] });
    const named = (name) => glitches.filter((glitch) => glitch.check === name && glitch.field === 'high');
    const highs = named('reference').map(({ entity, time }) => `${entity} ${time.slice(5, 10)}`);
    expect(highs).toEqual(['ULTA 03-13', 'ORCL 03-14', 'CTL 03-23', 'T 03-23', 'ACN 03-29']);
    expect(named('reference-adjustment').map(({ entity }) => entity)).toEqual(['GE', 'HON', 'TJX']);
  });
});

describe.skipIf(!hasRealData)("two years in the paper's layout", () => {
  const table = ['--entities', data('paper-layout/tickers.csv')];
  const run = {};
  beforeAll(() => {
    Object.assign(run, check(data('paper-layout/bars'), ...table));
  });

  it('are read whole, with few alerts and none on a short day', () => {
    expect(run.summary).toMatchObject({ rows: 2_709_793, accepted: 2_709_793, sessions: 505 });
    expect(run.alerts.length).toBeLessThanOrEqual(14);
    for (const date of ['2019-07-03', '2019-11-29', '2019-12-24', '2020-11-27', '2020-12-24'])
      expect(on(run.alerts, date)).toEqual([]);
  });

  it('show the outage of the NYSE-listed stocks in its first minute', () => {
    expect(on(run.alerts, '2019-08-12')[0]).toMatchObject({
      detected: '2019-08-12T15:16:00-04:00',
      explanation: expect.stringMatching(/^All 9 stocks have Exchange = NYSE/),
    });
  });

  it('show each market halt once, and both splits', () => {
    for (const day of ['09', '12', '16', '18'])
      expect(on(run.alerts, `2020-03-${day}`).filter(({ kind }) => kind === 'outage')).toHaveLength(1);
    const splits = on(run.alerts, '2020-08-31').map(({ summary }) => summary);
    expect(splits).toEqual(['AAPL: probable 4-for-1 split', 'TSLA: probable 5-for-1 split']);
  });

  it('show the early close of July 3 on a calendar without holidays', () => {
    const { alerts, hours } = check(data('paper-layout/bars'), '--calendar', 'weekdays');
    expect(on(alerts, '2019-07-03')).toMatchObject([{ kind: 'outage', started: expect.stringMatching(/T13:0[01]/) }]);
    expect(hours.find(({ hour }) => hour.startsWith('2019-07-03T15')).rateAnomalous).toBe('true');
  });
});

/** Each counter's gaps and runs of zeros of a day or more, straight from its files. */
function longOutages(folder) {
  return readdirSync(folder).flatMap((entity) => {
    const rows = readdirSync(join(folder, entity))
      .flatMap((name) =>
        gunzipSync(readFileSync(join(folder, entity, name)))
          .toString()
          .trim()
          .split('\n')
          .slice(1),
      )
      .map((line) => line.split(','));
    const alive = rows
      .filter(([, count]) => count > 0)
      .map(([stamp]) => Date.parse(`${stamp.replace(' ', 'T')}+01:00`));
    const ends = [...alive.sort((a, b) => a - b), Date.parse('2024-12-31T00:00+01:00')];
    return ends.flatMap((to, i) => (to - ends[i - 1] > DAY ? { entity, from: ends[i - 1], to } : []));
  });
}

describe.skipIf(!hasRealData)('the examples', () => {
  it('nse: no row is rejected, and indices raise no volume glitch', () => {
    const { summary, glitches } = example('nse', 'nse-2016');
    expect(summary).toMatchObject({ rows: 216_000, accepted: 216_000 });
    expect(glitches.filter(({ entity, field }) => entity.startsWith('NIFTY') && field === 'volume')).toEqual([]);
  });

  it('bikes: every long outage is in an incident, and each month-end gap alerts once', () => {
    const { alerts } = example('bikes', 'bikes-2024');
    const outages = longOutages(data('bikes-2024'));
    const covers = ({ entities, started, resolved }, { entity, from, to }) =>
      entities.includes(entity) && Date.parse(started) < to && (resolved === null || Date.parse(resolved) > from);
    expect(outages.length).toBeGreaterThan(20);
    expect(outages.filter((outage) => !alerts.some((alert) => covers(alert, outage)))).toEqual([]);
    const monthEnds = ['04-30', '05-31', '06-30', '07-31', '08-31', '09-30', '10-31', '11-30', '12-31'].map((day) =>
      on(alerts, `2024-${day}`),
    );
    expect(monthEnds.map((found) => found.map(({ kind }) => kind))).toEqual(monthEnds.map(() => ['outage']));
    const others = alerts.filter(
      (alert) =>
        !monthEnds.flat().includes(alert) &&
        !(/outage|silent|zeros/.test(alert.kind) && outages.some((outage) => covers(alert, outage))),
    );
    expect(others.length).toBeLessThanOrEqual(26);
  });

  it("taxi: four of Numenta's five labelled events alert within two days, with at most ten other alerts", () => {
    const { alerts } = example('taxi', 'taxi');
    const events = ['2014-11-02', '2014-11-27', '2014-12-25', '2015-01-01', '2015-01-27'].map(Date.parse);
    const near = ({ detected }, event) => Math.abs(Date.parse(detected.slice(0, 10)) - event) <= 2 * DAY;
    expect(events.filter((event) => alerts.some((alert) => near(alert, event))).length).toBeGreaterThanOrEqual(4);
    expect(alerts.filter((alert) => !events.some((event) => near(alert, event))).length).toBeLessThanOrEqual(10);
  });
});
