import type { Hour, Session } from '../feed/calendar.js';
import type { Feed } from '../feed/feed.js';
import type { OutOfSession } from '../feed/out-of-session.js';
import type { ReferenceRow } from '../feed/rows.js';
import type { EntityDay } from './entity/day.js';
import type { EntitySeries } from './entity/series.js';
import type { TrainingPlan } from './entity/training.js';
import { type Alert, type Incident, NO_OVERRIDES, type Overrides, type Violation } from './findings.js';
import type { Changes } from './incidents/incidents.js';
import { HourMonitor, type HourState } from './monitor/hour-monitor.js';
import type { HourRow } from './monitor/hours.js';
import { MinuteMonitor, type MinuteState, type PeriodExtras, type PeriodOutcome } from './monitor/minute-monitor.js';
import { inOrder } from './monitor/order.js';
import { symbolKey } from './monitor/reference.js';
import type { PeriodResult } from './tally.js';

/** All that a processor carries from one period to the next. A part that is left out starts afresh. */
export interface Snapshot {
  minutes?: MinuteState;
  hours?: HourState;
}

/** What the hourly clock has found in a session. */
export interface DayRecord {
  hours: HourRow[];
  incidents: Incident[];
  /** Set at the close. */
  days?: EntityDay[];
  entitySeries: EntitySeries[];
  reference: ReferenceRow[];
  /** The cross-check's findings. */
  violations: Violation[];
}

export const newDayRecord = (): DayRecord => ({
  hours: [],
  incidents: [],
  entitySeries: [],
  reference: [],
  violations: [],
});

/** What a shard reports once it has learned from a session. */
export interface LearnedDays {
  days: EntityDay[];
  entitySeries: EntitySeries[];
}

export interface CrossCheck {
  alerts: Alert[];
  unmatchedSymbols: string[];
}

const bySymbol = (rows: readonly ReferenceRow[]) => new Map(rows.map((row) => [symbolKey(row.symbol), row]));

/** The reference rows that a session has not been compared with. */
export function referenceNews({ reference }: DayRecord, rows: readonly ReferenceRow[]): ReferenceRow[] {
  const known = bySymbol(reference);
  const isNews = (row: ReferenceRow) =>
    JSON.stringify(known.get(symbolKey(row.symbol))?.values) !== JSON.stringify(row.values);
  return [...bySymbol(rows).values()].filter(isNews);
}

/**
 * Takes a feed from its shards' results to incidents and alerts: `advance` for periods, `closeHour` for each hour and
 * `close` for each session. It can stop after any call and be restored elsewhere, so one driver makes every call in a
 * loop and another spreads them over several processes.
 */
export class Processor {
  private readonly minutes: MinuteMonitor;
  private readonly hours: HourMonitor;

  /** Restores a snapshot, which it goes on to change in place. */
  constructor(
    feed: Feed,
    { minutes, hours }: Snapshot = {},
    private readonly overrides: Overrides = NO_OVERRIDES,
  ) {
    this.minutes = new MinuteMonitor(feed, minutes);
    this.hours = new HourMonitor(feed, hours);
  }

  /** No copy: store or clone it before the next call. */
  snapshot(): Required<Snapshot> {
    return { minutes: this.minutes.state, hours: this.hours.state };
  }

  get openIncidents(): Incident[] {
    return [...this.minutes.openIncidents, ...this.hours.openIncidents];
  }

  /** The open incidents whose fault showed in the latest period. */
  get showingIncidents(): Incident[] {
    return this.minutes.showingIncidents;
  }

  /** The incidents that are open, or that changed since the last close, as of the last closed hour. */
  get recentIncidents(): Incident[] {
    return this.hours.recentIncidents;
  }

  /** SD(S) over all closed sessions. */
  ranking(): ReturnType<HourMonitor['ranking']> {
    return this.hours.ranking();
  }

  /** Seals the periods from `from` on, given the merged results of every shard for each. */
  advance(
    session: Session,
    from: number,
    results: readonly PeriodResult[],
    extrasOf: (period: number, result: PeriodResult) => PeriodExtras = () => ({}),
  ): PeriodOutcome[] {
    const { minutes, overrides } = this;
    return results.map((result, i) =>
      minutes.seal(session, from + i, result, { overrides, ...extrasOf(from + i, result) }),
    );
  }

  /** Says what the shards may learn from a session. Call it once, after the session's last period. */
  planTraining(session: Session): TrainingPlan {
    return this.minutes.endSession(session);
  }

  /** Scores an hour into `record`. `outcomes` are those of its periods. */
  closeHour(session: Session, hour: Hour, outcomes: readonly PeriodOutcome[], record: DayRecord): Alert[] {
    const { row, ...changes } = this.hours.closeHour(session, hour, outcomes, this.overrides);
    record.hours.push(row);
    return noted(record, changes);
  }

  /** Ends a session after its last hour, with the cross-check, SD(S) and the digest. */
  close(
    session: Session,
    record: DayRecord,
    given: { learned: readonly LearnedDays[]; reference: readonly ReferenceRow[]; outOfSession?: OutOfSession },
  ): CrossCheck {
    const days = inOrder(given.learned.flatMap((part) => part.days));
    Object.assign(record, { days, entitySeries: inOrder(given.learned.flatMap((part) => part.entitySeries)) });
    const { alerts = [], unmatchedSymbols = [] } = this.crossCheck(session, record, given.reference) ?? {};
    const closed = noted(record, this.hours.closeSession(session, days, given.outOfSession, this.overrides));
    return { alerts: [...alerts, ...closed], unmatchedSymbols };
  }

  /** Compares a closed session with the reference rows that `record` does not hold yet, if there are any. */
  crossCheck(session: Session, record: DayRecord, rows: readonly ReferenceRow[]): CrossCheck | undefined {
    const news = referenceNews(record, rows);
    if (!record.days || news.length === 0) return undefined;
    const outcome = this.hours.crossCheck(session, record.days, news, this.overrides);
    const untouched = new Set(outcome.unreferenced);
    const kept = record.violations.filter(({ entity }) => untouched.has(entity));
    record.violations = [...kept, ...outcome.glitches, ...outcome.explained];
    record.reference = [...bySymbol([...record.reference, ...news]).values()];
    return { alerts: noted(record, outcome), unmatchedSymbols: outcome.unmatchedSymbols };
  }
}

function noted(record: DayRecord, { incidents, alerts }: Changes): Alert[] {
  record.incidents.push(...incidents);
  return alerts;
}
