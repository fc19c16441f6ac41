import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../lib/feed/time.js';
import { FEED_FAULTS, isFeedWide, STOCK_FAULTS } from '../../lib/simulate/faults.js';
import { Simulation } from '../../lib/simulate/simulation.js';

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const movesOf = (bars) => bars.slice(1).map((bar, i) => Math.log(bar.close / bars[i].close));

function correlation(xs, ys) {
  const [x, y] = [mean(xs), mean(ys)];
  const product = (a, b, ma, mb) => mean(a.map((value, i) => (value - ma) * (b[i] - mb)));
  return product(xs, ys, x, y) / Math.sqrt(product(xs, xs, x, x) * product(ys, ys, y, y));
}

describe('sound bars', () => {
  const sim = new Simulation({ stocks: 12, sessions: 30, faults: [] });
  const daysOf = (stock) => sim.sessions.map((_, session) => sim.bars(stock, session));

  it('depend on the seed, and not on the order in which they are asked for or on the size of the feed', () => {
    const alone = (seed) => new Simulation({ seed, stocks: 40, sessions: 21, faults: [] }).bars(7, 20);
    expect(alone(1)).toEqual(daysOf(7)[20]);
    expect(alone(2)).not.toEqual(alone(1));
  });

  it('are in session, in order, in whole cents, and keep the hard rules', () => {
    const broken = sim.stocks.flatMap(({ index }) =>
      daysOf(index)
        .flat()
        .filter(
          ({ time, open, high, low, close, volume }, i, bars) =>
            !sim.feed.calendar.locate(time) ||
            time <= bars[i - 1]?.time ||
            !(low > 0 && low <= Math.min(open, close) && high >= Math.max(open, close) && volume > 0) ||
            close !== Number(close.toFixed(2)),
        ),
    );
    expect(broken).toEqual([]);
  });

  it('follow the calendar through a holiday and an early close', () => {
    const july = new Simulation({ stocks: 1, sessions: 2, start: '2024-07-03', faults: [] });
    expect(july.sessions.map(({ date }) => date)).toEqual(['2024-07-03', '2024-07-05']);
    expect(july.feed.zone.format(july.bars(0, 0).at(-1).time)).toMatch(/T(12:59|13:00)/);
  });

  it('are wildest at the open and busiest at the close', () => {
    const over = (from, to, measure) => mean(daysOf(0).flatMap((bars) => measure(bars.slice(from, to))));
    const size = (bars) => movesOf(bars).map(Math.abs);
    const volume = (bars) => bars.map((bar) => bar.volume);
    expect(over(0, 15, size)).toBeGreaterThan(1.8 * over(180, 240, size));
    expect(over(375, 388, volume)).toBeGreaterThan(3 * over(180, 240, volume));
  });

  it('have heavy tails and clustered volatility', () => {
    const moves = daysOf(2).flatMap((bars) => movesOf(bars.slice(90)));
    const sizes = moves.map(Math.abs);
    expect(mean(moves.map((move) => move ** 4)) / mean(moves.map((move) => move ** 2)) ** 2).toBeGreaterThan(4.5);
    expect(correlation(sizes.slice(1), sizes.slice(0, -1))).toBeGreaterThan(0.05);
  });

  it('share a market, and the pair far more', () => {
    const aligned = (stock) =>
      daysOf(stock).flatMap((bars, session) =>
        movesOf(bars.filter((bar) => bar.time > sim.sessions[session].starts[0])).slice(0, 200),
      );
    expect(correlation(aligned(0), aligned(1))).toBeGreaterThan(0.9);
    expect(correlation(aligned(0), aligned(7))).toBeGreaterThan(0.05);
    expect(correlation(aligned(0), aligned(7))).toBeLessThan(0.5);
  });

  it('miss minutes in a thin stock, and hardly any in a liquid one', () => {
    expect(mean(daysOf(5).map(({ length }) => length))).toBeLessThan(375);
    expect(mean(daysOf(0).map(({ length }) => length))).toBeGreaterThan(389);
  });
});

describe('planted faults', () => {
  const sim = new Simulation({ stocks: 30, sessions: 14, warmUp: 6, stockFaults: 60, feedFaults: 7 });

  it('come in every kind, and only after the warm-up', () => {
    expect(new Set(sim.faults.map(({ kind }) => kind))).toEqual(new Set([...STOCK_FAULTS, ...FEED_FAULTS]));
    expect(sim.faults[0].from).toBeGreaterThanOrEqual(sim.sessions[6].starts[0]);
  });

  it('each change some bar, and no bar changes outside them', () => {
    const felt = new Set();
    for (const { index, id } of sim.stocks) {
      for (const session of sim.sessions.keys()) {
        const bars = sim.bars(index, session);
        for (const sound of sim.soundBars(index, session)) {
          if (JSON.stringify(bars.filter(({ time }) => time === sound.time)) === JSON.stringify([sound])) continue;
          const cause = sim.faults.find(
            ({ entities, from, to }) => (entities?.includes(id) ?? true) && sound.time >= from && sound.time < to,
          );
          expect(cause).toBeDefined();
          felt.add(cause);
        }
      }
    }
    expect(sim.faults.filter((fault) => !felt.has(fault))).toEqual([]);
  });

  it('break a hard rule only where that is the fault', () => {
    const hard = ['missing-value', 'negative-value', 'out-of-range'];
    for (const { kind, entities, from } of sim.faults.filter(({ kind }) => !isFeedWide(kind))) {
      const session = sim.sessions.indexOf(sim.feed.calendar.locate(from).session);
      const bars = sim.bars(Number(entities[0]) - 101, session);
      const valid = bars.every(
        (bar) => bar.volume >= 0 && [bar.open, bar.close].every((p) => p >= bar.low && p <= bar.high),
      );
      expect(valid, kind).toBe(!hard.includes(kind));
    }
  });

  it('lose no volume when they are only late', () => {
    const late = new Simulation({
      sessions: 2,
      faults: [{ kind: 'late', at: '11:00', minutes: 10, entities: ['101'] }],
    });
    const volume = (bars) => bars.reduce((sum, bar) => sum + bar.volume, 0);
    expect(late.faults[0].to - late.faults[0].from).toBe(10 * MINUTE);
    expect(late.bars(0, 1)).toHaveLength(late.soundBars(0, 1).length - 9);
    expect(volume(late.bars(0, 1))).toBe(volume(late.soundBars(0, 1)));
  });

  it('are refused, with the reason, where there is no room', () => {
    expect(() => new Simulation({ sessions: 12, feedFaults: 3 })).toThrow(/room for 2 feed-wide faults/);
    expect(() => new Simulation({ sessions: 5, warmUp: 5, stockFaults: 1 })).toThrow(/warm-up of 5 sessions/);
    expect(() => new Simulation({ faults: [{ kind: 'gap', at: '08:00' }] })).toThrow(/closed at 08:00/);
  });
});
