import { describe, expect, it } from 'vitest';
import { Feed } from '../../../lib/feed/feed.js';
import { resolveSettings } from '../../../lib/feed/settings/resolve.js';
import { dayOf } from '../../../lib/feed/time.js';
import { findingsOf } from '../../support/bars.js';

const { calendar, zone } = new Feed(resolveSettings());

/** Sessions up to 2012-08-13 of a stock that trades every minute. `barAt` may leave a bar out. */
function history(count, barAt, entity = 'HAL') {
  const sessions = [];
  for (let day = dayOf('2012-08-13'); sessions.length < count; day--)
    if (calendar.session(day)) sessions.unshift(calendar.session(day));
  return sessions.flatMap((session, index) =>
    [...session.starts.subarray(0, session.periods)].flatMap((time, period) => {
      const clock = zone.format(time).slice(11, 16);
      const bar = barAt({ last: index === count - 1, index, clock, period, weekday: session.weekday });
      if (!bar || (period === session.due && !bar.spillover)) return [];
      const { price = 35, volume = 5000 } = bar;
      return { entity, time, values: { open: price, high: price, low: price, close: price, volume } };
    }),
  );
}

const flagsOf = async (records, settings, field, date = '2012-08-13') =>
  (await findingsOf(records, settings)).glitches.filter((glitch) => glitch.field === field && glitch.date === date);
const withFit = (own = {}) => ({ detector: 'fit', fit: own });

describe.each(['fit', 'tr'])('%s', (detector) => {
  it('finds the missing 13:54 although a 16:00 bar keeps the total at 390', async () => {
    const records = history(7, ({ last, clock }) => (last && clock === '13:54' ? undefined : { spillover: last }));
    const { glitches } = await findingsOf(records, { detector, minimumRecords: { HAL: 390 } });
    expect(glitches).toMatchObject([
      { type: 3, field: 'lag', date: '2012-08-13', clock: '13:55', observed: 2, expected: 1 },
    ]);
  });

  it('watches all eight series', async () => {
    const records = history(7, ({ last, clock }) => (last && clock === '11:00' ? undefined : {}));
    records.at(-299).values = { open: 40, high: 45, low: 39, close: 41, volume: 1e6 };
    const fields = new Set((await findingsOf(records, { detector })).glitches.map(({ field }) => field));
    expect([...fields].sort()).toEqual(['close', 'high', 'highChange', 'lag', 'low', 'open', 'spread', 'volume']);
  });
});

describe('tr', () => {
  it('takes the previous value as the ideal, with a percentage for each stock', async () => {
    const step = ({ clock }) => ({ price: clock >= '12:00' ? 102 : 100 });
    const records = [...history(1, step, 'HAL'), ...history(1, step, 'PENNY')];
    const flags = await flagsOf(records, { detector: 'tr', tr: { entities: { PENNY: 5 } } }, 'close');
    expect(flags).toMatchObject([{ entity: 'HAL', clock: '12:00', expected: 100, low: 99, high: 101, score: 2 }]);
  });
});

describe('fit', () => {
  it('lets a constant price tick, and flags a real change in it', async () => {
    const prices = { '10:00': 35.01, '11:00': 35.2 };
    const records = history(7, ({ last, clock }) => ({ price: (last && prices[clock]) || 35 }));
    expect((await flagsOf(records, withFit(), 'close')).map(({ clock }) => clock)).toEqual(['11:00']);
  });

  it.each(['moments', 'quantiles'])(
    'expects each hour to be like that hour of earlier sessions, by %s',
    async (method) => {
      const busy = ({ last, clock }) => clock < '10:00' || (last && clock === '12:30');
      const records = history(7, (at) => ({ volume: (busy(at) ? 50_000 : 5000) + 1000 * (at.period % 2) }));
      const [flag, ...others] = await flagsOf(records, withFit({ method }), 'volume');
      expect([flag.clock, others]).toEqual(['12:30', []]);
      if (method === 'moments') expect(flag).toMatchObject({ expected: 5500, low: 4000, high: 7000 });
    },
  );

  it('sees a five-minute burst as usual only with five-minute slots', async () => {
    const records = history(7, ({ clock }) => ({ volume: clock >= '14:00' && clock < '14:05' ? 90_000 : 5000 }));
    expect(await flagsOf(records, withFit({ slotMinutes: 60 }), 'volume')).toHaveLength(5);
    expect(await flagsOf(records, withFit({ slotMinutes: 5 }), 'volume')).toEqual([]);
  });

  it('forgets what has left the window', async () => {
    const records = history(9, ({ index, last, clock }) => ({
      price: index === 0 || (last && clock === '12:00') ? 38 : 35,
    }));
    expect(await flagsOf(records, withFit({ windowSessions: 8 }), 'close')).toEqual([]);
    expect(await flagsOf(records, withFit({ windowSessions: 7 }), 'close')).toMatchObject([
      { clock: '12:00', expected: 35 },
    ]);
  });

  it('halves the weight of a session with each half-life', async () => {
    const prices = [10, 10, 10, 10, 41, 1000];
    const records = history(6, ({ index }) => ({ price: prices[index] }));
    const [{ expected }] = await flagsOf(records, withFit({ halfLifeSessions: 1 }), 'close');
    expect(expected).toBeCloseTo((41 * 16 + 10 * 15) / 31, 4);
  });

  it('knows a busy weekday when grouped by weekday, and pools a weekday that it has not seen', async () => {
    const bar = ({ weekday, last, clock }) => ({ volume: weekday === 1 && !(last && clock === '12:00') ? 9000 : 5000 });
    expect(await flagsOf(history(11, bar), withFit(), 'volume')).toEqual([]);
    expect(await flagsOf(history(11, bar), withFit({ weekday: true }), 'volume')).toMatchObject([{ expected: 9000 }]);
    const [pooled] = await flagsOf(history(4, bar), { ...withFit({ weekday: true }), warmUpSessions: 3 }, 'volume');
    expect(pooled.expected).toBe(5000);
  });
});
