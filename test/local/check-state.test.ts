import {
  appendFileSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { Feed } from '../../lib/feed/feed.js';
import { sum } from '../../lib/feed/lists.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { HOUR } from '../../lib/feed/time.js';
import { Random } from '../../lib/simulate/random.js';
import { scratch } from '../support/command.js';
import { Market, sizeOfFolder } from './support.js';

const FAULTS = [
  { kind: 'outage', session: -4, at: '09:50', minutes: 8 },
  { kind: 'bad-tick', session: -3, at: '09:59' },
  { kind: 'feed-unit', session: -2, at: '10:45', minutes: 15, size: 100 },
];

const all = (runs, kind) => runs.flatMap((run) => run[kind]);
const told = (run) => run.messages.flatMap(({ phase, incident }) => (incident ? `${incident.cause} ${phase}` : []));
const hundredfold = (bar) => ({
  ...bar,
  open: 100 * bar.open,
  high: 100 * bar.high,
  low: 100 * bar.low,
  close: 100 * bar.close,
});
const negative = (bar) => ({ ...bar, low: -bar.low });

function expectSameAsWhole(runs, whole) {
  for (const kind of ['glitches', 'explained', 'hours', 'messages']) expect(all(runs, kind), kind).toEqual(whole[kind]);
  expect(runs.at(-1).entities).toEqual(whole.entities);
  for (const count of ['rows', 'accepted', 'duplicate', 'outOfSession', 'rejected'])
    expect(sum(runs.map(({ summary }) => summary[count])), count).toBe(whole.summary[count]);
}

/** A market whose first sessions have been checked. */
async function checkedUpTo(count, options = {}) {
  const market = new Market(options);
  for (const session of market.sessions.slice(0, count)) market.write(session);
  await market.run();
  return market;
}

describe('runs one after another give the findings of one whole run', () => {
  it.each([
    ['the growing folder', (market) => market.bars],
    ['the newest day', (_, path) => path],
  ])('given %s', async (_, pathOf) => {
    const market = new Market({ faults: FAULTS });
    const runs = [];
    for (const session of market.sessions) {
      const path = market.write(session);
      appendFileSync(path, `101,${session.date} 09:40,x,1,1,1,1\n101,${session.date} 18:00,1,1,1,1,1\n`);
      runs.push(await market.run([pathOf(market, path)]));
    }
    const whole = await market.whole();
    expect(told(whole)).toEqual(expect.arrayContaining(['missing resolved', 'scale resolved']));
    expect(runs.map(({ summary }) => summary.files)).toEqual(runs.map(() => 1));
    expectSameAsWhole(runs, whole);
  });

  it.each([1, 2, 3])('when they end anywhere in a session: seed %i', async (seed) => {
    const market = new Market({ faults: FAULTS });
    const random = new Random(seed);
    const runs = [];
    for (const [i, session] of market.sessions.entries()) {
      const cuts = i < 7 ? [] : [random.integer(1, 40), random.integer(41, 80)];
      for (const [j, to] of [...cuts, session.periods].entries()) {
        market.write(session, { name: `${session.date}-${j}.csv`, from: cuts[j - 1], to });
        const until = seed === 1 && j < cuts.length ? session.starts[to] : undefined;
        if (i >= 6) runs.push(await market.run(undefined, { until }));
      }
    }
    expectSameAsWhole(runs, await market.whole());
  });

  it.each([
    ['at their end', (text) => text, 'csv'],
    ['and are packed again', gzipSync, 'csv.gz'],
    [
      'at their top',
      (text) => text.replace(/(?<=\n).*/s, (rows) => `${rows.trim().split('\n').reverse().join('\n')}\n`),
      'csv',
    ],
  ])("when each stock's file grows %s", async (_, form, extension) => {
    const market = new Market({ faults: FAULTS });
    const runs = [];
    for (const session of market.sessions.slice(6)) {
      for (const [stock, id] of market.scenario.ids.entries())
        writeFileSync(
          join(market.bars, `${id}.${extension}`),
          form(market.scenario.csv(0, session.starts[session.periods], [stock])),
        );
      runs.push(await market.run());
    }
    // A row's line changes when others are put above it.
    const unlined = (run) => ({
      ...run,
      ...Object.fromEntries(
        ['glitches', 'explained'].map((kind) => [kind, run[kind].map(({ line: _, ...rest }) => rest)]),
      ),
    });
    expectSameAsWhole(runs.map(unlined), unlined(await market.whole()));
    expect(runs.flatMap(({ summary }) => [...summary.revised, ...summary.warnings])).toEqual([]);
  });

  it('on a feed that never closes', async () => {
    const market = new Market();
    market.feed = new Feed(resolveSettings({ period: '1h', fields: { load: { max: 1000 } } }));
    const random = new Random(1);
    const runs = [];
    for (let from = 0; from < 240; from += 17) {
      const hours = Array.from({ length: 17 }, (_, i) => from + i).filter((hour) => hour < 200 || hour > 208);
      const lineOf = (hour, name) =>
        `${name},${new Date(Date.UTC(2024, 0, 1, hour)).toISOString()},${hour === 150 ? 5000 : random.integer(90, 110)}\n`;
      writeFileSync(
        join(market.bars, `${from + 1000}.csv`),
        `entity,time,load\n${hours.flatMap((hour) => [...'abc'].map((name) => lineOf(hour, name))).join('')}`,
      );
      runs.push(await market.run());
    }
    const whole = await market.whole();
    expect(told(whole)).toContain('missing resolved');
    for (const kind of ['glitches', 'hours']) expect(all(runs, kind)).toEqual(whole[kind]);
    expect(runs.flatMap(told)).toEqual(told(whole));
  });
});

describe('the gate', () => {
  const failing = (run) => run.failing.map(({ cause }) => cause);

  it("fails a new day's wrong unit, and passes again once that is over", async () => {
    const market = await checkedUpTo(9);
    const [wrong, partly, sound] = market.sessions.slice(9);
    market.write(wrong, { change: hundredfold });
    expect(failing(await market.run())).toEqual(['scale']);
    market.write(partly, { change: (bar) => (bar.time < partly.starts[45] ? hundredfold(bar) : bar) });
    const ending = await market.run();
    expect([told(ending), failing(ending)]).toEqual([['scale resolved'], ['scale']]);
    market.write(sound);
    expect(failing(await market.run())).toEqual([]);
  });

  it('fails a day that never came, once it is due', async () => {
    const market = await checkedUpTo(9);
    const run = await market.run(undefined, { until: market.sessions[9].date });
    expect([told(run), failing(run)]).toEqual([['missing opened'], ['missing']]);
  });

  it('fails a day whose rows stop early, and leaves the alert to the run that knows that no more came', async () => {
    const market = await checkedUpTo(9);
    market.write(market.sessions[9], { to: 40 });
    const early = await market.run();
    expect([told(early), failing(early), early.summary.warnings]).toEqual([
      [],
      ['missing'],
      [expect.stringContaining('before the close')],
    ]);
    market.write(market.sessions[10]);
    expect(told(await market.run())[0]).toBe('missing opened');
  });

  it('fails rows that are too old to be checked, and counts them', async () => {
    const market = await checkedUpTo(9);
    market.write(market.sessions[0], { name: 'again.csv', stocks: [0], to: 10 });
    const run = await market.run();
    expect([failing(run), run.summary.late]).toEqual([['late'], 10]);
  });

  it('fails a day that is stamped outside its session', async () => {
    const market = await checkedUpTo(9);
    market.write(market.sessions[9], { change: (bar) => ({ ...bar, time: bar.time + 8 * HOUR }) });
    expect(failing(await market.run())).toEqual(['clock']);
  });

  it('gives a repeated run the same results', async () => {
    const market = await checkedUpTo(9, { faults: FAULTS });
    market.write(market.sessions[9]);
    const [first, again] = [await market.run(), await market.run()];
    expect([failing(first), again.isRepeat]).toEqual([['missing'], true]);
    expect(failing(again)).toEqual(failing(first));
    for (const name of readdirSync(first.out))
      expect(readFileSync(join(again.out, name), 'utf8'), name).toBe(readFileSync(join(first.out, name), 'utf8'));
  });
});

describe('rows for sessions that are over', () => {
  const next = async (market, session) => {
    market.write(session);
    const [run, whole] = [await market.run(), await market.whole()];
    const ofDay = (rows, key) => rows.filter((row) => row[key].startsWith(session.date));
    expect(run.hours).toEqual(ofDay(whole.hours, 'hour'));
    expect(run.glitches).toEqual(ofDay(whole.glitches, 'detected'));
    expect(run.entities).toEqual(whole.entities);
  };

  it('are judged when they replace sound ones, and their correction is told', async () => {
    const market = await checkedUpTo(11);
    const [before, last] = market.sessions.slice(9);
    market.write(before, { change: (bar) => (bar.time >= before.starts[70] ? negative(bar) : bar) });
    market.write(last, { change: negative });
    const spoiled = await market.run();
    expect([spoiled.summary.revised, told(spoiled)]).toEqual([[before.date, last.date], ['invalid opened']]);
    expect(spoiled.summary.restated).toBe(spoiled.summary.rows);
    expect(spoiled.glitches.filter(({ check }) => check === 'restated')).toEqual([]);

    for (const session of [before, last]) market.write(session);
    const mended = await market.run();
    expect(mended.messages).toMatchObject([
      { key: spoiled.messages[0].key, phase: 'resolved', incident: { resolution: 'corrected' } },
    ]);
    expect(mended.failing).toEqual([]);
    await next(market, market.sessions[11]);
  });

  it('end the outage of a day that comes late', async () => {
    const market = await checkedUpTo(9);
    await market.run(undefined, { until: market.sessions[9].date });
    market.write(market.sessions[9]);
    const late = await market.run();
    expect([told(late), late.failing, late.summary.late > 0]).toEqual([['missing resolved'], [], true]);
    await next(market, market.sessions[10]);
  });

  it('keep one incident, under its id, when they only shorten its fault', async () => {
    const market = await checkedUpTo(9);
    const session = market.sessions[9];
    market.write(session, { to: 20 });
    const [{ key }] = (await market.run(undefined, { until: session.date })).messages;
    market.write(session, { to: 40 });
    const shortened = await market.run();
    expect([told(shortened), shortened.failing.map(({ id }) => id)]).toEqual([[], [key]]);
    market.write(market.sessions[10]);
    market.write(market.sessions[11]);
    expect((await market.run()).messages.filter(({ incident }) => incident)).toMatchObject([
      { key, phase: 'resolved' },
    ]);
  });

  it.each([
    ['of another kind', [], 45, ['scale opened', 'scale resolved']],
    ['of the same kind in one stock', [0], 0, ['scale opened', 'scale resolved']],
  ])('are told when their fault lies where one %s was over', async (_, stocks, gapTo, messages) => {
    const market = await checkedUpTo(9);
    const session = market.sessions[9];
    const during = (bar) => (bar.time >= session.starts[20] && bar.time < session.starts[45] ? hundredfold(bar) : bar);
    const path = join(market.bars, `${session.date}.csv`);
    const rowsOf = (from, to, only, change?) =>
      market.scenario.csv(session.starts[from], session.starts[to], only, change).replace(/.*\n/, '');
    const others = [...market.scenario.ids.keys()].filter((stock) => !stocks.includes(stock));
    const [open, end] = [gapTo ? 20 : 0, session.periods];
    writeFileSync(
      path,
      market.scenario.csv(0, 0) + rowsOf(0, open, others) + rowsOf(gapTo, end, others) + rowsOf(0, end, stocks, during),
    );
    expect(told(await market.run()).at(-1)).toMatch(/resolved/);
    market.write(session, { change: during });
    const revised = await market.run();
    expect([told(revised), revised.failing.map(({ severity }) => severity)]).toEqual([messages, ['critical']]);
  });

  it('are told at once when they move an open fault to another entity', async () => {
    const market = await checkedUpTo(9);
    const session = market.sessions[9];
    const spoil = (stock) => {
      const others = [...market.scenario.ids.keys()].filter((other) => other !== stock);
      const rows = (only, change?) =>
        market.scenario.csv(session.starts[0], session.starts[session.periods], only, change);
      writeFileSync(join(market.bars, 'day.csv'), rows(others) + rows([stock], negative).replace(/.*\n/, ''));
      return market.run();
    };
    await spoil(0);
    const messages = (await spoil(1)).messages.map(({ phase, incident }) => [
      phase,
      incident.entities,
      incident.resolution,
    ]);
    expect(messages).toEqual([
      ['resolved', [market.scenario.ids[0]], 'corrected'],
      ['opened', [market.scenario.ids[1]], null],
    ]);
  });

  it('give each message an id of its own, however often a fault comes and goes', async () => {
    const market = await checkedUpTo(9);
    const ids = [];
    for (let version = 0; version < 6; version++) {
      market.write(market.sessions[9], { change: version % 2 ? undefined : negative });
      ids.push(...(await market.run()).messages.flatMap(({ id, incident }) => (incident ? id.split(':')[1] : [])));
    }
    expect(ids).toEqual(['opened', 'resolved', 'opened-2', 'resolved-2', 'opened-3', 'resolved-3']);
  });

  it("are corrected by a packed file that takes the old one's place", async () => {
    const market = await checkedUpTo(9);
    market.write(market.sessions[9], { change: negative });
    await market.run();
    const path = market.write(market.sessions[9]);
    writeFileSync(`${path}.gz`, gzipSync(readFileSync(path)));
    rmSync(path);
    expect((await market.run()).messages.map(({ incident }) => incident.resolution)).toEqual(['corrected']);
  });

  it('are missed once their file is written again without them', async () => {
    const market = await checkedUpTo(10);
    market.write(market.sessions[9], { to: 40 });
    expect(told(await market.run())).toEqual(['missing opened']);
  });

  it('are corrected in a file that has been moved', async () => {
    const market = await checkedUpTo(9);
    market.write(market.sessions[9], { change: negative });
    await market.run();
    const moved = join(market.folder, 'moved');
    renameSync(market.bars, moved);
    market.bars = moved;
    await market.run();
    market.write(market.sessions[9]);
    expect((await market.run()).messages.map(({ incident }) => incident.resolution)).toEqual(['corrected']);
  });

  it('are compared with a reference that comes a run later, once', async () => {
    const market = await checkedUpTo(9);
    const reference = join(market.folder, 'daily.csv');
    writeFileSync(reference, `symbol,date,high,low\n101,${market.sessions[8].date},9999,9998\n`);
    const mismatches = async (session) => {
      market.write(session);
      return (await market.run(undefined, { reference })).glitches.filter(({ type }) => type === '4').length;
    };
    expect([await mismatches(market.sessions[9]), await mismatches(market.sessions[10])]).toEqual([1, 0]);
  });
});

describe('the state', () => {
  it('takes files that were touched, or moved to another folder, for those that it has read', async () => {
    const market = await checkedUpTo(9);
    for (const name of readdirSync(market.bars)) utimesSync(join(market.bars, name), 1, 1);
    expect((await market.run()).isRepeat).toBe(true);
    const archive = join(scratch(), 'archive');
    market.write(market.sessions[9]);
    renameSync(market.bars, archive);
    expect((await market.run([archive])).summary).toMatchObject({
      files: 1,
      sessions: 1,
      late: 0,
      duplicate: 0,
      revised: [],
    });
  });

  it('takes a file that was packed, or rotated to a new name, for the one that it has read', async () => {
    const market = await checkedUpTo(8);
    market.write(market.sessions[8], { name: 'latest.csv' });
    await market.run();
    const packed = join(market.bars, `${market.sessions[7].date}.csv`);
    writeFileSync(`${packed}.gz`, gzipSync(readFileSync(packed)));
    rmSync(packed);
    renameSync(join(market.bars, 'latest.csv'), join(market.bars, 'yesterday.csv'));
    market.write(market.sessions[9], { name: 'latest.csv' });
    expect((await market.run()).summary).toMatchObject({ files: 1, sessions: 1, late: 0, duplicate: 0, revised: [] });
  });

  it.each([true, false])(
    'is not drawn on by a row with a mistyped date, and forgets it once it is mended: until %s',
    async (hasUntil) => {
      const market = await checkedUpTo(9);
      const [session, next] = market.sessions.slice(9);
      const stray = market.sessions[12].starts[5];
      market.write(session, {
        change: (bar) => (bar.time === session.starts[5] && bar.volume % 2 ? { ...bar, time: stray } : bar),
      });
      const run = await market.run(undefined, { until: hasUntil ? session.date : undefined });
      expect([run.summary.to.slice(0, 10), run.summary.warnings]).toEqual([
        session.date,
        [expect.stringContaining('Not checked yet')],
      ]);
      expect(run.failing.filter(({ resolved }) => resolved === undefined)).toEqual([]);
      for (const later of market.sessions.slice(9)) market.write(later);
      const rest = await market.run();
      expect([rest.summary.duplicate, rest.hours.some(({ hour }) => hour.startsWith(next.date))]).toEqual([0, true]);
      expect(rest.entities).toEqual((await market.whole()).entities);
    },
  );

  it('is not drawn past the present by a row from the future', async () => {
    const market = new Market();
    market.feed = new Feed(resolveSettings({ period: '1h', fields: { load: {} } }));
    const lines = [...Array(50).keys(), -40].map(
      (back) => `a,${new Date(Date.now() - back * HOUR).toISOString()},${back + 50}\n`,
    );
    writeFileSync(join(market.bars, 'loads.csv'), `entity,time,load\n${lines.join('')}`);
    const run = await market.run(undefined, { until: 'now' });
    expect([run.failing, run.summary.accepted]).toEqual([[], 50]);
  });

  it('goes on under settings with one more field, and takes no old file for a changed one', async () => {
    const market = await checkedUpTo(9);
    const feed = new Feed(
      resolveSettings(market.scenario.simulation.settings, {
        preset: 'minute-bars',
        fields: { trades: { required: false } },
      }),
    );
    market.write(market.sessions[9]);
    const run = await market.run(undefined, { feed });
    expect([run.failing, run.summary.late]).toEqual([[], 0]);
    expect(run.summary.to.slice(0, 10)).toBe(market.sessions[9].date);
  });

  it('does not grow with history', async () => {
    const market = new Market({ live: 22 });
    const sizes = [];
    for (const session of market.sessions) {
      await market.run([market.write(session)]);
      sizes.push(sizeOfFolder(market.state));
    }
    expect(sizes.at(-1)).toBeLessThan(1.1 * sizes[9]);
  });

  it('is refused to a feed with another period, and is left as it was', async () => {
    const market = await checkedUpTo(2);
    const feed = new Feed(resolveSettings({ period: '5m' }));
    await expect(market.run(undefined, { feed })).rejects.toThrow('is of a feed with the period 1m, not 5m');
    expect((await market.run()).isRepeat).toBe(true);
  });

  it.each([
    ['of a newer format', 'state.json', (text) => text.replace(/"format":\d+/, '"format":99'), 'has format 99'],
    ['with a changed file', 'values', (text) => `${text}x`, 'is damaged'],
  ])('%s is refused with the cause', async (_, name, change, cause) => {
    const market = await checkedUpTo(2);
    const path = join(market.state, name);
    for (const file of statSync(path).isFile() ? [path] : readdirSync(path).map((one) => join(path, one)))
      writeFileSync(file, change(readFileSync(file, 'latin1')), 'latin1');
    await expect(market.run()).rejects.toThrow(cause);
  });
});
