import type { Hour, Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import type { ReferenceRow } from '../../feed/rows.js';
import { HOUR } from '../../feed/time.js';
import type { EntityDay } from '../entity/day.js';
import { type Alert, type Incident, NO_OVERRIDES, type Overrides, type Violation } from '../findings.js';
import { eventWindows, windowFor } from './events.js';
import { type HourRow, type HourSeries, scoreHour } from './hours.js';
import { type EntityRow, Ledger, type LedgerState, newLedgerState } from './ledger.js';
import type { PeriodOutcome } from './minute-monitor.js';
import { crossCheck, type ReferenceMemory } from './reference.js';
import { type Changes, type Tracked, Tracker } from './tracker.js';

/** Plain JSON. */
export interface HourState {
  tracked: Tracked[];
  series: HourSeries;
  ledger: LedgerState;
  reference: ReferenceMemory[];
  /** The latest days that had a feed-wide incident. */
  spoiledDays: number[];
}

export interface HourOutcome extends Changes {
  row: HourRow;
}

export interface ReferenceOutcome extends Changes {
  glitches: Violation[];
  explained: Violation[];
  /** The reference's symbols that match no entity, and the entities that it lacks. */
  unmatchedSymbols: string[];
  unreferenced: string[];
}

const SPOILED_DAYS_KEPT = 10;

/** The feed layer on the hourly clock: SD(t), the arrival rate and, at the close, SD(S), the reference and the digest. */
export class HourMonitor {
  private readonly tracker: Tracker;
  private readonly ledger: Ledger;
  private readonly series: HourSeries;
  private reference: ReferenceMemory[];
  private spoiledDays: number[];

  constructor(
    private readonly feed: Feed,
    state: HourState = {
      tracked: [],
      series: { distortion: {}, rate: {} },
      ledger: newLedgerState(),
      reference: [],
      spoiledDays: [],
    },
  ) {
    this.tracker = new Tracker(feed, state.tracked, Math.max(HOUR, feed.period));
    this.ledger = new Ledger(feed, state.ledger);
    this.series = state.series;
    this.reference = state.reference;
    this.spoiledDays = state.spoiledDays;
  }

  get state(): HourState {
    return {
      tracked: this.tracker.tracked,
      series: this.series,
      ledger: this.ledger.state,
      reference: this.reference,
      spoiledDays: this.spoiledDays,
    };
  }

  get openIncidents(): Incident[] {
    return this.tracker.open.map(({ incident }) => incident);
  }

  /** Takes the next hour. `outcomes` are those of its periods that were sealed, in order. */
  closeHour(session: Session, hour: Hour, outcomes: readonly PeriodOutcome[], overrides = NO_OVERRIDES): HourOutcome {
    const { row, signals } = scoreHour(this.feed, this.series, session, hour, outcomes);
    const spoiled = outcomes.some((outcome) => outcome.spoiled);
    if (spoiled) {
      this.spoiledDays = [...new Set([...this.spoiledDays, session.day])].slice(-SPOILED_DAYS_KEPT);
    }
    const known = this.withEvents(session, overrides);
    // An event that touches the hour explains it, and its incidents are dated at the hour's end.
    const touching = ({ from, to }: { from: number; to: number }) => from < hour.end && to > hour.start;
    const expected = known.expected.filter(touching).map((window) => ({ ...window, to: Infinity }));
    for (const signal of signals)
      if (this.feed.isEnabled(signal.kind)) this.tracker.signal(hour.end, signal, { ...known, expected });
    // An hour that a feed-wide fault spoiled is no sign that anything else has recovered.
    if (!spoiled) this.tracker.tick(hour.end, { ...known, expected });
    const changes = this.tracker.takeChanges();
    for (const { glitches, incidents } of outcomes) this.ledger.add(glitches, incidents);
    this.ledger.add([], changes.incidents);
    return { row, ...changes };
  }

  /** Compares a session with the reference's rows for its day. This may come before or after `closeSession`. */
  crossCheck(
    session: Session,
    days: readonly EntityDay[],
    rows: readonly ReferenceRow[],
    overrides = NO_OVERRIDES,
  ): ReferenceOutcome {
    const { violations, signals, memory, ...matches } = crossCheck(this.feed, this.reference, session, days, rows);
    const known = this.withEvents(session, overrides);
    this.reference = memory;
    for (const violation of violations) {
      const reason = windowFor(this.feed, known.expected, violation)?.reason;
      if (reason) violation.explanation = reason;
    }
    const quiet = this.spoiledDays.includes(session.day) ? 'It follows from an incident of that day.' : undefined;
    for (const signal of signals) this.tracker.signal(session.starts[session.due], { ...signal, quiet }, known);
    const glitches = violations.filter(({ explanation }) => !explanation);
    const changes = this.tracker.takeChanges();
    this.ledger.add(glitches, changes.incidents);
    return { glitches, explained: violations.filter(({ explanation }) => explanation), ...matches, ...changes };
  }

  /** Ends a session, after its last hour, with every shard's days. Returns the digest, if there is anything to say. */
  closeSession(session: Session, days: readonly EntityDay[]): Alert[] {
    this.tracker.endSession();
    const digest = this.ledger.closeSession(session, days);
    if (digest.glitches + digest.quiet.length + digest.stillOpen.length === 0) return [];
    const id = `${this.feed.settings.name}-digest-${session.date}`;
    return [{ id, time: session.starts[session.due], severity: 'info', phase: 'digest', digest }];
  }

  /** SD(S) over all closed sessions, the worst entity first, and the distortion above which one is suspect. */
  ranking(): { entities: EntityRow[]; suspectAbove: number } {
    return this.ledger.ranking();
  }

  private withEvents({ date }: Session, overrides: Overrides): Overrides {
    return { ...overrides, expected: [...eventWindows(this.feed, date), ...overrides.expected] };
  }
}
