import { describe, expect, it } from 'vitest';
import { Random } from '../../../lib/simulate/random.js';
import { breaches, broken, feedOf, feedWith, run, xs } from './support.js';

const minuteOf = (time) => (time / 60_000) % 1440;

describe('order', () => {
  it.each([
    ['increasing', [1, 1, 2, 1, 3], [4]],
    ['strictly-increasing', [1, 1, 2, 3], [2]],
    ['decreasing', [3, 3, 4, 2], [3]],
    ['strictly-decreasing', [3, 2, 2, 1], [3]],
    ['increasing', [100, 101, 0, 1, 2], [3]],
    ['increasing', [5, undefined, 4], [3]],
  ])('%s on %j is broken at %j', (order, values, lines) => {
    expect(broken(`field: x, order: ${order}`, xs(...values))).toEqual(lines);
  });

  it('may go by another field', () => {
    const rows = [
      [1, 10],
      [3, 30],
      [2, 20],
      [2, 25],
      [4, 5],
    ].map(([y, x]) => ({ x, y }));
    expect(breaches('field: x, order: increasing, by: y', rows)).toMatchObject([{ line: 5, type: 4, low: 25 }]);
  });

  it('holds across sessions unless it starts afresh, and never across entities', () => {
    const rows = [{ x: 5 }, { x: 1, entity: 'B' }, { x: 2, session: 1 }];
    expect(broken('field: x, order: increasing', rows)).toEqual([3]);
    expect(broken('field: x, order: increasing, perSession: true', rows)).toEqual([]);
  });

  it('goes on from a record that is excepted', () => {
    expect(broken('field: x, order: increasing, except: { when: x == 0 }', xs(8, 9, 0, 2, 1))).toEqual([5]);
  });
});

describe('step', () => {
  const rule = 'field: x, step: { min: 1, max: 1 }';

  it('finds a skipped number, and names a stray one once', () => {
    expect(breaches(rule, xs(1, 2, 4, 5))).toMatchObject([{ line: 3, observed: 4, low: 3, high: 3 }]);
    expect(broken(rule, xs(1, 2, 99, 4, 5))).toEqual([3]);
  });

  it('is not tripped by binary fractions', () => {
    expect(broken('field: x, step: { min: 0.1, max: 0.1 }', xs(0.1, 0.2, 0.3, 0.4))).toEqual([]);
  });

  it('counts an invalid record as a step', () => {
    const feed = feedOf(`fields: { x: {}, y: { min: 0 } }\nrules: [{ name: r, ${rule} }]`);
    const rows = [0, -1, 0].map((y, x) => ({ x, y }));
    expect(run(feed, rows).glitches.map(({ check }) => check)).toEqual(['negative']);
  });
});

describe('speed', () => {
  it('allows more change after more time', () => {
    const rows = [{ x: 0 }, { x: 1 }, { x: 11, period: 11 }, { x: 13, period: 12 }];
    const found = breaches('field: x, speed: { min: -30, max: 60, per: 1h }', rows);
    expect(found).toMatchObject([{ line: 4, low: 10.5, high: 12 }]);
  });

  it('names a spike once, and a lasting shift once', () => {
    expect(broken('field: x, speed: { min: -1, max: 1 }', xs(0, 50, 1, 2, 40, 41))).toEqual([2, 5]);
  });
});

describe('when A, then B', () => {
  const rule = `when: 'a == "ask"', then: 'a == "answer"', within: 3m`;
  const lapses = (script) => {
    const rows = [...script].flatMap((mark, period) =>
      mark === ' ' ? [] : { period, a: { '?': 'ask', '!': 'answer', '.': 'idle' }[mark] },
    );
    return breaches(rule, rows).map(({ time, detected }) => [minuteOf(time), minuteOf(detected)]);
  };

  it.each([
    ['?..!...', []],
    ['???!...', []],
    ['?..', []],
    ['?...!', [[0, 3]]],
    ['?     .', [[0, 3]]],
    ['?.?.!..', [[0, 3]]],
    [
      '?.?....',
      [
        [0, 3],
        [2, 5],
      ],
    ],
    ['?!.?...', [[3, 6]]],
  ])('on "%s" lapses at %j', (script, expected) => expect(lapses(script)).toEqual(expected));

  it('does not take an answer that comes the next morning', () => {
    const rows = [
      { a: 'ask', period: 389 },
      { a: 'answer', session: 1, period: 0 },
    ];
    expect(breaches(rule, rows, 'calendar: nyse')).toHaveLength(1);
  });
});

it.each(['field: x, step: { max: 1 }', 'when: x == 1, then: x == 2, within: 1h', 'assert: x <= previous(x)'])(
  'the rule %s starts afresh after time that nobody watched',
  (rule) => {
    const rows = [
      { x: 1, period: 1439 },
      { x: 50, session: 1, period: 100 },
    ];
    expect([false, true].map((resumes) => run(feedWith(rule), rows, { resumes }).of('r').length)).toEqual([1, 0]);
  },
);

describe('correlation', () => {
  const rule = 'correlate: [x, y], window: 20, min: 0.8';
  const pearson = (rows) => {
    const [mx, my] = ['x', 'y'].map((key) => rows.reduce((sum, row) => sum + row[key], 0) / rows.length);
    const sum = (term) => rows.reduce((total, { x, y }) => total + term(x - mx, y - my), 0);
    return sum((x, y) => x * y) / Math.sqrt(sum((x) => x * x) * sum((_, y) => y * y));
  };

  it('speaks once a window while two fields are apart', () => {
    const random = new Random(1);
    const rows = Array.from({ length: 200 }, (_, i) => {
      const x = random.normal();
      return { x, y: i >= 100 && i < 130 ? -x : x + 0.1 * random.normal() };
    });
    const lines = broken(rule, rows);
    expect(lines[0]).toBeGreaterThan(100);
    expect(lines).toEqual([0, 20, 40].map((later) => lines[0] + later));
  });

  it('stays exact far from zero, and after a huge value has left the window', () => {
    const random = new Random(2);
    const rows = Array.from({ length: 200 }, (_, i) => ({
      x: i === 50 ? 1e15 : 1e8 + random.normal(),
      y: random.normal(),
    }));
    const found = breaches(rule, rows);
    expect(found).toHaveLength(10);
    for (const { line, observed } of found) expect(observed).toBeCloseTo(pearson(rows.slice(line - 20, line)), 2);
  });

  it('says nothing while a field is constant', () => {
    expect(
      broken(
        rule,
        Array.from({ length: 60 }, (_, y) => ({ x: 0.1, y })),
      ),
    ).toEqual([]);
  });
});

describe.each(['feed', 'entity'])('keys with scope %s', (scope) => {
  const pairs = (...texts) => texts.map(([a, b]) => ({ a, b }));

  it('are unique, alone or together', () => {
    expect(breaches(`unique: a, scope: ${scope}`, pairs('px', 'qx', 'py'))).toMatchObject([{ line: 3, observed: 'p' }]);
    expect(broken(`unique: [a, b], scope: ${scope}`, pairs('pq', 'qp', 'pp', 'pq', 'p', 'p'))).toEqual([4]);
    expect(broken(`unique: x, scope: ${scope}`, xs(0, undefined, undefined, -0))).toEqual([4]);
  });

  it('are remembered up to a stated number', () => {
    expect(broken(`unique: x, remember: 3, scope: ${scope}`, xs(1, 2, 3, 1, 4, 1, 3, 2))).toEqual([4, 7]);
  });

  it('determine other fields', () => {
    const found = breaches(`key: a, determines: b, scope: ${scope}`, pairs('px', 'qy', 'px', 'py', 'px'));
    expect(found).toMatchObject([{ line: 4, type: 4, field: 'b', observed: 'y', detail: 'a p had another b before' }]);
  });

  it('give way to a change that lasts', () => {
    const rows = pairs(...Array(9).fill('px'), ...Array(9).fill('py'));
    expect(broken(`key: a, determines: b, scope: ${scope}`, rows)).toEqual([10, 11, 12]);
  });

  it('span entities only for the feed', () => {
    const rows = [
      { entity: 'B', period: 0, x: 1 },
      { entity: 'A', period: 0, x: 1 },
    ];
    const found = run(feedWith(`unique: x, scope: ${scope}`), rows, { shards: 2 }).of('r');
    expect(found.map(({ entity }) => entity)).toEqual(scope === 'feed' ? ['B'] : []);
  });

  it('pass over a record that is excepted', () => {
    expect(broken(`unique: x, scope: ${scope}, except: { when: x == 0 }`, xs(0, 0, 1, 1))).toEqual([4]);
  });
});
