import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { MINUTE } from '../../lib/feed/time.js';
import { BAR_FIELDS } from '../../lib/simulate/bar.js';
import { BarWriter } from '../../lib/simulate/csv.js';
import { plant } from '../../lib/simulate/faults.js';
import { Simulation } from '../../lib/simulate/simulation.js';
import { check, hasRealData, REAL_DATA, scratch } from '../support/command.js';
import { repair } from './support.js';

const sim = new Simulation({ stocks: 17, sessions: 16, faults: [] });
const at = (session, minute) => sim.sessions[session].starts[minute];
const END = at(15, 391);
const fault = (kind, session, minute, minutes, size) => {
  const from = at(session, minute);
  return { kind, from, to: from + minutes * MINUTE, size };
};

/** By the stock's index. */
const FAULTS = {
  0: [fault('bad-tick', 9, 100, 1, 1.05), fault('bad-tick', 10, 200, 1, 0.9)],
  1: [fault('wrong-unit', 9, 100, 20, 100)],
  2: [{ kind: 'wrong-unit', from: at(9, 300), to: at(11, 60), size: 0.01 }],
  3: [{ kind: 'level-shift', from: at(8, 0), to: END, size: 0.1 }],
  4: [{ kind: 'level-shift', from: at(9, 0), to: END, size: 0.25 }],
  6: [{ kind: 'level-shift', from: at(9, 150), to: END, size: 0.7 }],
  7: [fault('gap', 9, 100, 10), fault('gap', 10, 100, 45)],
  8: [fault('stale-repeat', 9, 100, 12)],
  9: [fault('duplicate', 9, 100, 5)],
  10: [fault('missing-value', 9, 100, 1), fault('out-of-range', 10, 100, 1)],
  12: [0.97, 0.93, 0.88, 0.85, 0.87, 0.92, 0.96].map((size, i) => fault('level-shift', 9, 200 + i, 1, size)),
  13: [{ kind: 'level-shift', from: at(8, 0), to: END, size: 0.1 }, fault('wrong-unit', 10, 100, 5, 10)],
};
const soundOf = (stock) => sim.sessions.flatMap((_, session) => sim.soundBars(stock, session));
const deliveredOf = (stock) => (FAULTS[stock] ?? []).reduce(plant, soundOf(stock));
const barOf = (row) => ({
  time: Date.parse(row.time),
  ...Object.fromEntries(BAR_FIELDS.map((field) => [field, Number(row[field] || Number.NaN)])),
});
const rowsOf = (result, stock) => result.rowsOf(sim.stocks[stock].id);
const barsOf = (result, stock) => rowsOf(result, stock).map(barOf);
const within = (rows, { from, to }) => rows.filter(({ time }) => Date.parse(time) >= from && Date.parse(time) < to);

const folder = scratch();
const textOf = (stock) => new BarWriter(sim.feed.zone).write(deliveredOf(stock)).toString();
beforeAll(() => {
  for (const { index, id } of sim.stocks) writeFileSync(join(folder, `${id}.csv`), textOf(index));
});

describe('by default', () => {
  let result: ReturnType<typeof repair>;
  beforeAll(() => {
    result = repair(folder);
  });

  it('removes the duplicates, and changes no value and no input file', () => {
    expect(result.summary).toMatchObject({ removed: 5, added: 0, altered: 0, overLimit: false });
    for (const { index, id } of sim.stocks) {
      expect(barsOf(result, index)).toEqual(index === 9 ? soundOf(index) : deliveredOf(index));
      expect(readFileSync(join(folder, `${id}.csv`), 'utf8')).toBe(textOf(index));
    }
  });

  it('flags every bar of a run, and not the bar after it', () => {
    for (const stock of [1, 2, 8]) {
      const [{ kind, from, to }] = FAULTS[stock];
      const flagged = rowsOf(result, stock).filter((row) => row.dq_flags.includes(kind));
      const nearby = within(flagged, { from: from - 5 * MINUTE, to: to + 5 * MINUTE });
      expect(nearby).toEqual(within(rowsOf(result, stock), { from, to }));
    }
  });

  it('writes a copy that `check` reads with the settings beside it', () => {
    const { summary } = check(join(result.out, 'data'), '--config', join(result.out, 'feedwatch.yaml'));
    expect(summary).toMatchObject({ rows: result.summary.rowsOut, duplicate: 0, rejected: 0, outOfSession: 0 });
    expect(result.summary.distortionAfter).toBeCloseTo((100 * summary.glitches) / summary.rows, 9);
  });
});

describe('with the correcting policies', () => {
  let result: ReturnType<typeof repair>;
  beforeAll(() => {
    const policies = ['gap=fill', 'stale-repeat=drop'].flatMap((policy) => ['--policy', policy]);
    result = repair(folder, '--correct', ...policies);
  });
  const errorOf = (stock, { from }) => {
    const find = (bars) => bars.find(({ time }) => time === from);
    return Math.max(
      ...['open', 'high', 'low', 'close'].map((field) =>
        Math.abs(Math.log(find(barsOf(result, stock))[field] / find(soundOf(stock))[field])),
      ),
    );
  };

  it('pulls a bad tick to within an ordinary step of the truth', () => {
    for (const tick of FAULTS[0]) expect(errorOf(0, tick)).toBeLessThan(0.004);
  });

  it('undoes a wrong unit exactly, also over several sessions', () => {
    for (const stock of [1, 2]) {
      const [{ from, to }] = FAULTS[stock];
      const rows = within(rowsOf(result, stock), FAULTS[stock][0]).filter((row) => row.dq_repair === 'rescale');
      expect(rows.map(barOf)).toEqual(soundOf(stock).filter(({ time }) => time >= from && time < to));
    }
  });

  it.each([
    ['a 10-for-1 split', 3, { from: at(8, 0), to: END }],
    ['a 4-for-1 split', 4, { from: at(9, 0), to: END }],
    ['a crash that lasts', 6, { from: at(9, 149), to: at(9, 160) }],
    ['a crash that recovers in minutes', 12, { from: at(9, 199), to: at(9, 210) }],
    ['a 10-for-1 split that a wrong unit follows', 13, { from: at(8, 0), to: at(10, 100) }],
  ])('leaves %s as it is, and flags it', (_, stock, stretch) => {
    const rows = within(rowsOf(result, stock), stretch);
    expect(rows.filter((row) => /rescale/.test(row.dq_repair))).toEqual([]);
    expect(rows.slice(0, 12).map((row) => row.dq_repair)).toEqual(rows.slice(0, 12).map(() => ''));
    expect(rows.slice(0, 3).some((row) => row.dq_flags)).toBe(true);
  });

  it('fills a short gap and marks it, and says why it leaves a long one', () => {
    const [short, long] = FAULTS[7].map((gap) => within(rowsOf(result, 7), gap));
    expect(short.map((row) => row.dq_repair)).toEqual(Array(10).fill('fill'));
    expect(long).toEqual([]);
    expect(result.log.map(({ note }) => note)).toContain('left as it is: it is longer than 30 periods');
  });

  it('drops a whole run, and logs the values that it dropped', () => {
    expect(within(rowsOf(result, 8), FAULTS[8][0])).toEqual([]);
    const logged = within(result.log, FAULTS[8][0]).filter(
      ({ entity, policy }) => entity === '109' && policy === 'drop',
    );
    const stale = deliveredOf(8).find(({ time }) => time === FAULTS[8][0].from);
    expect(logged.map((entry) => Number(entry.old_close))).toEqual(Array(12).fill(stale.close));
  });

  it('logs every bar that differs, and keeps each within its low and high', () => {
    const logged = new Set(result.log.filter((e) => e.policy !== 'flag').map((e) => `${e.entity} ${e.time}`));
    for (const { index, id } of sim.stocks) {
      const delivered = new Set(deliveredOf(index).map((bar) => JSON.stringify(bar)));
      for (const row of rowsOf(result, index).filter((row) => !delivered.has(JSON.stringify(barOf(row))))) {
        const { open, high, low, close } = barOf(row);
        expect(logged).toContain(`${id} ${row.time}`);
        expect(low <= Math.min(open, close) && high >= Math.max(open, close)).toBe(true);
      }
    }
    const { rowsIn, removed, added, rowsOut } = result.summary;
    expect(rowsOut).toBe(rowsIn - removed + added);
  });
});

describe.skipIf(!hasRealData)('on real bars', () => {
  it('removes the 11,695 duplicates of us-2018 and nothing else', () => {
    const files = ['DIS', 'HPE', 'DISCK', 'TWLO'].map((name) => join(REAL_DATA, `us-2018/bars/${name}.csv.gz`));
    expect(repair(...files).summary).toMatchObject({ removed: 11_695, added: 0, altered: 0 });
  });

  it("leaves Tesla's split and the crash of March 2020 to stand", () => {
    const { log } = repair(join(REAL_DATA, 'paper-layout/bars/1265.csv.gz'), '--correct');
    const changed = log.filter(({ policy }) => policy !== 'flag');
    expect(log.filter(({ check }) => check === 'split').map(({ policy }) => policy)).toEqual(['flag']);
    expect(changed.filter(({ time, policy }) => policy !== 'pull' || time.startsWith('2020-08-31T09:3'))).toEqual([]);
    expect(changed.filter((e) => e.time.startsWith('2020-03') && e.old_close !== e.new_close)).toEqual([]);
  });
});
