import { describe, expect, it } from 'vitest';
import { Random } from '../../../lib/simulate/random.js';
import { FIRST_DAY, feedOf, run } from '../rules/support.js';

const sessionOf = (time) => Math.floor(time / 86_400_000) - FIRST_DAY;

/** Half-hourly rows for some entities. `cells` gives each its fields. */
function rowsOf({ sessions, entities = 20, seed = 1 }, cells) {
  const random = new Random(seed);
  return Array.from({ length: sessions * 48 * entities }, (_, i) => {
    const [entity, period, session] = [i % entities, Math.floor(i / entities) % 48, Math.floor(i / entities / 48)];
    return { entity: `E${entity}`, period, session, ...cells({ random, session, period, entity }) };
  });
}

function draw(random, weights) {
  let left = random.uniform() * Object.values(weights).reduce((sum, weight) => sum + weight);
  for (const [value, weight] of Object.entries(weights)) {
    left -= weight;
    if (left < 0) return value;
  }
}

describe('the values of a category', () => {
  const USUAL = { card: 60, cash: 30, voucher: 9.8, cheque: 0.2 };
  const watch = (size, weightsAt, more = '') => {
    const feed = feedOf(`period: 30m\nfields: { pay: { type: category } }\n${more}`);
    const result = run(
      feed,
      rowsOf(size, (at) => ({ pay: draw(at.random, weightsAt(at) ?? USUAL) })),
    );
    const told = result.alerts.map(({ phase, time }) => `${phase} ${sessionOf(time)}`);
    return { ...result, told, checks: result.glitches.map(({ check }) => check) };
  };
  const on =
    (day, weights) =>
    ({ session }) =>
      session === day ? weights : undefined;

  it.each([1, 2, 3])('raise nothing while they follow the hour, the weekend and daily moods (seed %i)', (seed) => {
    const { glitches, alerts } = watch({ sessions: 30, seed }, ({ session, period }) => ({
      ...USUAL,
      cash: period < 12 ? 0 : 30 * Math.exp(0.2 * new Random(seed, session).normal()),
      voucher: session % 7 >= 5 ? 60 : 10,
    }));
    expect([glitches, alerts]).toEqual([[], []]);
  });

  it('name a stray new value once, with its row, and alert no one', () => {
    const stray = ({ session, period, entity }) =>
      session >= 9 && period === 5 && entity === 3 ? { Card: 1 } : undefined;
    const { glitches, alerts } = watch({ sessions: 11 }, stray);
    const line = (9 * 48 + 5) * 20 + 4;
    expect(glitches).toMatchObject([{ check: 'pay-new-value', type: 3, entity: 'E3', observed: 'Card', line }]);
    expect(alerts).toEqual([]);
  });

  it('alert once for a vanished value, and give the all-clear when it is back', () => {
    const { checks, told, alerts } = watch({ sessions: 12 }, on(9, { ...USUAL, voucher: 0 }));
    expect([checks, told]).toEqual([['pay-vanished'], ['opened 9', 'resolved 10']]);
    expect(alerts[0].incident.summary).toBe('"voucher" has vanished from pay');
  });

  it('alert once for a shifted share, within three hours', () => {
    const { checks, told, alerts } = watch({ sessions: 12 }, on(9, { ...USUAL, card: 20, cash: 70 }));
    expect([checks, told]).toEqual([['pay-share'], ['opened 9', 'resolved 10']]);
    expect(alerts[0].incident.summary).toMatch(/^"ca(sh|rd)" is \d+% of pay, and usually \d+%$/);
    expect(new Date(alerts[0].time).getUTCHours()).toBeLessThan(3);
  });

  it('take a renamed value as one incident, and in the end as the new normal', () => {
    const renamed = ({ session }) => (session >= 9 ? { ...USUAL, card: 0, CARD: 60 } : undefined);
    const { checks, told, alerts } = watch({ sessions: 28 }, renamed);
    expect(checks).toEqual(['pay-new-value', 'pay-vanished']);
    expect(told).toEqual(['opened 9', 'resolved 15']);
    expect(alerts[1].incident.resolution).toBe('new normal');
  });

  it('are watched in a feed of one entity', () => {
    const changed = ({ session }) => (session >= 20 ? { card: 10, cash: 80, voucher: 10 } : { ...USUAL, cheque: 0 });
    expect(watch({ sessions: 24, entities: 1 }, changed).checks).toEqual(['pay-share']);
  });

  it('alert once for a flood of junk, and remember a bounded number of values', () => {
    const junk = ({ session, period, entity }) => (session === 9 ? { [`junk ${period} ${entity}`]: 1 } : undefined);
    const { told, monitor } = watch({ sessions: 12 }, junk);
    expect(told).toEqual(['opened 9', 'resolved 10']);
    expect(monitor.state.across.mixes[0].mix.known.length).toBeLessThanOrEqual(101);
  });

  it.each([1, 20])('are left alone where they are ids (%i entities)', (entities) => {
    const id = ({ session, period, entity }) => ({ [`order ${session} ${period} ${entity}`]: 1 });
    expect(watch({ sessions: 12, entities }, id).glitches).toEqual([]);
  });

  it('may be any text', () => {
    const odd = ({ session }) => (session === 9 ? JSON.parse('{"__proto__": 1}') : { constructor: 1 });
    expect(watch({ sessions: 10 }, odd).glitches[0]).toMatchObject({ check: 'pay-new-value', observed: '__proto__' });
  });

  it('can be switched off, or explained by an event', () => {
    const shifted = on(9, { ...USUAL, card: 20, cash: 70 });
    expect(watch({ sessions: 10 }, shifted, 'disable: [pay-share]')).toMatchObject({ checks: [], told: [] });
    const { checks, told, explained } = watch(
      { sessions: 10 },
      shifted,
      'events: [{ name: a fair, date: 2024-03-13 }]',
    );
    expect([checks, told, explained.map(({ explanation }) => explanation)]).toEqual([[], [], ['a fair']]);
  });
});

describe('a baseline grouped by a category', () => {
  const PRICES = { pin: 0.02, pen: 2, desk: 300 };
  const outliers = (sessions, factorAt) => {
    const feed = feedOf('period: 30m\nfields: { item: { type: category }, price: { groupBy: item } }');
    const rows = rowsOf({ sessions, entities: 4 }, (at) => {
      const item = at.random.pick(Object.keys(PRICES));
      return { item, price: PRICES[item] * Math.exp(0.05 * at.random.normal()) * factorAt({ ...at, item }) };
    });
    return { rows, found: run(feed, rows).glitches.filter(({ field }) => field === 'price') };
  };

  it('flags a value that is ordinary only for another group, and little else', () => {
    const isFault = ({ session, period }) => session === 12 && period === 20;
    const { rows, found } = outliers(20, (at) => (isFault(at) ? (at.item === 'pen' ? 150 : 2 / PRICES[at.item]) : 1));
    const caught = found.filter(({ line }) => isFault(rows[line - 1]));
    expect(caught).toHaveLength(4);
    for (const { line, expected, check, type } of caught) {
      expect([check, type]).toEqual(['price-outlier', 4]);
      expect(expected / PRICES[rows[line - 1].item]).toBeCloseTo(1, 0);
    }
    expect(found.length - caught.length).toBeLessThanOrEqual(2);
  });

  it('expects what is usual at the time of day', () => {
    const { found } = outliers(31, ({ session, period }) => (period >= 24 || (session === 30 && period === 5) ? 4 : 1));
    expect(found.filter(({ time }) => sessionOf(time) === 30).length).toBeGreaterThanOrEqual(3);
    expect(found.filter(({ time }) => sessionOf(time) < 30).length).toBeLessThanOrEqual(4);
  });

  it('accepts a lasting change in one group after five sessions', () => {
    const { found } = outliers(22, ({ session, item }) => (session >= 10 && item === 'desk' ? 3 : 1));
    const desks = found.filter(({ detail }) => detail === 'an unusual price for item desk');
    expect([...new Set(desks.map(({ time }) => sessionOf(time)))]).toEqual([10, 11, 12, 13, 14]);
  });
});
