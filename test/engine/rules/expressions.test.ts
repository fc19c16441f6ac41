import { evaluate } from '@marcbachmann/cel-js';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { breaches, broken, feedOf, feedWith, run, xs } from './support.js';

const assert = (source) => `assert: ${JSON.stringify(source)}`;
const holds = (source, row = { x: 1 }) => broken(assert(source), [row]).length === 0;
/** True, false, or undefined where the answer is unknown. */
const truthOf = (source, row) => (holds(source, row) ? (holds(`!(${source})`, row) ? undefined : true) : false);

describe('an expression', () => {
  it("states the paper's sales tax rule as people type it", () => {
    const feed = feedOf(`
      fields: { state: { type: category }, tax: {}, price: {} }
      rules:
        - name: nj-tax
          assert: state != "NJ" || tax <= 0.07 * price`);
    const rows = [
      { state: 'NJ', tax: 7, price: 100 },
      { state: 'NJ', tax: 7.01, price: 100 },
      { state: 'NY', tax: 9, price: 100 },
    ];
    expect(run(feed, rows).of('nj-tax')).toMatchObject([
      { line: 2, type: 2, observed: 'state NJ, tax 7.01, price 100' },
    ]);
  });

  it.each([
    ['x > 0', { x: 0.5 }, true],
    ['x > 0', { x: 0 }, false],
    ['x == 1', { x: 1 }, true],
    ['x / 2 == 1 / 2 && 1 / 2 == 0.5', { x: 1 }, true],
    ['x in [1, 2.5, -3]', { x: -3 }, true],
    ['x in []', { x: 1 }, false],
    ['x + y == 0.3', { x: 0.1, y: 0.2 }, true],
    ['x + y > 0.3', { x: 0.1, y: 0.2 }, false],
    ['x - y <= 0.01', { x: 1000.01, y: 1000 }, true],
    ['x + y - 0.3 == 0', { x: 0.1, y: 0.2 }, true],
    ['x == y', { x: 1e9 + 0.01, y: 1e9 + 0.02 }, false],
    ['x < y', { x: 1.7e15, y: 1.7e15 + 1 }, true],
    ['x < y', { x: 1e-12, y: 2e-12 }, true],
    ['x % 0.05 == 0', { x: 1.15 }, true],
    ['x % 100 == 0', { x: 1250 }, false],
    ['floor(x * 100) == 115 && ceil(y) == 2 && round(-y) == -2', { x: 1.15, y: 1.5 }, true],
    ['abs(x) == max(y, 2) && min(x, y) == -2 && sqrt(4) == 2 && log(1) == 0', { x: -2, y: 1 }, true],
    ['(a == "big" ? 100 : 10) >= x', { a: 'small', x: 50 }, false],
    ['a == b', { a: 'NJ', b: 'NJ' }, true],
    ["a in ['NJ', 'NY']", { a: 'nj' }, false],
    ['a.startsWith("N") && a.endsWith("J") && a.contains("e") && size(a) == 3', { a: 'NeJ' }, true],
    ['a.matches(r"\\d")', { a: 'a1b' }, true],
    ['entity == "A" && hour == 10 && minute == 5 && weekday == 1', { period: 605 }, true],
  ])('%s on %j is %s', (source, row, truth) => expect(truthOf(source, row)).toBe(truth));

  it.each([
    ['x > 0', undefined],
    ['a != "NJ"', undefined],
    ['a.matches("x")', undefined],
    ['y / 0 > 1', undefined],
    ['x > 0 || y > 0', true],
    ['x > 0 || y < 0', undefined],
    ['x > 0 && y < 0', false],
    ['has(x)', false],
    ['x == null && a == "" && y != null', true],
  ])('%s with x and a empty is %s', (source, truth) => expect(truthOf(source, { y: 1 })).toBe(truth));

  it("agrees with the CEL library's own evaluator", () => {
    const joined = (left, operators, right) =>
      fc.tuple(left, fc.constantFrom(...operators), right).map((parts) => `(${parts.join(' ')})`);
    const { condition } = fc.letrec((tie) => ({
      number: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom('x', 'y', '-x', '2.0', '0.5', '-3.0'),
        joined(tie('number'), ['+', '-', '*'], tie('number')),
      ),
      condition: fc.oneof(
        { maxDepth: 3 },
        joined(tie('number'), ['<', '<=', '>', '>=', '==', '!='], tie('number')),
        fc.constantFrom('a == "p"', 'a != b', '"q" != b', 'b in ["p", "r"]', 'true', 'a.contains("q")'),
        joined(tie('condition'), ['&&', '||'], tie('condition')),
        tie('condition').map((inner) => `!(${inner})`),
        fc.tuple(tie('condition'), tie('condition'), tie('condition')).map(([a, b, c]) => `(${a} ? ${b} : ${c})`),
      ),
    }));
    const [number, text] = [fc.integer({ min: -3, max: 3 }), fc.constantFrom('p', 'q', 'r')];
    const rows = fc.array(fc.record({ x: number, y: number, a: text, b: text }), { minLength: 8, maxLength: 8 });
    const agrees = (source, given) => {
      const expected = given.flatMap((row, i) => (evaluate(source, { ...row }) ? [] : i + 1));
      expect(broken(assert(source), given, 'period: 1h')).toEqual(expected);
    };
    fc.assert(fc.property(condition, rows, agrees), { seed: 5, numRuns: 200 });
  });

  it('knows an entity by its id or its name', () => {
    const table = [{ id: '968', name: 'HAL', attributes: {} }];
    const rows = [{ entity: '968' }, { entity: '101' }];
    for (const source of ['entity != "HAL"', 'entity != "968"', '!entity.startsWith("H")']) {
      expect(run(feedWith(assert(source), '', table), rows).of('r')).toMatchObject([{ entity: '968' }]);
    }
  });

  it('reads derived series, which expressions may define', () => {
    const series = 'series: { gap: { difference: [x, y] }, share: { expression: gap / x }, lag: { lag: true } }';
    const rows = [
      { x: 10, y: 9 },
      { x: 10, y: 2 },
      { x: 10, y: 9, period: 5 },
    ];
    expect(broken(assert('share < 0.5'), rows, series)).toEqual([2]);
    expect(broken(assert('lag == 1'), rows, series)).toEqual([3]);
  });

  it("defines a series that the paper's detectors watch", () => {
    const feed = feedOf(`
      detector: tr
      fields: { turnover: {}, volume: {} }
      series: { price: { expression: turnover / volume } }
      tr: { series: { price: 5 } }`);
    const rows = [100, 101, 150].map((price) => ({ turnover: 10 * price, volume: 10 }));
    expect(run(feed, rows).of('tr')).toMatchObject([{ field: 'price', observed: 150, expected: 101 }]);
  });

  it('looks back at the previous valid record', () => {
    expect(broken(assert('x >= previous(x)'), xs(1, 2, 1, 3))).toEqual([3]);
    expect(broken(assert('previous(a) != "closed" || a == "closed"'), [{ a: 'closed' }, { a: 'open' }])).toEqual([2]);
  });
});

it.each([
  [assert('x > 0 && x < 0'), 1],
  [assert('x > y'), 2],
  [assert('gap > 0'), 2],
  [assert('x > 0 || hour > 9'), 2],
  [assert('x > previous(x)'), 3],
  [assert('move > 0'), 3],
  [assert('x > previous(y)'), 4],
  ['field: x, between: [1, 2]', 1],
  ['field: gap, between: [1, 2]', 2],
  ['field: a, oneOf: [z]', 1],
  ['field: x, step: { min: 1 }', 3],
  ['field: gap, speed: { min: 1 }', 4],
  ['unique: x', 3],
  ['unique: [x, a]', 4],
  ['unique: [x, a], scope: entity', 4],
  ['when: x == 0, then: x == 1, within: 1m', 3],
  ['when: x == 0, then: y == 1, within: 1m', 4],
])('the rule %s is of Type %i', (rule, type) => {
  const row = { x: 0, y: 0, a: 'p' };
  const series = 'series: { gap: { difference: [x, y] }, move: { change: x } }';
  expect(breaches(rule, [row, row], series)[0].type).toBe(type);
});

it('matches a pattern that would make a backtracking engine hang', () => {
  const rows = [{ a: `${'a'.repeat(199)}!` }, { a: 'aaaa' }];
  expect(broken('field: a, pattern: "(a+)+"', rows)).toEqual([1]);
  expect(broken(assert('a.matches("^(a|aa)+$")'), rows)).toEqual([1]);
  expect(broken('field: a, pattern: "a"', xs(1))).toEqual([]);
});
