import { describe, expect, it } from 'vitest';
import { crossCheck } from '../../../lib/engine/monitor/reference.js';
import { FIRST_DAY, feedOf, run } from './support.js';

/** Cross-checks days in a row. Each maps an entity to its totals and the reference's values. */
function crossChecks(yaml, ...days) {
  const feed = feedOf(yaml);
  let memory = [];
  return days.map((day, i) => {
    const session = feed.calendar.session(FIRST_DAY + i);
    const entries = Object.entries(day);
    const totals = entries.map(([entity, [ours]]) => ({ entity, totals: ours }));
    const rows = entries.map(([symbol, [, values]]) => ({ symbol, values, file: 'reference.csv', line: 2 }));
    const outcome = crossCheck(feed, memory, session, totals, rows);
    memory = JSON.parse(JSON.stringify(outcome.memory));
    return { ...outcome, session, checks: outcome.violations.map(({ check }) => check) };
  });
}

const range = (high, low) => ({ high, low });
const checksOf = (...days) => crossChecks('{}', ...days.map((A) => ({ A }))).map(({ checks }) => checks);

describe('the cross-check', () => {
  it('flags a daily high or low that is more than 1% off, at the close', () => {
    const day = { A: [range(100.9, 90), range(100, 90)], B: [range(102, 90), range(100, 90)] };
    const [{ violations, session }] = crossChecks('{}', day);
    const expected = { entity: 'B', type: 4, field: 'high', observed: 102, expected: 100, low: 99, high: 101 };
    expect(violations).toMatchObject([{ ...expected, check: 'reference', time: session.starts[390] }]);
  });

  it('takes its totals from valid records, and no sum from a day that has others', () => {
    const feed = feedOf('fields: { x: { max: 50 }, y: {} }\nreference: { fields: { x: max, y: sum } }\nperiod: 12h');
    const { shards } = run(feed, [{ x: 1, y: 1 }], { final: false });
    const session = feed.calendar.session(FIRST_DAY + 1);
    const columns = { entity: new Uint32Array(2), file: new Uint32Array(2), line: Uint32Array.of(1, 2) };
    const records = { ...columns, count: 2, entities: ['A'], files: ['f'], categories: [], rejections: [] };
    shards[0].scoreSession(session, 0, 2, {
      ...records,
      period: Uint16Array.of(0, 1),
      values: Float64Array.of(7, 3, 99, 4),
    });
    expect(shards[0].learn({ exclusions: [], feedAlive: true })[0].totals).toEqual({ x: 7 });
  });

  it('names an adjusted reference once, and still finds an error under it', () => {
    const days = [
      [range(200, 180), range(50, 45)],
      [range(204, 184), range(51, 46)],
      [range(220, 188), range(52, 47)],
    ];
    expect(checksOf(...days)).toEqual([['reference-adjustment'], [], ['reference']]);
  });

  it('blames a reference that repeats itself, once', () => {
    const days = [100, 105, 110].map((high) => [range(high, 90), range(100, 90)]);
    expect(checksOf(...days)).toEqual([[], ['reference-flat'], []]);
  });

  it('compares values below zero', () => {
    const [{ violations }] = crossChecks('{}', { A: [range(5, -12), range(5, -10)] });
    expect(violations).toMatchObject([{ field: 'low', low: -10.1, high: -9.9 }]);
  });

  it('matches share classes however they are spelled, and lists what it cannot match', () => {
    const feed = feedOf('{}');
    const days = ['BRK.B', 'HAL'].map((entity) => ({ entity, totals: range(2, 1) }));
    const rows = ['brk-b', 'XOM'].map((symbol) => ({ symbol, values: range(2, 1) }));
    const outcome = crossCheck(feed, [], feed.calendar.session(FIRST_DAY), days, rows);
    expect(outcome).toMatchObject({ violations: [], unmatchedSymbols: ['XOM'], unreferenced: ['HAL'] });
  });

  it('faults when a quarter of the entities disagree', () => {
    const day = (wrong) =>
      Object.fromEntries([...'ABCDEFGHIJKL'].map((id, i) => [id, [range(i < wrong ? 110 : 100, 90), range(100, 90)]]));
    expect(crossChecks('{}', day(2))[0].faults).toEqual([]);
    expect(crossChecks('{}', day(3))[0].faults).toMatchObject([{ kind: 'reference', entities: ['A', 'B', 'C'] }]);
  });
});

describe('a rule of agreement with the reference', () => {
  const rule = (more) => `rules: [{ name: all-shares, field: volume, reference: sum, tolerancePercent: 5, ${more} }]`;
  const day = { A: [{ volume: 96 }, { volume: 100 }], B: [{ volume: 90 }, { volume: 100 }], C: [{ volume: 9 }, {}] };

  it('has its own name, tolerance and severity, and is never learned away', () => {
    for (const { violations, faults } of crossChecks(rule('severity: critical'), day, day, day)) {
      expect(violations).toMatchObject([{ entity: 'B', check: 'all-shares', type: 4, low: 95, high: 105 }]);
      expect(faults).toMatchObject([{ severity: 'critical', summary: 'Rule all-shares is broken by B' }]);
    }
  });

  it('has exceptions, and can be switched off', () => {
    const excepted = crossChecks(rule('except: { entities: [B], dates: [2024-03-04] }'), day, day);
    expect(excepted.map(({ checks }) => checks)).toEqual([[], ['all-shares']]);
    expect(crossChecks(`${rule('')}\ndisable: [all-shares]`, day)[0].checks).toEqual([]);
  });

  it('has its field totalled', () => {
    expect(feedOf(rule('')).settings.reference.fields).toEqual({ high: 'max', low: 'min', volume: 'sum' });
  });
});
