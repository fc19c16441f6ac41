import { HOUR, MINUTE } from '../feed/time.js';
import { type Bar, mergeBars } from './bar.js';
import type { Random } from './random.js';

/** A planted fault, and so its label. */
export interface Fault {
  kind: FaultKind;
  /** The stocks that it hits, by id. Absent when it hits them all. */
  entities?: string[];
  /** Instants: the start of its first minute, and the end of its last. */
  from: number;
  to: number;
  /** A factor; for `time-shift`, hours. */
  size?: number;
}

export interface Recipe {
  /** The shortest and longest run, in minutes. */
  minutes: [number, number];
  size?: (random: Random) => number;
  /** The share of the stocks that a feed-wide fault hits, if not all. */
  share?: [number, number];
  /** What the feed holds in place of a run of bars. `before` is the bar ahead of them. */
  spoil: (run: Bar[], size: number, before: Bar | undefined) => Bar[];
}

/** Vendors quote to a hundredth of a cent; more digits would give a fault away. */
const quoted = (price: number): number => (price < 1 ? Number(price.toPrecision(4)) : Math.round(price * 1e4) / 1e4);

const scaled = (bar: Bar, factor: number): Bar => ({
  ...bar,
  open: quoted(bar.open * factor),
  high: quoted(bar.high * factor),
  low: quoted(bar.low * factor),
  close: quoted(bar.close * factor),
});

const each =
  (spoil: (bar: Bar, size: number) => Bar): Recipe['spoil'] =>
  (run, size) =>
    run.map((bar) => spoil(bar, size));

const offBy = (least: number, most: number) => (random: Random) =>
  (1 + random.logBetween(least, most)) ** random.pick([1, -1]);

const wrongUnit = (random: Random) => random.pick([0.01, 0.1, 10, 100, 1000]);
const lose = () => [];
const scaleVolume = each((bar, size) => ({ ...bar, volume: Math.max(1, Math.round(bar.volume * size)) }));
const repeat: Recipe['spoil'] = (run, _, before) => run.map(({ time }) => ({ ...(before ?? run[0]), time }));

/** One wrong trade ends the minute, and so is also its high or low. */
const badTick = each((bar, size) => {
  const close = quoted(bar.close * size);
  return { ...bar, close, high: Math.max(bar.high, close), low: Math.min(bar.low, close) };
});

const flatten: Recipe['spoil'] = (run, _, before) => {
  const price = before?.close ?? run[0].open;
  return run.map((bar) => ({ ...bar, open: price, high: price, low: price, close: price }));
};

/** Away and back in steps that are each ordinary, so that only the other stock of the pair shows it. */
const drift: Recipe['spoil'] = (run, size) =>
  run.map((bar, i) => scaled(bar, size ** Math.min(1, (2.5 * Math.min(i + 1, run.length - i)) / run.length)));

const STOCK_RECIPES = {
  'bad-tick': { minutes: [1, 1], size: offBy(0.015, 0.2), spoil: badTick },
  'wrong-unit': { minutes: [1, 60], size: wrongUnit, spoil: each(scaled) },
  'level-shift': { minutes: [20, 120], size: offBy(0.02, 0.15), spoil: each(scaled) },
  'flat-run': { minutes: [8, 45], spoil: flatten },
  'stale-repeat': { minutes: [3, 30], spoil: repeat },
  gap: { minutes: [5, 45], spoil: lose },
  'volume-spike': { minutes: [1, 1], size: (random) => random.logBetween(30, 1000), spoil: scaleVolume },
  'volume-dip': { minutes: [15, 60], size: (random) => random.logBetween(0.01, 0.1), spoil: scaleVolume },
  'no-volume': { minutes: [1, 10], spoil: each((bar) => ({ ...bar, volume: 0 })) },
  'time-shift': {
    minutes: [Infinity, Infinity],
    size: (random) => random.pick([-3, -1, 1, 4, 5]),
    spoil: each((bar, hours) => ({ ...bar, time: bar.time + hours * HOUR })),
  },
  duplicate: { minutes: [1, 20], spoil: (run) => [...run, ...run] },
  'missing-value': { minutes: [1, 1], spoil: each((bar) => ({ ...bar, open: Number.NaN })) },
  'negative-value': { minutes: [1, 1], spoil: each((bar) => ({ ...bar, volume: -Math.max(1, bar.volume) })) },
  'out-of-range': { minutes: [1, 1], spoil: each((bar) => ({ ...bar, open: quoted(bar.high * 1.001) })) },
  divergence: { minutes: [60, 120], size: offBy(0.01, 0.025), spoil: drift },
} satisfies Record<string, Recipe>;

const FEED_RECIPES = {
  outage: { minutes: [3, 25], spoil: lose },
  'partial-outage': { minutes: [5, 40], share: [0.15, 0.6], spoil: lose },
  freeze: { minutes: [5, 30], spoil: repeat },
  'thin-volume': { minutes: [20, 90], size: (random) => random.logBetween(0.05, 0.3), spoil: scaleVolume },
  'feed-unit': { minutes: [5, 40], size: wrongUnit, spoil: each(scaled) },
  // Files on disk have no arrival time, so the trades that were held back turn up in the run's last bar.
  late: { minutes: [8, 20], share: [0.5, 0.8], spoil: (run) => [mergeBars(run)] },
  'dropped-stream': { minutes: [Infinity, Infinity], share: [0.15, 0.3], spoil: lose },
} satisfies Record<string, Recipe>;

export type StockFaultKind = keyof typeof STOCK_RECIPES;
export type FeedFaultKind = keyof typeof FEED_RECIPES;
export type FaultKind = StockFaultKind | FeedFaultKind;

export const RECIPES: Record<FaultKind, Recipe> = { ...STOCK_RECIPES, ...FEED_RECIPES };

/** Faults at the edge of what sound bars do, to find where a detector gives out. Other kinds stay as they are. */
export const SUBTLE: Partial<Record<FaultKind, Partial<Recipe>>> = {
  'bad-tick': { size: offBy(0.002, 0.015) },
  'level-shift': { size: offBy(0.002, 0.02) },
  'flat-run': { minutes: [2, 7] },
  'stale-repeat': { minutes: [1, 2] },
  gap: { minutes: [1, 4] },
  'volume-spike': { size: (random) => random.logBetween(5, 30) },
  'volume-dip': { minutes: [5, 30], size: (random) => random.logBetween(0.1, 0.4) },
  divergence: { size: offBy(0.002, 0.01) },
  outage: { minutes: [1, 2] },
  'partial-outage': { minutes: [2, 10], share: [0.03, 0.15] },
  freeze: { minutes: [2, 5], share: [0.05, 0.3] },
  'thin-volume': { minutes: [10, 40], size: (random) => random.logBetween(0.3, 0.6) },
  'feed-unit': { minutes: [1, 4], share: [0.03, 0.15] },
  late: { minutes: [3, 7], share: [0.1, 0.5] },
  'dropped-stream': { share: [0.03, 0.15] },
};

export const STOCK_FAULTS = Object.keys(STOCK_RECIPES) as StockFaultKind[];
export const FEED_FAULTS = Object.keys(FEED_RECIPES) as FeedFaultKind[];
export const isFeedWide = (kind: FaultKind): kind is FeedFaultKind => kind in FEED_RECIPES;

const isWithin = (fault: Fault) => (bar: Bar) => bar.time >= fault.from && bar.time < fault.to;

/** One stock's bars of one session, in order, as a fault leaves them. */
export function plant(bars: Bar[], fault: Fault): Bar[] {
  const first = bars.findIndex(isWithin(fault));
  if (first < 0) return bars;
  const end = bars.findLastIndex(isWithin(fault)) + 1;
  const run = RECIPES[fault.kind].spoil(bars.slice(first, end), fault.size ?? 1, bars[first - 1]);
  return [...bars.slice(0, first), ...run, ...bars.slice(end)];
}

/** A fault in one stock, narrowed to the bars that it meets. Where it would change nothing, there is no fault. */
export function narrowed(fault: Fault, bars: Bar[]): Fault | undefined {
  const run = bars.filter(isWithin(fault));
  if (run.length === 0) return undefined;
  const label = { ...fault, from: run[0].time, to: run[run.length - 1].time + MINUTE };
  return JSON.stringify(plant(bars, label)) === JSON.stringify(bars) ? undefined : label;
}
