import { describe, expect, it } from 'vitest';
import { breaches, broken, feedOf, feedWith, run, xs } from './support.js';

const BAR = { open: 10, high: 11, low: 9, close: 10.5, volume: 100 };
const onBar = (change, yaml = '{}') =>
  run(feedOf(yaml), [{ ...BAR, ...change }]).glitches.map(({ type, check, field }) => `${type} ${check} ${field}`);

describe('a minute bar', () => {
  it.each([
    [{}, []],
    [{ volume: 0 }, []],
    [{ open: 11, close: 9 }, []],
    [{ volume: -5 }, ['1 negative volume']],
    [{ low: 0 }, ['1 range low']],
    [{ high: undefined }, ['1 missing high']],
    [{ open: 12 }, ['2 open-in-range open']],
    [{ close: 8 }, ['2 close-in-range close']],
    [{ high: undefined, close: 8 }, ['1 missing high', '2 close-in-range close']],
    [{ volume: undefined }, ['1 missing volume', '2 close-implies-volume volume']],
  ])('with %j has the glitches %j', (change, glitches) => expect(onBar(change)).toEqual(glitches));

  it('names the range that a price left', () => {
    const [glitch] = run(feedOf('{}'), [{ ...BAR, open: 12 }]).glitches;
    expect(glitch).toMatchObject({ observed: 12, low: 9, high: 11, file: 'rows.csv', line: 1 });
    expect(glitch.score).toBeUndefined();
  });

  it('passes a check or a rule that is switched off', () => {
    expect(onBar({ volume: -5, open: 12 }, 'disable: [negative]')).toEqual(['2 open-in-range open']);
    expect(onBar({ volume: -5, open: 12 }, 'disable: [open-in-range]')).toEqual(['1 negative volume']);
  });
});

describe('a cell', () => {
  it("keeps its field's type and bounds", () => {
    const { glitches } = run(feedOf('fields: { x: { type: integer, min: -1, max: 5 } }'), xs(-1, 5, 2.5, 6, -2));
    expect(glitches.map(({ line, check }) => `${line} ${check}`)).toEqual(['3 integer', '4 range', '5 range']);
  });

  it('lies between numbers, fields or both', () => {
    expect(broken('field: x, between: [0, 5]', xs(0, 5, -0.1, 5.1, undefined))).toEqual([3, 4]);
    expect(breaches('field: x, between: [0, y]', [{ x: 3, y: 2 }])).toMatchObject([{ low: 0, high: 2 }]);
  });

  it('is one of a set, in which 007 is not 7', () => {
    const rows = ['007', '7', 'NO', 'true', undefined].map((a) => ({ a }));
    expect(breaches('field: a, oneOf: [007, NO, true]', rows)).toMatchObject([{ line: 2, observed: '7', field: 'a' }]);
    expect(broken('field: x, oneOf: [1.50, 2]', xs(1.5, 2, 3))).toEqual([3]);
  });

  it('matches a pattern as a whole', () => {
    const rows = ['AB-12', 'xAB-12', 'AB-123', undefined].map((a) => ({ a }));
    expect(broken("field: a, pattern: '[A-Z]{2}-\\d\\d'", rows)).toEqual([2, 3]);
  });
});

describe('exceptions', () => {
  const rows = [0, 1, 2].flatMap((session) =>
    ['A', 'B'].map((entity) => ({ entity, session, period: 0, x: -session })),
  );
  it.each([
    ['{ entities: [A] }', [2, 4, 6]],
    ['{ dates: [2024-03-05] }', [1, 2, 5, 6]],
    ['{ from: 2024-03-05 }', [1, 2]],
    ['{ from: 2024-03-04, to: 2024-03-05 }', [5, 6]],
    ['{ when: x == 0 }', [3, 4, 5, 6]],
    ['{ when: y == 0 }', [1, 2, 3, 4, 5, 6]],
    ['{ when: x < previous(x) }', [1, 2]],
    ['{ entities: [A], dates: [2024-03-05] }', [1, 2, 4, 5, 6]],
    ['[{ entities: [A] }, { dates: [2024-03-05] }]', [2, 6]],
  ])('%s leave the lines %j', (except, lines) => {
    expect(broken(`assert: x > 0, except: ${except}`, rows, 'period: 1d')).toEqual(lines);
  });
});

describe('severity', () => {
  const entities = [...'ABCDEFGHIJ'];
  const alertsFor = (severity, failing) => {
    const rows = entities.map((entity, i) => ({ entity, period: 0, x: i < failing ? -1 : 1 }));
    return run(feedWith(`assert: x > 0, severity: ${severity}`), rows).alerts.map(({ incident }) => incident.summary);
  };

  it('decides how many breaches it takes to alert', () => {
    expect(alertsFor('critical', 1)).toEqual(['Rule r is broken by A']);
    expect(alertsFor('warning', 1)).toEqual([]);
    expect(alertsFor('warning', 4)).toEqual(['Rule r is broken by 4 of 10 entities']);
    expect(alertsFor('info', 10)).toEqual([]);
  });

  it('keeps a broken record from later checks, unless it is info', () => {
    const checksFor = (severity) => {
      const rules = `[{ name: small, assert: x < 50, severity: ${severity} }, { name: slow, field: x, step: { max: 5 } }]`;
      return run(feedOf(`fields: { x: {} }\nrules: ${rules}`), xs(1, 99, 2)).glitches.map(({ check }) => check);
    };
    expect(checksFor('warning')).toEqual(['small']);
    expect(checksFor('info')).toEqual(['small', 'slow']);
  });
});

describe('minimumRecords', () => {
  const session = (entity, count) => Array.from({ length: count }, (_, period) => ({ entity, period, ...BAR }));
  const table = [{ id: '968', name: 'HAL', attributes: {} }];
  const shortfalls = (rows, yaml = '') => {
    const { glitches, explained } = run(feedOf(`minimumRecords: { HAL: 390 }\n${yaml}`, table), rows, { final: false });
    return [...glitches, ...explained].filter(({ check }) => check === 'minimum-records');
  };

  it('flags a named entity that ends a session short, and no other', () => {
    expect(shortfalls(session('968', 390))).toEqual([]);
    const found = shortfalls([...session('968', 389), ...session('101', 5)]);
    expect(found).toMatchObject([{ entity: '968', observed: 389, low: 390, explanation: undefined }]);
  });

  it('lets the calendar explain a short session that is complete', () => {
    const early = 'calendar: { earlyClose: { 2024-03-04: "13:00" } }';
    expect(shortfalls(session('968', 210), early)).toMatchObject([{ explanation: 'the calendar: a short session' }]);
    expect(shortfalls(session('968', 200), early)).toMatchObject([{ explanation: undefined }]);
  });

  it('can be switched off', () => expect(shortfalls(session('968', 5), 'disable: [minimum-records]')).toEqual([]));
});
