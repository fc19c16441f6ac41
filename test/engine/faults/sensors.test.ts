import { describe, expect, it } from 'vitest';
import { mapping, rounded, sensors, spoil } from '../../support/feeds.js';
import { drop, told, within } from './support.js';

const feed = sensors({ sessions: 24 });
const at = (day, hour = 0) => day * 96 + hour * 4;
const START = at(14, 10);

it('sound sensors raise no alert', async () => expect((await told(feed)).alerted).toEqual([]));

describe('a temperature', () => {
  it('that changes from Fahrenheit to Celsius in two sensors is one alert, which names the unit', async () => {
    const before = { entities: ['s1', 's2'], to: START };
    const { alerted } = await told(
      spoil(
        feed,
        before,
        mapping(['temperature'], (value) => rounded(1.8 * value + 32, 2)),
      ),
    );
    expect(alerted).toMatchObject([
      { cause: 'scale', at: START, summary: expect.stringContaining('looks like Celsius') },
    ]);
    expect(alerted[0].entities.toSorted()).toEqual(['s1', 's2']);
  });

  it('that sticks for three days is one alert, which names the field', async () => {
    const stuck = (_values, _record, earlier) => ({ temperature: earlier().temperature });
    const { alerted } = await told(spoil(feed, { entities: ['s1'], from: START, to: at(17) }, stuck));
    expect(alerted).toMatchObject([
      { summary: 's1: temperature is frozen', at: within(START, START + 8), end: within(at(17), at(17, 2)) },
    ]);
  });

  it('that always stood still is not frozen after its first small step', async () => {
    const steady = spoil(feed, { entities: ['s1'] }, (_, { tick }) => ({ temperature: tick < START ? 21 : 21.1 }));
    expect((await told(steady)).alerted).toEqual([]);
  });
});

it.each([
  ['zeros', 'power', 0],
  ['empty', 'pressure', null],
  ['placeholder', 'temperature', -9999],
])('the cause %s is told of %s, whichever field that is', async (cause, field, value) => {
  const { alerted } = await told(spoil(feed, { from: START, to: at(15) }, () => ({ [field]: value })));
  expect(alerted).toMatchObject([{ cause, fields: [field], severity: 'critical', resolution: 'recovered' }]);
});

it('counts that fall to 1/20 alert each time', async () => {
  const when = ({ tick }) => [14, 17, 21].includes(Math.floor(tick / 96));
  const { messages } = await told(
    spoil(
      feed,
      { when },
      mapping(['power'], (value) => rounded(value / 20, 1)),
    ),
  );
  const opened = messages.filter(({ phase }) => phase === 'opened');
  expect(opened.map(({ time }) => Math.floor(feed.times.indexOf(time) / 96))).toEqual([14, 17, 21]);
});

describe('a meter', () => {
  const totals = spoil(feed, {}, ({ power }, { tick }, earlier) => ({
    pressure: tick === 0 ? 500_000 : earlier().pressure + Math.round(power / 10),
  }));

  it('that only rises raises no alert', async () => expect((await told(totals)).alerted).toEqual([]));

  it('that drops to zero for one reading alerts each time', async () => {
    const drops = [START, at(21, 14)];
    const { alerted } = await told(
      spoil(totals, { when: ({ tick }) => drops.includes(tick) }, () => ({ pressure: 0 })),
    );
    expect(alerted).toMatchObject(drops.map((tick) => ({ cause: 'zeros', at: tick, resolution: 'recovered' })));
  });
});

describe('sensors that stop', () => {
  const forty = sensors({ entities: 40 });
  const dead = ['s1', 's2', 's3'];

  it('do not hide a later outage of all the others', async () => {
    const faults = [
      { from: at(12, 6), to: at(12, 8) },
      { entities: dead, from: at(12, 6) },
      { from: at(12, 14), to: at(12, 17) },
    ];
    const { alerted } = await told(faults.reduce((spoiled, fault) => spoil(spoiled, fault, drop), forty));
    expect(alerted).toMatchObject([
      { at: at(12, 6), ongoing: dead, end: undefined },
      { at: at(12, 14), severity: 'critical', resolution: 'recovered' },
    ]);
  });

  it('are retired, and then no longer counted', async () => {
    const retired = spoil(feed, { entities: dead, from: at(10) }, drop);
    const { alerted } = await told(
      spoil(retired, { entities: ['s4', 's5', 's6', 's7'], from: at(20), to: at(21) }, drop),
    );
    expect(alerted).toMatchObject([
      { summary: 'No readings from 3 of 10 sensors', resolution: 'new normal' },
      { summary: 'No readings from 4 of 7 sensors', severity: 'critical' },
    ]);
  });
});

it('messages about sensors have no word of markets', async () => {
  const tank = spoil(
    feed,
    { entities: ['s1'], from: at(14) },
    mapping(['pressure'], (value) => value * 4),
  );
  const { alerted, texts } = await told(spoil(tank, { entities: ['s2'], from: at(16) }, drop));
  expect(alerted.map(({ cause }) => cause)).toEqual(['shift', 'missing']);
  expect(texts.join()).not.toMatch(/split|halt|delist|market|stock|price/i);
});

it('a fault of no known kind alerts too', async () => {
  const jagged = (values, { tick }) => ({ power: rounded(values.power * (tick % 5 === 0 ? 3 : 1), 1) });
  const { alerted } = await told(spoil(feed, { entities: ['s4'], from: START, to: at(17) }, jagged));
  expect(alerted).toMatchObject([{ entities: ['s4'], fields: ['power'], at: within(START, at(15)) }]);
});
