import { describe, expect, it } from 'vitest';
import { mapping, minuteBars, PRICES, restamp, rounded, spoil } from '../../support/feeds.js';
import { drop, repeat, told, valuesOf, within } from './support.js';

// The clocks go forward before session 10.
const feed = minuteBars({ sessions: 14 });
const { entities } = feed;
const [one, other] = entities;
const at = (session, minute = 0) => session * 390 + minute;
const prices = (change) => mapping(PRICES, change);
const volume = (factor) => mapping(['volume'], (value) => Math.max(1, Math.round(value * factor)));
const DAY = at(10);

it('sound bars raise no alert', async () => expect((await told(feed)).alerted).toEqual([]));

describe('prices', () => {
  it('that all jump 7.8 times in mid-session are one critical alert at once', async () => {
    const { alerted } = await told(
      spoil(
        feed,
        { from: at(10, 100) },
        prices((price) => price * 7.8),
      ),
    );
    expect(alerted).toMatchObject([{ cause: 'scale', severity: 'critical', at: at(10, 100), end: undefined }]);
    expect(alerted[0].summary).toContain('7.8 times');
  });

  it('that lose their decimals are one alert', async () => {
    const pairs = spoil(
      feed,
      {},
      prices((price) => rounded(price / 37, 5)),
    );
    const { alerted } = await told(
      spoil(
        pairs,
        { from: DAY },
        prices((price) => rounded(price, 2)),
      ),
    );
    expect(alerted).toMatchObject([{ cause: 'precision', at: within(DAY, DAY + 60), end: undefined }]);
  });

  it('in swapped columns are one alert, and never the new normal', async () => {
    const swapped = spoil(feed, { from: at(6) }, ({ open, high, low }) => ({ open: high, high: low, low: open }));
    expect((await told(swapped)).alerted).toMatchObject([{ cause: 'invalid', at: at(6), end: undefined }]);
  });

  it('with a large spike still have the smaller ones after it flagged', async () => {
    const factors = { [at(10, 90)]: 1.2, [at(10, 92)]: 1.03, [at(10, 95)]: 1.03 };
    const spiked = spoil(feed, { entities: [one], when: ({ tick }) => tick in factors }, (bar, { tick }) =>
      prices((price) => price * factors[tick])(bar),
    );
    const flagged = (await told(spiked)).glitches.filter(({ entity, check }) => entity === one && check === 'bad-tick');
    expect(flagged.map(({ clock }) => clock)).toEqual(expect.arrayContaining(['11:00', '11:02', '11:05']));
  });

  it.each([other, entities.at(-1)])(
    "of another stock, %s, are one alert that names the bars' owner",
    async (source) => {
      const { alerted } = await told(spoil(feed, { entities: [one], from: DAY }, valuesOf(feed, source)));
      expect(alerted).toMatchObject([{ cause: 'twin', entities: [one], at: within(DAY, DAY + 60), end: undefined }]);
      expect(alerted[0].summary).toBe(`${one} carries the bars of ${source}`);
    },
  );

  it("of yesterday under today's date are one alert", async () => {
    const yesterday = new Map(feed.records.map(({ entity, tick, values }) => [`${entity} ${tick + 390}`, values]));
    const replay = spoil(feed, { from: DAY, to: at(11) }, (_, { entity, tick }) => yesterday.get(`${entity} ${tick}`));
    expect((await told(replay)).alerted).toMatchObject([
      { cause: 'replayed', at: within(DAY, DAY + 60), end: within(at(11), at(12)), resolution: 'recovered' },
    ]);
  });
});

describe.each([
  ['one stock', [one]],
  ['most stocks', entities.slice(0, 8)],
])('in %s', (_, hit) => {
  it.each([17, 1 / 100])('a volume of %d times the usual is one alert, which does not recover', async (factor) => {
    const { alerted } = await told(spoil(feed, { entities: hit, from: DAY }, volume(factor)));
    expect(alerted).toMatchObject([{ cause: 'scale', fields: ['volume'], at: within(DAY, DAY + 60), end: undefined }]);
    expect(alerted[0].entities.toSorted()).toEqual(hit.toSorted());
  });

  it('a volume that turns into a running total is one alert', async () => {
    const total = (bar, { tick }, earlier) => ({ volume: bar.volume + (tick % 390 > 0 ? earlier().volume : 0) });
    const { alerted } = await told(spoil(feed, { entities: hit, from: DAY }, total));
    expect(alerted).toMatchObject([{ cause: 'cumulative', at: within(DAY, DAY + 60), end: undefined }]);
  });

  it('four days of zero volumes are one alert and one all-clear', async () => {
    const { alerted, phases } = await told(
      spoil(feed, { entities: hit, from: at(8), to: at(12) }, () => ({ volume: 0 })),
    );
    expect(alerted).toMatchObject([{ cause: 'zeros', end: within(at(12), at(12, 30)), resolution: 'recovered' }]);
    expect(phases.filter((phase) => phase !== 'escalated')).toEqual(['opened', 'resolved']);
  });

  it('stamps that are four hours late for a day are one alert', async () => {
    const { alerted } = await told(restamp(feed, { entities: hit, from: DAY, to: at(11) }, 240));
    expect(alerted).toMatchObject([{ cause: 'clock', summary: expect.stringContaining('4 hours late') }]);
  });
});

it('a doubled volume in most stocks is a line in the digest', async () => {
  const { alerted, texts } = await told(spoil(feed, { entities: entities.slice(0, 8), from: DAY }, volume(2)));
  expect(alerted).toEqual([]);
  expect(texts.find((text) => text.includes('Digest for 2024-03-11'))).toMatch(
    /"Unusual","value":"[\d.]+ times the usual volume in \d of 10 stocks/,
  );
});

describe('stamps', () => {
  it('that ignore the change of the clocks are one alert, which says so', async () => {
    const { alerted } = await told(restamp(feed, { from: DAY }, -60));
    expect(alerted).toMatchObject([{ cause: 'clock', end: undefined }]);
    expect(alerted[0].summary).toContain('stamps are 1 hour early since the clocks changed');
  });

  it.each([0, DAY])("at the bars' end from tick %i are one message, which points to input.stamp", async (from) => {
    const { messages } = await told(restamp(feed, { from }, 1));
    expect(messages).toMatchObject([{ incident: { cause: 'clock', advice: expect.stringContaining('input.stamp') } }]);
  });

  it("that lack each day's last minute are one incident", async () => {
    const { alerted, phases } = await told(spoil(feed, { from: at(9), when: ({ tick }) => tick % 390 === 389 }, drop));
    expect(alerted).toMatchObject([{ cause: 'missing', summary: expect.stringContaining('each day from 15:59') }]);
    expect(phases).not.toContain('resolved');
  });
});

describe('a second fault', () => {
  it('is not hidden by the same freeze during the warm-up', async () => {
    const frozen = (bars, session) =>
      spoil(bars, { entities: [one], from: at(session, 90), to: at(session, 270) }, repeat);
    const { alerted } = await told([2, 8].reduce(frozen, feed));
    expect(alerted.at(-1)).toMatchObject({ cause: 'frozen', entities: [one], at: within(at(8, 90), at(8, 120)) });
  });

  it('is not hidden by an outage just before it', async () => {
    const frozen = spoil(feed, { from: at(10, 72), to: at(10, 130) }, repeat);
    const { alerted } = await told(spoil(frozen, { from: at(10, 60), to: at(10, 70) }, drop));
    expect(alerted.map(({ cause }) => cause)).toEqual(['missing', 'frozen']);
  });
});

it('a hard rule that one stock breaks once a day is one alert', async () => {
  const daily = { entities: [one], from: at(7), when: ({ tick }) => tick % 390 === tick % 97 || tick % 390 === 200 };
  const { alerted } = await told(spoil(feed, daily, ({ high }) => ({ close: high * 1.001 })));
  expect(alerted).toMatchObject([{ cause: 'invalid', entities: [one], at: within(at(7), at(10)), end: undefined }]);
});

it('switching off stale-repeat leaves flat-run to tell of a freeze', async () => {
  const frozen = spoil(feed, { entities: [one], from: at(10, 60), to: at(10, 200) }, repeat);
  const { alerted, glitches } = await told(frozen, { disable: ['stale-repeat'] });
  expect(alerted).toMatchObject([{ cause: 'frozen', entities: [one] }]);
  expect(glitches).toContainEqual(expect.objectContaining({ entity: one, check: 'flat-run' }));
});
