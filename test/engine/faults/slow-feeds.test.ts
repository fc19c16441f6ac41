import { describe, expect, it } from 'vitest';
import { Random } from '../../../lib/simulate/random.js';
import { dailyCounts, mapping, PRICES, rounded, slowBars, spoil } from '../../support/feeds.js';
import { drop, repeat, told, within } from './support.js';

describe('daily bars', () => {
  const feed = slowBars({ sessions: 140 });
  const one = { entities: ['T3'], from: 70 };

  it('raise no alert when they are sound', async () => expect((await told(feed)).alerted).toEqual([]));

  it('with one close 100 times too high raise one alert, on that day', async () => {
    const { alerted } = await told(
      spoil(feed, { ...one, to: 71 }, ({ close }) => ({ high: close * 100, close: close * 100 })),
    );
    expect(alerted).toMatchObject([{ cause: 'scale', entities: ['T3'], at: 70, resolution: 'recovered' }]);
  });

  it('that go from pence to pounds raise one alert, and then are the new normal', async () => {
    const { alerted } = await told(
      spoil(
        feed,
        one,
        mapping(PRICES, (price) => rounded(price / 100, 4)),
      ),
    );
    expect(alerted).toMatchObject([{ kind: 'wrong-unit', entities: ['T3'], at: 70, resolution: 'new normal' }]);
  });

  it('at 190 times the price and 1/190 of the volume suggest a reverse split', async () => {
    const split = (bar) => ({
      ...mapping(PRICES, (price) => rounded(price * 190, 2))(bar),
      volume: Math.round(bar.volume / 190),
    });
    const { alerted } = await told(spoil(feed, one, split));
    expect(alerted).toMatchObject([{ cause: 'split', at: 70, summary: expect.stringContaining('reverse split') }]);
  });

  it('that repeat the day before raise one alert, on that day', async () => {
    const { alerted } = await told(spoil(feed, { from: 70, to: 71 }, repeat));
    expect(alerted).toMatchObject([{ at: 70, summary: expect.stringContaining('repeats the day before') }]);
  });

  it('of a stock that vanishes for 61 days raise one alert', async () => {
    const { alerted } = await told(spoil(feed, { ...one, to: 131 }, drop));
    expect(alerted).toMatchObject([{ cause: 'missing', entities: ['T3'], at: within(70, 72) }]);
  });
});

describe.each([
  ['hourly bars', { sessions: 40 }, { period: '1h' }],
  [
    'four-hour bars around the clock',
    { sessions: 90, entities: 5 },
    { period: '4h', calendar: 'always', timezone: 'UTC' },
  ],
])('%s', (_, options, settings) => {
  const feed = slowBars(options, settings);

  it('raise no alert when they are sound', async () => expect((await told(feed)).alerted).toEqual([]));

  it.each([0, 200])('with every other volume zero from tick %i raise one alert', async (from) => {
    const random = new Random(1);
    const when = () => random.uniform() < 0.5;
    const { alerted } = await told(spoil(feed, { entities: ['T1'], from, when }, () => ({ volume: 0 })));
    expect(alerted).toMatchObject([{ cause: 'zeros', entities: ['T1'], end: undefined }]);
  });
});

describe('daily counts', () => {
  // Tick 0 is a Monday.
  const feed = dailyCounts();

  it('raise no alert for quiet weekends', async () => expect((await told(feed)).alerted).toEqual([]));

  it("raise one alert for a Sunday's counts on a Wednesday", async () => {
    const { alerted } = await told(spoil(feed, { from: 72, to: 73 }, (_values, _record, earlier) => earlier(3)));
    expect(alerted).toMatchObject([{ at: 72, resolution: 'recovered' }]);
  });

  it.each([20, Infinity])('raise an alert each time that they are divided by %d', async (factor) => {
    const when = ({ tick }) => [64, 65, 71, 78].includes(tick);
    const { messages } = await told(
      spoil(
        feed,
        { when },
        mapping(['visits', 'sales'], (count) => Math.round(count / factor)),
      ),
    );
    const opened = messages.filter(({ phase }) => phase === 'opened');
    expect(opened.map(({ time }) => feed.times.indexOf(time))).toEqual([64, 71, 78]);
  });
});
