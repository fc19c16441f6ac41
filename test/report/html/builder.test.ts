import { createHash } from 'node:crypto';
import { beforeAll, describe, expect, it } from 'vitest';
import { listFiles } from '../../../lib/read/list-files.js';
import { Intake } from '../../../lib/replay/intake.js';
import { Replay } from '../../../lib/replay/replay.js';
import { ReportBuilder } from '../../../lib/report/html/builder.js';
import { LIMITS } from '../../../lib/report/html/limits.js';
import { reportDataOf } from '../../../lib/report/html/report-data.js';
import { writeSimulation } from '../../../lib/simulate/write.js';
import { scratch } from '../../support/command.js';
import { column, saved, tour, useBrowser, visit } from './browser.js';
import { barFeed, generatedDigests } from './digests.js';

const open = useBrowser();

function built(feed, digests) {
  const builder = new ReportBuilder(feed);
  for (const digest of digests) builder.add(digest);
  return builder;
}

async function replayed(feed, paths) {
  const intake = await Intake.of(feed, listFiles([paths.bars]), { workers: 1 });
  const replay = new Replay(intake, { draw: () => ['101'] });
  const results = [];
  for await (const result of replay.sessions()) results.push(result);
  await intake.close();
  return { results, ranking: replay.processor.ranking() };
}

describe('digests of a replay', () => {
  let feed = null;
  let paths = null;
  let results = null;
  let ranking = null;
  const digests = (of = results) => of.map((result) => reportDataOf(feed, result));
  beforeAll(async () => {
    const faults = [
      { kind: 'outage', session: -1, at: '11:00', minutes: 10 },
      { kind: 'bad-tick', session: -1, at: '14:00', entities: ['101'], size: 1.2 },
    ];
    const written = await writeSimulation({ out: scratch(), stocks: 12, sessions: 8, faults });
    ({ paths } = written);
    ({ feed } = written.simulation);
    ({ results, ranking } = await replayed(feed, paths));
  });

  it('give the same page after a trip through JSON', () => {
    expect(built(feed, JSON.parse(JSON.stringify(digests()))).html()).toBe(built(feed, digests()).html());
  });

  it("add up to the engine's own ranking", () => {
    const brief = ({ name, records, glitches, suspect }) => [name, records, glitches, suspect];
    expect(built(feed, digests()).data().entities.map(brief)).toEqual(ranking.entities.map(brief));
  });

  it("hold the glitches that a replay with TR finds, after the session's first record", async () => {
    const { session } = results.at(-1);
    const byTr = (await replayed(barFeed({ detector: 'tr' }), paths)).results.at(-1);
    const periods = [...byTr.glitches, ...byTr.explained]
      .filter(({ entity, check, field }) => entity === '101' && check === 'tr' && /^(open|high|low|close)$/.test(field))
      .map(({ time }) => session.starts.indexOf(time));
    const [{ panels }] = digests().at(-1).sketches;
    expect(new Set(panels[0].tr)).toEqual(new Set(periods.filter((period) => period > 0)));
    expect(panels[0].tr).toContain(270);
    expect(panels[0].glitched).toContain(270);
  });

  it('are refused out of order, or in another format', () => {
    expect(() => built(feed, digests().reverse())).toThrow(/out of order/);
    expect(() => built(feed, [{ ...digests()[0], format: 99 }])).toThrow(/another version/);
  });

  it('do not call a feed sound while it warms up', () => {
    const lenient = barFeed({ distortion: { suspectAbovePercent: 50 } });
    const levelAfter = (sessions) => built(lenient, digests(results.slice(0, sessions))).data().verdict.level;
    expect([0, 2, 7, 8].map(levelAfter)).toEqual(['unknown', 'unknown', 'ok', 'critical']);
  });

  it('draw part of a session, with its open incident and its late records', async () => {
    const today = results.at(-1);
    const periods = today.periods.slice(20, 95);
    const late = { entity: '102', time: periods[5].time, detected: periods[8].time, type: 1, check: 'late', field: '' };
    const soFar = {
      ...today,
      periods,
      hours: [],
      days: [],
      entitySeries: [],
      explained: [],
      glitches: [...periods.flatMap(({ glitches }) => glitches), late],
      incidents: periods.flatMap(({ incidents }) => incidents),
    };
    const page = await open(saved(built(feed, digests([soFar])).html()));
    expect(await tour(page)).toEqual(
      expect.arrayContaining(['1 incident to look at, 1 still open', 'No bars from any stock']),
    );
    await visit(page, 'arrivals');
    expect(await column(page, 'marked stretches')).toEqual(['2024-03-13 09:55 to 09:56', 'From 2024-03-13 11:00']);
    expect(await column(page, 'marked stretches', 2)).toEqual(['Late', 'Missing']);
  });

  it("name the fields and entities that an hour's distance came from", async () => {
    const last = results.at(-1);
    const distortion = { observed: 9, expected: 1, low: 0, high: 2, anomalous: true };
    const hours = [{ ...last.hours[0], distortion, sources: { fields: [['volume', 0.8]], entities: [['103', 0.6]] } }];
    const page = await open(
      saved(built(barFeed({ distortion: { measure: 'emd' } }), digests([{ ...last, hours }])).html()),
    );
    await visit(page, 'hours');
    expect(await column(page, 'unusual hours', 2)).toEqual(["Earth mover's distance"]);
    expect(await column(page, 'unusual hours', 6)).toEqual(['volume 80%103 60%']);
  });
});

it('gives a page for no sessions at all', async () => {
  const page = await open(saved(built(barFeed(), []).html()));
  expect(await tour(page)).toContain('Nothing was checked');
});

describe('size', () => {
  const feed = barFeed();

  it('is under 5 MB for 2,000 stocks over a year, with every stock and session in it', async () => {
    const html = built(feed, generatedDigests(feed, { stocks: 2000, sessions: 250 })).html();
    expect(Buffer.byteLength(html)).toBeLessThan(5e6);
    const page = await open(saved(html));
    await visit(page, 'entity', 'S1999');
    expect(await page.getByRole('img', { name: 'Bars per session' }).locator('circle').count()).toBe(250);
  });

  it('stays under 5 MB with file names that are long and all unlike', async () => {
    const digests = [...generatedDigests(feed, { stocks: 1000, sessions: 30 })];
    for (const [i, flag] of digests.flatMap(({ flags }) => flags).entries()) {
      flag.file = createHash('shake256', { outputLength: 400 }).update(`${i}`).digest('hex');
    }
    const html = built(feed, digests).html();
    expect(Buffer.byteLength(html)).toBeLessThan(5e6);
    expect(await (await open(saved(html))).innerText('main')).toContain('Some detail was left out');
  });

  it.each([
    [8000, 70],
    [20, 1000],
  ])(
    'stays under 5 MB for %i stocks over %i sessions, with whole totals and a word on what is left out',
    (stocks, sessions) => {
      const builder = built(feed, generatedDigests(feed, { stocks, sessions }));
      expect(Buffer.byteLength(builder.html())).toBeLessThan(5e6);
      const { totals, omissions, entities } = builder.data();
      expect(totals).toMatchObject({ sessions, entities: stocks, incidents: 5 * sessions, alerted: 2 * sessions });
      expect(entities).toHaveLength(Math.min(stocks, LIMITS.entities));
      expect(omissions.join(' ')).toMatch(
        stocks > 20 ? /3,000 stocks are not listed/ : /charts the latest \d+ of 1,000/,
      );
    },
  );
});
