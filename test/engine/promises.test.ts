// Random overlapping faults are planted in sound feeds. The list of faults is the model that the messages must match.
import { describe, expect, it } from 'vitest';
import { Random } from '../../lib/simulate/random.js';
import { findingsOf } from '../support/bars.js';
import { dailyCounts, mapping, minuteBars, PRICES, sensors, shops, slowBars, spoil } from '../support/feeds.js';

const SEEDS = Array.from({ length: Number(process.env.FEEDWATCH_PROMISE_SEEDS ?? 6) }, (_, i) => i + 1);

/** `grave` is the periods after which a fault must have been told. Faults start from `first`. */
const FEEDS = {
  'minute bars': { make: minuteBars, grave: 30, first: 7 * 390, levels: [PRICES], amounts: ['volume'] },
  'daily bars': { make: slowBars, grave: 3, first: 60, levels: [PRICES], amounts: ['volume'] },
  sensors: { make: sensors, grave: 8, first: 11 * 96, levels: [['temperature'], ['pressure']], amounts: ['power'] },
  shops: { make: shops, grave: 8, first: 14 * 24, levels: [], amounts: ['orders', 'revenue'] },
  'daily counts': { make: dailyCounts, grave: 3, first: 70, levels: [], amounts: ['visits', 'sales'] },
};

/** By cause: what it does to a record, given a field of amounts and some fields that go together. */
const FAULTS = {
  missing: () => () => null,
  frozen: (_, fields) => (_values, _record, earlier) => Object.fromEntries(fields.map((one) => [one, earlier()[one]])),
  zeros: (amount) => () => ({ [amount]: 0 }),
  empty: (amount) => () => ({ [amount]: null }),
  invalid: (amount) => mapping([amount], (value) => -value),
  scale: (_, fields) => mapping(fields, (value) => value * 100),
};

/** Two or three faults of different causes, which overlap in time. They may share entities, but not cells. */
function plan(random, { entities, perSession }, { grave, first, levels, amounts }) {
  const causes = random.shuffled(Object.keys(FAULTS)).slice(0, random.integer(2, 3));
  const start = first + random.integer(0, perSession - 1);
  const longest = perSession === 1 ? 4 : 6 * grave;
  const taken = new Set();
  const faults = causes.map((cause, i) => {
    const from = start + i * (grave + 1) + random.integer(0, grave >> 1);
    const fields = random.pick([...levels, ...amounts.map((amount) => [amount])]);
    const amount = random.pick(amounts);
    const cell = (entity) => `${entity} ${{ missing: '', frozen: fields[0], scale: fields[0] }[cause] ?? amount}`;
    const free = random.shuffled(entities).filter((entity) => !taken.has(cell(entity)));
    const hit = free.slice(0, random.pick([1, 1, 2, 4, entities.length]));
    for (const entity of hit) taken.add(cell(entity));
    return {
      cause,
      from,
      to: from + random.integer(perSession === 1 ? grave + 1 : 3 * grave, longest),
      entities: hit,
      change: FAULTS[cause](amount, fields),
    };
  });
  return faults.filter((fault) => fault.entities.length > 0);
}

/** The entities whose records have shown a fault for `grave` periods. Missing and invalid records show nothing else. */
function dueAt(tick, fault, faults, grave) {
  const hides = (entity) => (other) =>
    other !== fault &&
    ['missing', 'invalid'].includes(other.cause) &&
    other.entities.includes(entity) &&
    other.from <= tick &&
    tick < other.to + grave;
  return fault.entities.filter((entity) => !faults.some(hides(entity)));
}

const isOpenAt = (time) => (incident) => incident.detected <= time && !(incident.resolved <= time);

describe.each(Object.keys(FEEDS))('with overlapping faults in %s', (name) => {
  const kind = FEEDS[name];

  it.each(SEEDS)('none goes untold, each is one alert at most, and good news is true (seed %i)', async (seed) => {
    const sound = kind.make({ seed });
    const faults = plan(new Random(seed, name.length, kind.first), sound, kind);
    // Records are dropped last, so that a freeze has a record to repeat.
    const inOrder = faults.toSorted((a, b) => (a.cause === 'missing') - (b.cause === 'missing'));
    const { records, settings, times } = inOrder.reduce((feed, fault) => spoil(feed, fault, fault.change), sound);
    const { alerted, messages } = await findingsOf(records, settings);
    const tickOf = (time) => times.findLastIndex((start) => start <= time);
    const story = [
      ...faults.map(({ cause, from, to, entities }) => `planted ${from}-${to} ${cause} ${entities}`),
      ...messages.map(({ time, phase, incident }) => `${tickOf(time)} ${phase} ${incident.summary}`),
    ].join('\n');

    for (const fault of faults)
      for (let tick = fault.from + kind.grave; tick < fault.to; tick++) {
        const named = alerted.filter(isOpenAt(times[tick])).flatMap((incident) => incident.entities);
        expect(named, `At ${tick}:\n${story}`).toEqual(expect.arrayContaining(dueAt(tick, fault, faults, kind.grave)));
      }

    expect(alerted.length, story).toBeLessThanOrEqual(faults.length);
    expect(new Set(messages.map(({ id }) => id)).size).toBe(messages.length);
    const planted = faults.flatMap(({ entities }) => entities);
    expect(planted, story).toEqual(expect.arrayContaining(alerted.flatMap(({ entities }) => entities)));

    for (const { time, incident } of messages.filter(({ phase }) => phase === 'resolved')) {
      const goesOn = ({ cause, from, to }) => cause === incident.cause && from <= tickOf(time) && tickOf(time) < to;
      expect(faults.filter(goesOn), story).toEqual([]);
    }
    expect(
      alerted.filter(({ resolution }) => resolution !== 'recovered'),
      story,
    ).toEqual([]);
  });
});

// The bars preset fixes the order of its fields.
describe.each(['sensors', 'shops', 'daily counts'])('in %s', (name) => {
  const kind = FEEDS[name];

  it.each(SEEDS.slice(0, 3))('the order of the fields changes nothing (seed %i)', async (seed) => {
    const sound = kind.make({ seed });
    const faults = plan(new Random(seed), sound, kind).filter(({ cause }) => cause !== 'missing');
    const { records, settings } = faults.reduce((feed, fault) => spoil(feed, fault, fault.change), sound);
    const reversed = { ...settings, fields: Object.fromEntries(Object.entries(settings.fields).reverse()) };
    const [one, other] = [await findingsOf(records, settings), await findingsOf(records, reversed)];
    expect(one.messages.length).toBeGreaterThan(0);
    expect(other.messages).toEqual(one.messages);
  });
});
