import { describe, expect, it } from 'vitest';
import { Random } from '../../../lib/simulate/random.js';
import { mapping, rounded, sensors, spoil } from '../../support/feeds.js';
import { drop, told, within } from './support.js';

const sound = sensors({ sessions: 28, entities: 6 });
// Power is noisy and has a strong daily cycle, so as a level its steps say little.
const feed = {
  ...sound,
  settings: { ...sound.settings, fields: { ...sound.settings.fields, power: { behaves: 'level' } } },
};
const at = (day, hour = 0) => day * 96 + hour * 4;
const START = at(14, 10);
const one = { entities: ['s2'], from: START };
const times = (field, factor) => mapping([field], (value) => rounded(value * factor, 2));
const stuck = (field) => (_values, _record, earlier) => ({ [field]: earlier()[field] });

it('sound levels raise no alert', async () => expect((await told(feed)).alerted).toEqual([]));

describe('a level that leaves its baseline', () => {
  it.each([[['s2']], [feed.entities]])('by a steady drift in %j is one alert', async (entities) => {
    const drift = ({ temperature }, { tick }) => ({ temperature: rounded(temperature + (5 * (tick - START)) / 96, 2) });
    const { alerted } = await told(spoil(feed, { entities, from: START }, drift));
    expect(alerted).toMatchObject([{ cause: 'shift', fields: ['temperature'], at: within(START, at(16)) }]);
    expect(alerted[0].entities.toSorted()).toEqual(entities);
  });

  it.each([0.2, 3])('by a factor of %d that its noise hides recovers only when that ends', async (factor) => {
    const { alerted, phases } = await told(spoil(feed, { ...one, to: at(17) }, times('power', factor)));
    expect(alerted).toMatchObject([
      { at: within(START, at(15)), end: within(at(17), at(18)), resolution: 'recovered' },
    ]);
    expect(phases.filter((phase) => phase !== 'escalated')).toEqual(['opened', 'resolved']);
  });

  it('by a drift does not hide a wrong unit in another entity', async () => {
    const drift = ({ temperature }, { tick }) => ({ temperature: rounded(temperature + (5 * (tick - START)) / 96, 2) });
    const drifting = spoil(feed, one, drift);
    const { alerted } = await told(spoil(drifting, { entities: ['s4'], from: at(15, 10) }, times('temperature', 100)));
    expect(alerted.map(({ cause, entities }) => [cause, entities]).sort()).toEqual([
      ['scale', ['s4']],
      ['shift', ['s2']],
    ]);
  });

  it('during an outage is an alert of its own', async () => {
    const warmer = spoil(
      feed,
      { from: at(15) },
      mapping(['temperature'], (value) => rounded(value + 8, 2)),
    );
    const { alerted } = await told(spoil(warmer, { from: START, to: at(15) }, drop));
    expect(alerted.map(({ cause, entities }) => [cause, entities.length])).toEqual([
      ['missing', 6],
      ['shift', 6],
    ]);
  });
});

it.each([10, 1000, 1 / 100])(
  'a unit that is %d times the old one is accepted on time, and raises nothing after',
  async (factor) => {
    const { alerted } = await told(
      spoil(
        feed,
        one,
        mapping(['pressure'], (value) => rounded(value * factor, 4)),
      ),
    );
    expect(alerted).toMatchObject([{ cause: 'scale', resolution: 'new normal', end: within(at(19), at(20)) }]);
  },
);

it('a sensor whose last digit alone still moves is one alert, which stays open', async () => {
  const random = new Random(1);
  const { alerted } = await told(
    spoil(feed, one, () => ({ temperature: rounded(20 + random.integer(-1, 1) / 100, 2) })),
  );
  expect(alerted).toMatchObject([{ cause: 'frozen', entities: ['s2'], end: undefined }]);
});

it('spikes that keep coming stop alerting after the third', async () => {
  const { phases } = await told(
    spoil(feed, { ...one, when: ({ tick }) => tick % 61 === 0 }, () => ({ temperature: 85 })),
  );
  expect(phases).toEqual(['opened', 'resolved', 'opened', 'resolved', 'opened']);
});

it('one lost record in ten is one alert where none is ever lost', async () => {
  const random = new Random(1);
  const { alerted } = await told(spoil(feed, { ...one, to: at(19), when: () => random.uniform() < 0.1 }, drop));
  expect(alerted).toMatchObject([{ cause: 'missing', entities: ['s2'] }]);
});

describe('a wrong unit does not hide a freeze', () => {
  it('that began with it in another field, and outlasts it', async () => {
    const { alerted } = await told(
      spoil(spoil(feed, { ...one, to: at(16) }, times('pressure', 100)), one, stuck('temperature')),
    );
    expect(alerted).toMatchObject([
      { summary: expect.stringContaining('also temperature (frozen)'), resolution: 'recovered' },
      { summary: 's2: temperature is frozen', end: undefined },
    ]);
  });

  it('that comes later in its own field', async () => {
    const { alerted } = await told(
      spoil(spoil(feed, one, times('pressure', 100)), { ...one, from: at(16) }, stuck('pressure')),
    );
    expect(alerted.map(({ cause }) => cause)).toEqual(['scale', 'frozen']);
  });
});

it('a placeholder in a sensor that then stops for good is never called normal', async () => {
  const { alerted, texts } = await told(
    spoil(
      spoil(feed, one, () => ({ temperature: -9999 })),
      { ...one, from: at(15) },
      drop,
    ),
  );
  expect(alerted.map(({ cause, resolution }) => [cause, resolution])).toEqual([
    ['placeholder', 'retired'],
    ['missing', 'new normal'],
  ]);
  expect(texts.join()).toContain('Stopped reporting, and never recovered');
});
