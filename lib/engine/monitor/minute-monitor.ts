import type { Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { gravePeriods } from '../adaptive/tuning.js';
import { SUMMARY_KEY } from '../distances/summariser.js';
import type { SessionVerdict } from '../entity/check.js';
import { type Incident, NO_OVERRIDES, type Notice, type Overrides, type Violation } from '../findings.js';
import { type AcrossState, checkAcross, newAcrossState } from '../rules/across.js';
import { type Carried, Column, type PeriodResult } from '../tally.js';
import { Conditions, type ConditionsState } from './conditions.js';
import { eventWindows, windowFor } from './events.js';
import { glitchSignals } from './glitch-signals.js';
import { type Market, marketExplanation, marketOf } from './market.js';
import { inOrder } from './order.js';
import { shortSessionExcuse } from './short-session.js';
import type { Signal } from './signal.js';
import { newSpreadState, type SpreadState } from './spread.js';
import { type Changes, type Tracked, Tracker } from './tracker.js';
import { watchConditions } from './watch.js';

/** Plain JSON. */
export interface MinuteState {
  tracked: Tracked[];
  conditions: ConditionsState;
  spread: SpreadState;
  /** The latest periods, since a jump is named a few periods after it happens. */
  markets: Market[];
  across: AcrossState;
  verdict: SessionVerdict;
}

/** What the feed layer made of one period. Plain JSON. */
export interface PeriodOutcome extends Changes {
  time: number;
  tally: number[];
  glitches: Violation[];
  explained: Violation[];
  notices: Notice[];
  /** Each entity's summary of the hour that this period ends, where SD(t) is a distance. */
  summaries?: Carried[];
  /** Whether an incident showed in this period, and whether it was a feed-wide one, which teaches nothing. */
  troubled: boolean;
  spoiled: boolean;
}

export interface PeriodExtras {
  /** Findings from outside the entity layer, such as late records and unusable files. */
  violations?: Violation[];
  signals?: Signal[];
  overrides?: Overrides;
}

const MARKETS_KEPT = 8;

const newVerdict = (): SessionVerdict => ({ faultyPeriods: [], feedAlive: false });

/** The feed layer on the minute clock: it explains violations, and opens and resolves the urgent incidents. */
export class MinuteMonitor {
  private readonly tracker: Tracker;
  private readonly conditions: Conditions;
  private readonly own: Omit<MinuteState, 'tracked' | 'conditions'>;
  private events = { date: '', windows: [] as Overrides['expected'] };

  constructor(
    private readonly feed: Feed,
    state?: MinuteState,
  ) {
    const { tracked, conditions, ...own } = state ?? {
      tracked: [],
      conditions: { held: [], members: {} },
      spread: newSpreadState(),
      markets: [],
      across: newAcrossState(),
      verdict: newVerdict(),
    };
    this.tracker = new Tracker(feed, tracked, feed.period);
    this.conditions = new Conditions(conditions, gravePeriods(feed));
    this.own = own;
  }

  get state(): MinuteState {
    return { ...this.own, tracked: this.tracker.tracked, conditions: this.conditions.state };
  }

  get openIncidents(): Incident[] {
    return this.tracker.open.map(({ incident }) => incident);
  }

  /** Takes the next period, with the merged results of every shard. */
  seal(session: Session, period: number, result: PeriodResult, extras: PeriodExtras = {}): PeriodOutcome {
    const { feed, own, tracker } = this;
    const { tally } = result;
    const time = session.starts[period];
    const overrides = this.withEvents(session, extras.overrides ?? NO_OVERRIDES);
    own.markets = [...own.markets.slice(1 - MARKETS_KEPT), marketOf(time, tally)];
    own.verdict.feedAlive ||= tally[Column.records] > 0;

    const across = checkAcross(feed, own.across, session, period, result.carried);
    const enabled = ({ check }: { check: string }) => feed.isEnabled(check);
    const found = [...result.violations, ...across.violations, ...(extras.violations ?? [])].filter(enabled);
    const violations = inOrder(found).map((violation) => this.explain(violation, session, overrides));
    const glitches = violations.filter(({ explanation }) => !explanation);
    const notices = inOrder(result.notices.filter(enabled));
    for (const notice of notices) this.conditions.take(notice);

    // Nothing is due at the close, so nothing can be missed or recover there.
    const due = period < session.due;
    const { conditions } = this;
    if (due) watchConditions({ feed, tracker, conditions, spread: own.spread, session, time, tally, overrides });
    const signals = glitchSignals(feed, glitches, tally[Column.live], own.markets);
    for (const signal of [...signals, ...across.signals, ...(extras.signals ?? [])])
      tracker.signal(time, signal, overrides);
    this.blameTimeZone(glitches);
    if (due) tracker.tick(time, overrides, (tracked) => conditions.hold(tracked));
    else tracker.notifySignalled(time, overrides);
    conditions.release(tracker.open);

    const showing = tracker.open.filter(({ sinceSign }) => sinceSign <= 1);
    const spoilers = showing.filter(({ traits }) => traits.spoilsLearning);
    this.markFaulty(session, period, spoilers);
    const explained = violations.filter(({ explanation }) => explanation);
    const marks = { troubled: showing.length > 0, spoiled: spoilers.length > 0 };
    const summaries = result.carried.filter(({ key }) => key === SUMMARY_KEY);
    const findings = { glitches, explained, notices, ...(summaries.length > 0 && { summaries }) };
    return { time, tally, ...findings, ...marks, ...tracker.takeChanges() };
  }

  /** Ends a session, after its last period, and says what may be learned from it. */
  endSession(): SessionVerdict {
    const { verdict } = this.own;
    this.own.verdict = newVerdict();
    this.tracker.endSession();
    return verdict;
  }

  private withEvents({ date }: Session, overrides: Overrides): Overrides {
    if (this.events.date !== date) this.events = { date, windows: eventWindows(this.feed, date) };
    return { ...overrides, expected: [...this.events.windows, ...overrides.expected] };
  }

  private explain(violation: Violation, session: Session, { expected }: Overrides): Violation {
    if (violation.explanation) return violation;
    const market = this.own.markets.find(({ time }) => time === violation.time);
    const explanation =
      windowFor(this.feed, expected, violation)?.reason ??
      (market && marketExplanation(violation, market)) ??
      (violation.check === `${violation.field}-dip` ? shortSessionExcuse(this.feed, session) : undefined);
    return explanation ? { ...violation, explanation } : violation;
  }

  /** An outage that ends with the stamps whole hours off was no outage. */
  private blameTimeZone(glitches: readonly Violation[]): void {
    const shifted = glitches.filter(({ check }) => check === 'time-shift');
    for (const tracked of shifted.length > 0 ? this.tracker.open : []) {
      const { kind, entities } = tracked.incident;
      const among = shifted.filter(({ entity }) => entities.includes(entity));
      if (!['outage', 'silent'].includes(kind) || among.length < entities.length / 3 || among.length === 0) continue;
      this.tracker.explain(tracked, `The ${among[0].detail}.`);
    }
  }

  private markFaulty({ starts }: Session, period: number, spoilers: readonly Tracked[]): void {
    if (spoilers.length === 0) return;
    const { faultyPeriods } = this.own.verdict;
    const started = Math.min(...spoilers.map(({ incident }) => incident.started));
    let first = period;
    while (first > (faultyPeriods.at(-1) ?? -1) + 1 && starts[first - 1] >= started) first--;
    for (let p = first; p <= period; p++) faultyPeriods.push(p);
  }
}
