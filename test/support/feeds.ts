// Made-up sound feeds of several kinds, and ways to spoil them. A record's `tick` is its period's place in `times`.
import { Feed } from '../../lib/feed/feed.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { dayOf } from '../../lib/feed/time.js';
import { Random } from '../../lib/simulate/random.js';
import { Simulation } from '../../lib/simulate/simulation.js';

export const rounded = (value, digits = 0) => Number(value.toFixed(digits));

function timesOf(settings, start, sessions) {
  const { calendar } = new Feed(resolveSettings(settings));
  let session = { day: dayOf(start) - 1 };
  return Array.from({ length: sessions }, () => {
    session = calendar.after(session.day);
    return [...session.starts.subarray(0, session.due)];
  }).flat();
}

/** `source` gives, for an entity, the function that gives its values at each time in turn. */
function madeUp(settings, { seed = 1, entities: count, sessions, start = '2024-01-08' }, prefix, source) {
  const times = timesOf(settings, start, sessions);
  const entities = Array.from({ length: count }, (_, i) => `${prefix}${i + 1}`);
  const records = entities.flatMap((entity, i) => {
    const next = source(new Random(seed, i), i);
    return times.map((time, tick) => ({ entity, time, tick, values: next(time) }));
  });
  return { settings, entities, times, records, perSession: times.length / sessions };
}

const dayPart = (time) => Math.sin((2 * Math.PI * (time % 86_400_000)) / 86_400_000);
const isWeekend = (time) => new Date(time).getUTCDay() % 6 === 0;

export function sensors(options = {}) {
  const fields = { temperature: { behaves: 'level' }, pressure: { behaves: 'level', min: 0 }, power: { min: 0 } };
  const settings = { period: '15m', words: { entity: 'sensor', record: 'reading' }, fields };
  return madeUp(settings, { entities: 10, sessions: 16, ...options }, 's', (random, i) => {
    let [warmth, weather] = [0, 0];
    return (time) => {
      warmth = 0.97 * warmth + 0.15 * random.normal();
      weather = 0.99 * weather + 0.4 * random.normal();
      return {
        temperature: rounded(18 + i / 2 + 2 * dayPart(time) + warmth, 2),
        pressure: rounded(990 + 3 * i + weather, 2),
        power: rounded((400 + 60 * i) * Math.exp(0.4 * dayPart(time) + 0.12 * random.normal()), 1),
      };
    };
  });
}

export function shops(options = {}) {
  const fields = { orders: { type: 'integer', min: 0 }, revenue: { min: 0 } };
  const calendar = { name: 'weekdays', open: '08:00', close: '20:00' };
  const settings = { period: '30m', calendar, words: { entity: 'shop' }, fields };
  return madeUp(settings, { entities: 10, sessions: 24, ...options }, 'shop', (random, i) => (time) => {
    const orders = Math.round((300 + 70 * i) * Math.exp(0.5 * dayPart(time) + 0.15 * random.normal()));
    return { orders, revenue: rounded(orders * 31 * Math.exp(0.1 * random.normal()), 2) };
  });
}

export function dailyCounts(options = {}) {
  const settings = {
    period: '1d',
    fields: { visits: { type: 'integer', min: 0 }, sales: { type: 'integer', min: 0 } },
  };
  return madeUp(settings, { entities: 8, sessions: 150, ...options }, 'site', (random, i) => (time) => {
    const visits = Math.round((9000 + 900 * i) * (isWeekend(time) ? 0.25 : 1) * Math.exp(0.06 * random.normal()));
    return { visits, sales: Math.round(0.2 * visits * Math.exp(0.05 * random.normal())) };
  });
}

/** Bars of a long period, each a random walk. */
export function slowBars(options = {}, more = { period: '1d' }) {
  const settings = { preset: 'minute-bars', ...more };
  return madeUp(settings, { entities: 10, sessions: 120, ...options }, 'T', (random, i) => {
    let close = 40 + 17 * i;
    return () => {
      const open = close * Math.exp(0.003 * random.normal());
      close = open * Math.exp(0.012 * random.normal());
      const reach = () => Math.exp(0.005 * Math.abs(random.normal()));
      const prices = { open, high: Math.max(open, close) * reach(), low: Math.min(open, close) / reach(), close };
      const volume = Math.round(2e6 * (1 + i) * Math.exp(0.3 * random.normal()));
      return {
        ...Object.fromEntries(Object.entries(prices).map(([name, price]) => [name, rounded(price, 2)])),
        volume,
      };
    };
  });
}

/** The simulator's stocks that trade in nearly every minute. */
export function minuteBars({ seed = 1, entities: count = 10, sessions = 10, start = '2024-02-26' } = {}) {
  const simulation = new Simulation({ seed, stocks: 3 * count, sessions, start, faults: [] });
  const times = timesOf({}, start, sessions);
  const ticks = new Map(times.map((time, tick) => [time, tick]));
  const stocks = simulation.stocks.map(({ id }, stock) =>
    simulation.sessions
      .flatMap((_, session) => simulation.bars(stock, session))
      .flatMap(({ time, ...values }) => (ticks.has(time) ? { entity: id, time, tick: ticks.get(time), values } : [])),
  );
  const busiest = stocks.sort((a, b) => b.length - a.length).slice(0, count);
  return {
    settings: {},
    entities: busiest.map(([{ entity }]) => entity),
    times,
    records: busiest.flat(),
    perSession: 390,
  };
}

/**
 * Merges `change(values, record, earlier)` into the values of `entities`, or of all, from tick `from` until `to`.
 * `null` drops the record. `earlier(n)` gives the entity's values n records before, as changed so far.
 */
export function spoil(feed, { entities = feed.entities, from = 0, to = Infinity, when = () => true }, change) {
  const records = [];
  for (const record of feed.records) {
    const isHit = record.tick >= from && record.tick < to && entities.includes(record.entity) && when(record);
    const patch = isHit ? change(record.values, record, (n = 1) => records.at(-n).values) : {};
    if (patch) records.push(isHit ? { ...record, values: { ...record.values, ...patch } } : record);
  }
  return { ...feed, records };
}

export const restamp = (feed, { entities = feed.entities, from = 0, to = Infinity }, minutes) => ({
  ...feed,
  records: feed.records.map((record) =>
    record.tick >= from && record.tick < to && entities.includes(record.entity)
      ? { ...record, time: record.time + minutes * 60_000 }
      : record,
  ),
});

export const PRICES = ['open', 'high', 'low', 'close'];

export const mapping = (fields, change) => (values) =>
  Object.fromEntries(fields.map((field) => [field, change(values[field])]));
