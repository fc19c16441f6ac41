import type { Session } from '../feed/calendar.js';
import { UserError } from '../feed/errors.js';
import { Feed } from '../feed/feed.js';
import { resolveSettings } from '../feed/settings/resolve.js';
import { date } from '../feed/settings/scalars.js';
import type { SettingsInput } from '../feed/settings/schema.js';
import { dayOf } from '../feed/time.js';
import type { Bar } from './bar.js';
import { type Fault, isFeedWide, narrowed, plant } from './faults.js';
import { Market } from './market.js';
import { type FaultRequest, faultFinder, type PlanOptions, planFaults } from './plan.js';
import { inventStock, type Stock } from './stocks.js';

export interface SimulationOptions extends Partial<PlanOptions> {
  stocks?: number;
  sessions?: number;
  /** The first session is on this date or the next open one. */
  start?: string;
  /** Laid over the minute-bar preset, to choose a calendar or a time zone. */
  settings?: SettingsInput;
}

const DEFAULTS = { seed: 1, stocks: 60, sessions: 15, start: '2024-03-04', warmUp: 10, stockFaults: 15 };
const MOST = { stocks: 10_000, sessions: 2500 };

/** The paper's Figure 1 and two more, a session apart. The fifteenth fault in a single stock is the divergence. */
const DEMO_FAULTS: FaultRequest[] = [
  { kind: 'late', session: -5 },
  { kind: 'outage', session: -4 },
  { kind: 'partial-outage', session: -3 },
  { kind: 'feed-unit', session: -2, size: 100 },
  { kind: 'dropped-stream', session: -1 },
];

/** Fills in a plan for a feed of so many sessions. With nothing asked for, it is the demo's. */
export function planOptionsOf(options: Partial<PlanOptions>, sessions: number): PlanOptions {
  const warmUp = options.warmUp ?? Math.min(DEFAULTS.warmUp, sessions - 1);
  const demo = [options.faults, options.stockFaults, options.feedFaults].every((given) => given === undefined);
  const room = sessions - warmUp;
  return {
    seed: options.seed ?? DEFAULTS.seed,
    warmUp,
    subtle: options.subtle ?? false,
    stockFaults: options.stockFaults ?? (demo ? DEFAULTS.stockFaults : 0),
    feedFaults: options.feedFaults ?? 0,
    faults: options.faults ?? (demo ? DEMO_FAULTS.filter(({ session = 0 }) => -session <= room) : []),
  };
}

/** A seeded feed of minute bars with labelled faults. Bars are made on request and never kept. */
export class Simulation {
  readonly stocks: readonly Stock[];
  readonly sessions: Session[] = [];
  /** The settings that describe this feed, as a user would write them. */
  readonly settings: SettingsInput;
  /** With the stocks' table and the pair. */
  readonly feed: Feed;
  readonly plan: PlanOptions;
  /** In order of time. */
  readonly faults: readonly Fault[];
  private readonly market: Market;
  private readonly faultsOf: ReturnType<typeof faultFinder>;

  constructor(options: SimulationOptions = {}) {
    const { stocks = DEFAULTS.stocks, sessions = DEFAULTS.sessions, start = DEFAULTS.start } = options;
    if (!(stocks >= 1 && stocks <= MOST.stocks && sessions >= 1 && sessions <= MOST.sessions)) {
      throw new UserError(`A simulation has 1 to ${MOST.stocks} stocks and 1 to ${MOST.sessions} sessions.`);
    }
    if (!date.safeParse(start).success) throw new UserError(`Write the start as a date such as ${DEFAULTS.start}.`);
    this.plan = planOptionsOf(options, sessions);
    this.stocks = Array.from({ length: stocks }, (_, index) => inventStock(this.plan.seed, index));
    const pair = stocks >= 2 ? this.stocks.slice(0, 2) : undefined;
    const groups = pair ? [{ entities: pair.map(({ ticker }) => ticker), field: 'close' }] : [];
    this.settings = { groups, ...options.settings };
    this.feed = new Feed(
      resolveSettings(this.settings),
      this.stocks.map(({ id, ticker, exchange, sector }) => ({
        id,
        name: ticker,
        attributes: { Exchange: exchange, Sector: sector },
      })),
    );
    while (this.sessions.length < sessions) {
      this.sessions.push(this.feed.calendar.after(this.sessions.at(-1)?.day ?? dayOf(start) - 1));
    }
    this.market = new Market(this.plan.seed, this.sessions);

    const idsOf = (some: readonly Stock[]) => some.map(({ id }) => id);
    const exchanges = [...new Set(this.stocks.map(({ exchange }) => exchange))];
    const blocs = exchanges.map((name) => idsOf(this.stocks.filter(({ exchange }) => exchange === name)));
    const ground = { entities: idsOf(this.stocks), sessions: this.sessions, pair: pair && idsOf(pair), blocs };
    this.faults = planFaults(ground, this.plan).flatMap((fault) => this.labelOf(fault) ?? []);
    this.faultsOf = faultFinder(this.faults);
  }

  /** A stock's bars in a session, with no fault. Both are counted from 0. */
  soundBars(stock: number, session: number): Bar[] {
    return this.market.bars(this.stocks[stock], session);
  }

  /** The same bars as the feed delivers them. */
  bars(stock: number, session: number, sound = this.soundBars(stock, session)): Bar[] {
    return this.faultsOf(this.stocks[stock].id, this.sessions[session]).reduce(plant, sound);
  }

  private labelOf(fault: Fault): Fault | undefined {
    if (isFeedWide(fault.kind) || fault.entities?.length !== 1) return fault;
    const [entity] = fault.entities;
    const stock = this.stocks.findIndex(({ id }) => id === entity);
    if (stock < 0) throw new UserError(`The simulation has no stock with the id ${entity}.`);
    const session = this.sessions.findLastIndex(({ starts }) => starts[0] <= fault.from);
    return narrowed(fault, this.soundBars(stock, session));
  }
}
