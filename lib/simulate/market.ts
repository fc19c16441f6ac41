import type { Session } from '../feed/calendar.js';
import type { Bar } from './bar.js';
import { Random } from './random.js';
import type { Stock } from './stocks.js';

const MARKET_VOLATILITY = 0.0003;
/** An overnight move's deviation, in ordinary minutes' deviations. */
const OVERNIGHT = 11;
const SHARES_A_TRADE = 130;
const OPENING_BAR_CHANCE = 0.9;

/** What all stocks share in one session, by period. */
interface MarketDay {
  /** The market's log level before the first period, and then after each. */
  readonly level: Float64Array;
  /** Factors on an ordinary minute's volatility and volume. */
  readonly volatility: Float64Array;
  readonly volume: Float64Array;
  /** The sum of the squares of `volatility`. */
  readonly variance: number;
}

/** A stock's own log level at each session's open and close, and the log of how busy that session is. */
type Outline = Record<'open' | 'close' | 'pace', Float64Array>;

// Both curves are fitted by eye to large US stocks in 2018.
const volatilityShape = (since: number, left: number): number =>
  0.72 + 0.7 * Math.exp(-since / 80) + 2.8 / (1 + since / 2) + 0.25 * Math.exp(-left / 15);

function volumeShape(since: number, left: number): number {
  if (left === 0) return 30;
  if (since === 0) return 10;
  return 0.6 + 1.3 * Math.exp(-since / 80) + 1.2 * Math.exp(-left / 40) + 5 * Math.exp(-left / 7);
}

const toCents = (price: number): number => Math.max(1, Math.round(price * 100)) / 100;

/** Sound bars. Each stock's sessions are outlined first and filled in on request, so any can be made alone. */
export class Market {
  private readonly days: MarketDay[] = [];
  private readonly outlines = new Map<number, Outline>();

  constructor(
    private readonly seed: number,
    private readonly sessions: readonly Session[],
  ) {
    const random = new Random(seed, 2);
    let [last, mood] = [0, 0];
    for (const { periods, due } of sessions) {
      const level = new Float64Array(periods + 1);
      const volatility = new Float64Array(periods);
      const volume = new Float64Array(periods);
      let [burst, variance] = [0, 0];
      mood = 0.85 * mood + 0.11 * random.normal();
      level[0] = last + OVERNIGHT * MARKET_VOLATILITY * random.heavy();
      for (let period = 0; period < periods; period++) {
        burst = 0.96 * burst + 0.04 * random.heavy();
        const pace = Math.exp(mood + burst);
        volatility[period] = pace * volatilityShape(period, due - period);
        volume[period] = pace ** 0.7 * volumeShape(period, due - period);
        variance += volatility[period] ** 2;
        level[period + 1] = level[period] + MARKET_VOLATILITY * pace * random.heavy();
      }
      last = level[periods];
      this.days.push({ level, volatility, volume, variance });
    }
  }

  bars(stock: Stock, session: number): Bar[] {
    const { starts, periods, due } = this.sessions[session];
    const day = this.days[session];
    const { level, pace } = this.pathOf(stock, session);
    const random = new Random(this.seed, 5, stock.index, session);
    const bars: Bar[] = [];
    let after = stock.price * Math.exp(level[0]);
    let interest = 0.25 * random.normal();
    for (let period = 0; period < periods; period++) {
      const before = after;
      after = stock.price * Math.exp(level[period + 1]);
      interest = 0.93 * interest + 0.09 * random.normal();
      const deviation = after * stock.volatility * day.volatility[period] * pace[period];
      const surprise = Math.min(4, Math.abs(after - before) / deviation) - 0.9;
      const noise = (stock.thin ? 0.85 : 0.5) * random.normal() + 0.15 * surprise + interest;
      const volume = stock.volume * day.volume[period] * pace[period] * Math.exp(noise);

      // Trades arrive at random: with none there is no bar, and with one the bar is flat.
      const trades = volume / SHARES_A_TRADE;
      const noTrade = trades > 20 ? 0 : Math.exp(-trades);
      const draw = random.uniform();
      const chance = period === due ? stock.closingBarChance : period === 0 ? OPENING_BAR_CHANCE : 1;
      if (draw < noTrade || (chance < 1 && random.uniform() > chance)) continue;
      const flat = period === due || draw < noTrade * (1 + trades);
      const bounce = 0.003 + 0.1 * deviation;
      const reach = (0.4 * deviation * trades) / (trades + 6);
      const close = toCents(after + bounce * random.normal());
      const open = flat ? close : toCents(before + bounce * random.normal());
      bars.push({
        time: starts[period],
        open,
        high: flat ? close : toCents(Math.max(open, close) + 0.003 + reach * Math.abs(random.heavy())),
        low: flat ? close : toCents(Math.min(open, close) - 0.003 - reach * Math.abs(random.heavy())),
        close,
        volume: volume < 1000 ? 100 * Math.ceil(volume / 100) : Math.round(volume),
      });
    }
    return bars;
  }

  /** The log price before the first period and after each, and how busy each period is. The pair shares these. */
  private pathOf(stock: Stock, session: number): { level: Float64Array; pace: Float64Array } {
    const day = this.days[session];
    const outline = this.outlineOf(stock);
    const random = new Random(this.seed, 4, stock.issuer, session);
    const periods = day.volatility.length;
    const level = new Float64Array(periods + 1);
    const pace = new Float64Array(periods);
    let burst = 0.2 * random.normal();
    level[0] = outline.open[session];
    for (let period = 0; period < periods; period++) {
      burst = 0.95 * burst + 0.065 * random.heavy();
      pace[period] = Math.exp(outline.pace[session] + burst);
      level[period + 1] = level[period] + stock.volatility * day.volatility[period] * pace[period] * random.heavy();
    }
    // A Brownian bridge: the walk is bent to end at the outline's close.
    const miss = (outline.close[session] - level[periods]) / day.variance;
    for (let period = 0, variance = 0; period <= periods; period++) {
      level[period] += miss * variance + stock.beta * day.level[period];
      if (period < periods) variance += day.volatility[period] ** 2;
    }
    return { level, pace };
  }

  private outlineOf(stock: Stock): Outline {
    let outline = this.outlines.get(stock.issuer);
    if (outline) return outline;
    const column = () => new Float64Array(this.days.length);
    outline = { open: column(), close: column(), pace: column() };
    const random = new Random(this.seed, 3, stock.issuer);
    let [level, pace] = [0, 0];
    for (const [session, { variance }] of this.days.entries()) {
      pace = 0.6 * pace + 0.15 * random.heavy();
      const deviation = stock.volatility * Math.exp(pace);
      level += OVERNIGHT * deviation * random.heavy();
      outline.open[session] = level;
      level += Math.sqrt(variance) * deviation * random.normal();
      outline.close[session] = level;
      outline.pace[session] = pace;
    }
    this.outlines.set(stock.issuer, outline);
    return outline;
  }
}
