import { describe, expect, it } from 'vitest';
import { changing, findingsOf, pricesTimes, simulated, volumeTimes, without } from '../../support/bars.js';

const { records, dates } = simulated({ stocks: 20, sessions: 8 });
const during = (from, to, entities) => ({ sessions: [7], from, to, entities });
const onLastDay = (findings, from, to) =>
  findings.filter(({ date, clock }) => date === dates[7] && clock >= from && clock < to);

describe('an event in the settings', () => {
  const halt = without(records, during('11:00', '11:20'));
  const event = { name: 'Market halt', date: dates[7], from: '11:00', to: '11:20' };

  it.each([
    ['once', event],
    ['yearly', { ...event, date: dates[7].replace('2024', '2020'), yearly: true }],
    ['daily', { ...event, date: dates[0], daily: true }],
  ])('explains violations and alerts no one, %s', async (_, listed) => {
    const { glitches, explained, alerted, incidents } = await findingsOf(halt, { events: [listed] });
    expect([onLastDay(glitches, '11:00', '11:20'), alerted]).toEqual([[], []]);
    expect(onLastDay(explained, '11:00', '11:01')[0]).toMatchObject({ check: 'gap', explanation: 'Market halt' });
    expect(incidents).toMatchObject([{ kind: 'outage', explanation: 'Expected: Market halt.' }]);
  });

  it('does not cover a fault that outlasts it', async () => {
    const found = await findingsOf(without(records, during('11:00', '12:00')), { events: [event] });
    expect(found.feed.zone.format(found.messages[0].time)).toContain('T11:21');
  });

  it('covers only the stocks that it names', async () => {
    const dead = without(records, during('11:00', '12:00', ['101']));
    const alertsWith = async (entities) =>
      (await findingsOf(dead, { events: [{ ...event, to: '12:00', entities }] })).alerted;
    expect([(await alertsWith(['101'])).length, (await alertsWith(['102'])).length]).toEqual([0, 1]);
  });

  it('does not excuse a hard rule unless it names it', async () => {
    const negative = changing(records, during('11:05', '11:06', ['101']), (bar) => ({ ...bar, volume: -1 }));
    const isGlitch = async (listed) =>
      (await findingsOf(negative, { events: [listed] })).glitches.some(({ type }) => type === 1);
    expect([await isGlitch(event), await isGlitch({ ...event, checks: ['negative'] })]).toEqual([true, false]);
  });
});

describe('the market', () => {
  const plunge = (entities) =>
    changing(
      changing(records, during('14:01', '24:00', entities), pricesTimes(0.985)),
      during('14:00', '14:01', entities),
      (bar) => ({
        ...bar,
        close: bar.close * 0.985,
        low: bar.low * 0.985,
      }),
    );

  it('explains a plunge that the stocks share, and not the same plunge in one stock', async () => {
    const shared = await findingsOf(plunge());
    expect(shared.alerted).toEqual([]);
    const reasons = onLastDay(shared.explained, '14:00', '14:01').map(({ explanation }) => explanation);
    expect(reasons.filter((reason) => reason.startsWith('a market-wide move')).length).toBeGreaterThan(10);
    const alone = await findingsOf(plunge(['101']));
    expect(onLastDay(alone.glitches, '14:00', '14:01')).toMatchObject([{ entity: '101', check: 'level-shift' }]);
  });

  it('does not explain a hundred times the volume', async () => {
    const { alerted } = await findingsOf(changing(records, during('14:00', '14:30'), volumeTimes(100)));
    expect(alerted).toMatchObject([{ kind: 'volume-surge' }]);
  });
});

describe('the calendar', () => {
  const july = simulated({ stocks: 8, sessions: 9, start: '2024-06-24' });

  it('explains an early close and a holiday, which are outages without it', async () => {
    expect((await findingsOf(july.records)).alerted).toEqual([]);
    const { alerted } = await findingsOf(july.records, { calendar: 'weekdays' });
    expect(alerted).toMatchObject([{ kind: 'outage', date: '2024-07-03', clock: expect.stringMatching(/13:0[01]/) }]);
  });
});

describe('streams that move together', () => {
  const groups = (entities, field) => ({ groups: [{ entities, field }] });

  it('have a Type 4 glitch and an incident when one falls away', async () => {
    const apart = changing(records, during('11:00', '12:00', ['102']), volumeTimes(0.03));
    const { glitches, alerted } = await findingsOf(apart, groups(['101', '102'], 'volume'));
    expect(glitches.filter(({ type }) => type === 4)).toMatchObject([
      { entity: '102', check: 'divergence', date: dates[7] },
    ]);
    expect(alerted).toMatchObject([{ kind: 'divergence', resolution: 'recovered' }]);
  });

  it('have none for one bad tick', async () => {
    const ticked = changing(records, during('11:00', '11:01', ['102']), pricesTimes(1.2));
    const { glitches, alerted } = await findingsOf(ticked, groups(['101', '102'], 'close'));
    expect([glitches.filter(({ type }) => type === 4), alerted]).toEqual([[], []]);
  });

  it('have none when all fall together', async () => {
    const together = changing(records, during('11:00', '12:00', ['101', '102']), volumeTimes(0.2));
    expect(
      (await findingsOf(together, groups(['101', '102'], 'volume'))).glitches.filter(({ type }) => type === 4),
    ).toEqual([]);
  });

  it('name the odd one out of a group', async () => {
    const apart = changing(records, during('11:00', '12:00', ['103']), volumeTimes(30));
    const { glitches } = await findingsOf(apart, groups(['101', '102', '103', '104', '105'], 'volume'));
    expect(
      new Set(
        onLastDay(glitches, '11:00', '12:00')
          .filter(({ type }) => type === 4)
          .map(({ entity }) => entity),
      ),
    ).toEqual(new Set(['103']));
  });
});
