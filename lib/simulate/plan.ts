import type { Session } from '../feed/calendar.js';
import { UserError } from '../feed/errors.js';
import { MINUTE, minuteOf } from '../feed/time.js';
import {
  type Fault,
  type FaultKind,
  FEED_FAULTS,
  isFeedWide,
  RECIPES,
  type Recipe,
  STOCK_FAULTS,
  SUBTLE,
} from './faults.js';
import { Random } from './random.js';

/** A fault to plant. Whatever is left out is drawn from the seed. */
export interface FaultRequest {
  kind: FaultKind;
  /** Counted from 0, or from the end when negative. */
  session?: number;
  /** The time of day at which it starts, such as `11:00`. */
  at?: string;
  minutes?: number;
  entities?: string[];
  size?: number;
}

export interface PlanOptions {
  seed: number;
  /** How many sessions stay sound at the start. */
  warmUp: number;
  /** How many faults to plant in single stocks, each kind in turn. */
  stockFaults: number;
  /** How many feed-wide faults to plant, each kind in turn, at most one a session. */
  feedFaults: number;
  /** Whether lengths and sizes are drawn from the edge of what sound bars do. */
  subtle: boolean;
  /** Particular faults. With these, the two counts default to 0. */
  faults: FaultRequest[];
}

/** What faults are planted in. */
export interface Ground {
  readonly entities: readonly string[];
  readonly sessions: readonly Session[];
  /** Two stocks that move together, if any are known to. */
  readonly pair?: readonly string[];
  /** Sets of stocks that fail together, such as an exchange's. Without them, the stocks are drawn at random. */
  readonly blocs?: readonly string[][];
}

/** Minutes kept clear at each end of a session, so that a fault has bars on both sides. */
const MARGIN = 5;
const ATTEMPTS = 200;

function requestsOf({ stockFaults, feedFaults, faults, warmUp }: PlanOptions, ground: Ground, random: Random) {
  const open = ground.sessions.length - warmUp;
  if (open < 1 && stockFaults + feedFaults > 0) {
    throw new UserError(`Faults come after a warm-up of ${warmUp} sessions, and there are ${ground.sessions.length}.`);
  }
  if (feedFaults > Math.max(0, open)) {
    throw new UserError(`There is room for ${open} feed-wide faults: one for each session after the warm-up.`);
  }
  // A dropped stream never comes back, so there is one at most, and it comes last.
  const passing = FEED_FAULTS.filter((kind) => kind !== 'dropped-stream');
  const sessions = random.shuffled(Array.from({ length: open }, (_, i) => warmUp + i)).slice(0, feedFaults);
  const feed = sessions
    .sort((a, b) => a - b)
    .map((session, i): FaultRequest => {
      const drops = i === feedFaults - 1 && feedFaults > passing.length;
      return { kind: drops ? 'dropped-stream' : passing[i % passing.length], session };
    });
  // The one pair has room for few divergences, so they are planted in every other session at most.
  const kinds = STOCK_FAULTS.filter((kind) => kind !== 'divergence');
  const divergences = ground.pair ? Math.min(Math.ceil(open / 2), Math.floor(stockFaults / STOCK_FAULTS.length)) : 0;
  const stock = Array.from(
    { length: stockFaults },
    (_, i): FaultRequest => ({ kind: i < divergences ? 'divergence' : kinds[i % kinds.length] }),
  );
  return [...faults, ...feed, ...stock];
}

function entitiesOf(
  kind: FaultKind,
  { share }: Recipe,
  { entities, pair, blocs }: Ground,
  random: Random,
): string[] | undefined {
  if (kind === 'divergence' && pair) return [pair[1]];
  if (!isFeedWide(kind)) return [random.pick(entities)];
  if (!share) return undefined;
  const fitting = blocs?.filter(
    ({ length }) => length >= share[0] * entities.length && length <= share[1] * entities.length,
  );
  if (fitting?.length) return random.pick(fitting);
  return random.shuffled(entities).slice(0, Math.ceil(random.between(...share) * entities.length));
}

function draw(request: FaultRequest, ground: Ground, { warmUp, subtle }: PlanOptions, random: Random): Fault {
  const { kind } = request;
  const { sessions } = ground;
  const recipe = { ...RECIPES[kind], ...(subtle ? SUBTLE[kind] : {}) };
  const index = request.session ?? random.integer(warmUp, sessions.length - 1);
  const session = sessions.at(index);
  if (!session) throw new UserError(`There is no session ${index} to plant a ${kind} in.`);
  const [shortest, longest] = recipe.minutes;
  const minutes = request.minutes ?? (longest === Infinity ? 0 : Math.floor(random.logBetween(shortest, longest + 1)));
  const first = request.at
    ? session.minutes.indexOf(minuteOf(request.at))
    : random.integer(MARGIN, Math.max(MARGIN, session.due - MARGIN - (minutes || session.due / 2)));
  if (first < 0) throw new UserError(`The feed is closed at ${request.at} on ${session.date}.`);
  const from = session.starts[kind === 'time-shift' && !request.at ? 0 : Math.min(first, session.due - 1)];
  const last = kind === 'dropped-stream' ? sessions[sessions.length - 1] : session;
  const end = last.starts[last.periods];
  return {
    kind,
    entities: request.entities ?? entitiesOf(kind, recipe, ground, random),
    from,
    to: minutes === 0 ? end : Math.min(end, from + minutes * MINUTE),
    size: request.size ?? recipe.size?.(random),
  };
}

/** Where the faults go. Faults that the seed places never share a stock and session, nor meet a feed-wide one. */
export function planFaults(ground: Ground, options: PlanOptions): Fault[] {
  const random = new Random(options.seed, 6);
  const faults: Fault[] = [];
  const feedWide: Fault[] = [];
  const taken = new Set<string>();
  const placeOf = ({ entities, from }: Fault) => {
    const entity = entities?.[0] ?? '';
    const session = ground.sessions.findLastIndex(({ starts }) => starts[0] <= from);
    return `${session} ${ground.pair?.includes(entity) ? ground.pair[0] : entity}`;
  };
  const meets = (fault: Fault, wide: Fault) =>
    fault.from < wide.to + MARGIN * MINUTE &&
    wide.from < fault.to + MARGIN * MINUTE &&
    (wide.entities?.includes(fault.entities?.[0] ?? '') ?? true);
  const clashes = (fault: Fault) => taken.has(placeOf(fault)) || feedWide.some((wide) => meets(fault, wide));

  for (const request of requestsOf(options, ground, random)) {
    let fault = draw(request, ground, options, random);
    const movable = !isFeedWide(request.kind) && !options.faults.includes(request);
    for (let attempt = 0; movable && attempt < ATTEMPTS && clashes(fault); attempt++) {
      fault = draw(request, ground, options, random);
    }
    if (movable && clashes(fault)) continue;
    if (isFeedWide(fault.kind)) feedWide.push(fault);
    else taken.add(placeOf(fault));
    faults.push(fault);
  }
  return faults.sort((a, b) => a.from - b.from);
}

/** Finds the faults that may hit a stock in a session, quickly among many. */
export function faultFinder(faults: readonly Fault[]): (entity: string, session: Session) => Fault[] {
  const everywhere = faults.filter((fault) => !fault.entities);
  const byEntity = new Map<string, Fault[]>();
  for (const fault of faults) {
    for (const entity of fault.entities ?? []) byEntity.set(entity, [...(byEntity.get(entity) ?? []), fault]);
  }
  return (entity, { starts, periods }) =>
    [...(byEntity.get(entity) ?? []), ...everywhere].filter(({ from, to }) => from < starts[periods] && to > starts[0]);
}
