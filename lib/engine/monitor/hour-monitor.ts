import type { Hour, Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import type { OutOfSession } from '../../feed/out-of-session.js';
import type { ReferenceRow } from '../../feed/rows.js';
import type { EntityDay } from '../entity/day.js';
import { Pooling } from '../episodes/thresholds.js';
import { type Incident, NO_OVERRIDES, type Overrides, type Violation } from '../findings.js';
import type { FeedFault } from '../incidents/feed-fault.js';
import { type Changes, Incidents } from '../incidents/incidents.js';
import type { Tracked } from '../incidents/tracked.js';
import { eventWindows, windowFor } from './events.js';
import { type HourRow, type HourSeries, scoreHour } from './hours.js';
import { type EntityRow, Ledger, type LedgerState, newLedgerState } from './ledger.js';
import type { PeriodOutcome } from './minute-monitor.js';
import { outOfSessionFault } from './out-of-session.js';
import { crossCheck, type ReferenceMemory } from './reference.js';

/** Plain JSON. */
export interface HourState {
  tracked: Tracked[];
  series: HourSeries;
  ledger: LedgerState;
  reference: ReferenceMemory[];
  /** The latest days that had a shared fault. */
  spoiledDays: number[];
  /** What the last close found of rows out of session. It stands until the next close. */
  outOfSession?: FeedFault;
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

const newHourState = (): HourState => ({
  tracked: [],
  series: { distortion: {}, rate: {} },
  ledger: newLedgerState(),
  reference: [],
  spoiledDays: [],
});

/** The whole feed on the hourly clock: SD(t), the arrival rate and, at the close, SD(S), the reference and the digest. */
export class HourMonitor {
  private readonly incidents: Incidents;
  private readonly ledger: Ledger;
  private readonly kept: Omit<HourState, 'tracked' | 'ledger'>;

  constructor(
    private readonly feed: Feed,
    { tracked, ledger, ...kept }: HourState = newHourState(),
  ) {
    // The minute clock has incidents of this kind too, and may open one in the same period.
    this.incidents = new Incidents(feed, tracked, (kind) => (kind === 'rule' ? '-daily' : ''));
    this.ledger = new Ledger(feed, ledger);
    this.kept = kept;
  }

  get state(): HourState {
    return { ...this.kept, tracked: this.incidents.tracked, ledger: this.ledger.state };
  }

  get openIncidents(): Incident[] {
    return this.incidents.open;
  }

  get recentIncidents(): Incident[] {
    return this.ledger.recentIncidents;
  }

  /** Takes the next hour. `outcomes` are those of its periods that were sealed, in order. */
  closeHour(session: Session, hour: Hour, outcomes: readonly PeriodOutcome[], overrides = NO_OVERRIDES): HourOutcome {
    const { feed, kept, ledger } = this;
    const named = ledger.entitiesInIncidents(hour.start, this.incidents.open);
    for (const { glitches, incidents } of outcomes) {
      ledger.add(glitches, incidents);
      for (const { entities } of incidents) for (const entity of entities) named.add(entity);
    }
    // A fault that is spreading through a field has not reached all of its entities yet.
    const spreading = outcomes.flatMap(({ incidents }) =>
      incidents.filter(({ entities }) => entities.length >= Pooling.fewest),
    );
    const fields = new Set(spreading.flatMap((incident) => incident.fields ?? []));
    for (const { glitches } of fields.size > 0 ? outcomes : [])
      for (const { entity, field } of glitches) if (fields.has(field)) named.add(entity);
    for (const entity of outcomes.at(-1)?.suspects ?? []) named.add(entity);
    const { row, faults } = scoreHour(feed, kept.series, session, hour, outcomes, named);
    const spoiled = outcomes.some((outcome) => outcome.spoiled);
    if (spoiled) kept.spoiledDays = [...new Set([...kept.spoiledDays, session.day])].slice(-SPOILED_DAYS_KEPT);
    const known = this.withEvents(session, overrides);
    // An event that touches the hour explains it, and its incidents are dated at the hour's end.
    const touching = ({ from, to }: { from: number; to: number }) => from < hour.end && to > hour.start;
    const expected = known.expected.filter(touching).map((window) => ({ ...window, to: Infinity }));
    const changes = this.incidents.advance({
      time: hour.end,
      session,
      overrides: { ...known, expected },
      faults: [...faults.filter(({ kind }) => feed.isEnabled(kind)), ...(kept.outOfSession ? [kept.outOfSession] : [])],
      // An hour in which most records were missing is no sign that anything else has recovered.
      isExtra: row.records === 0 || outcomes.some(({ excused, tally: [records] }) => excused > records),
    });
    ledger.add([], changes.incidents);
    return { row, ...changes };
  }

  /** Compares a session with the reference's rows for its day. This may come before or after `closeSession`. */
  crossCheck(
    session: Session,
    days: readonly EntityDay[],
    rows: readonly ReferenceRow[],
    overrides = NO_OVERRIDES,
  ): ReferenceOutcome {
    const { violations, faults, memory, ...matches } = crossCheck(this.feed, this.kept.reference, session, days, rows);
    const known = this.withEvents(session, overrides);
    this.kept.reference = memory;
    for (const violation of violations) {
      const reason = windowFor(this.feed, known.expected, violation)?.reason;
      if (reason) violation.explanation = reason;
    }
    const quiet = this.kept.spoiledDays.includes(session.day) ? 'It follows from an incident of that day.' : undefined;
    const changes = this.tellAtClose(
      session,
      known,
      faults.map((fault) => ({ ...fault, quiet })),
    );
    const glitches = violations.filter(({ explanation }) => !explanation);
    this.ledger.add(glitches, []);
    return { glitches, explained: violations.filter(({ explanation }) => explanation), ...matches, ...changes };
  }

  /** Ends a session, after its last hour, with every shard's days. Its last alert is the digest, if that says anything. */
  closeSession(
    session: Session,
    days: readonly EntityDay[],
    outside: OutOfSession = [],
    overrides = NO_OVERRIDES,
  ): Changes {
    const { feed, ledger, kept } = this;
    const fault = outOfSessionFault(feed, session, outside, days, (entity) => ledger.hasReported(entity));
    const isTold = fault?.entities && ledger.hasToldOfAbsence(fault.entities, this.incidents.open);
    const quiet = isTold ? 'Another incident has told of these rows.' : undefined;
    kept.outOfSession = fault && { ...fault, quiet, resolveAfterTicks: 1 };
    const changes = this.tellAtClose(
      session,
      this.withEvents(session, overrides),
      kept.outOfSession ? [kept.outOfSession] : [],
    );
    this.incidents.endSession(session);
    const digest = ledger.closeSession(session, days);
    if (digest.glitches + digest.quiet.length + digest.stillOpen.length > 0 || digest.notes) {
      const id = `${feed.settings.name}-digest-${session.date}`;
      changes.alerts.push({ id, time: session.starts[session.due], severity: 'info', phase: 'digest', digest });
    }
    return changes;
  }

  /** SD(S) over all closed sessions, the worst entity first, and the distortion above which one is suspect. */
  ranking(): { entities: EntityRow[]; suspectAbove: number } {
    return this.ledger.ranking();
  }

  private tellAtClose(session: Session, overrides: Overrides, faults: FeedFault[]): Changes {
    const changes = this.incidents.advance({
      time: session.starts[session.due],
      session,
      overrides,
      faults,
      isExtra: true,
    });
    this.ledger.add([], changes.incidents);
    return changes;
  }

  private withEvents({ date }: Session, overrides: Overrides): Overrides {
    return { ...overrides, expected: [...eventWindows(this.feed, date), ...overrides.expected] };
  }
}
