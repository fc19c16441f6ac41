import type { EntityDay } from '../engine/entity/day.js';
import type { EntitySeries } from '../engine/entity/series.js';
import type { Alert, Incident, Violation } from '../engine/findings.js';
import type { HourRow } from '../engine/monitor/hours.js';
import type { PeriodOutcome } from '../engine/monitor/minute-monitor.js';
import type { DayRecord } from '../engine/processor.js';
import type { Session } from '../feed/calendar.js';
import type { ReferenceRow } from '../feed/rows.js';

/** All that the engine found in one session. */
export interface SessionResult {
  session: Session;
  /** One for each period that was scored. */
  periods: PeriodOutcome[];
  hours: HourRow[];
  /** Those of the periods, and then those of the cross-check. */
  glitches: Violation[];
  explained: Violation[];
  /** Each time that one opened or changed. A later entry replaces an earlier one with its id. */
  incidents: Incident[];
  alerts: Alert[];
  days: EntityDay[];
  /** The reference's rows for the day. */
  reference: ReferenceRow[];
  entitySeries: EntitySeries[];
}

/** Joins what the two clocks found. It leaves out the alerts. */
export function sessionResult(parts: { session: Session; periods: PeriodOutcome[]; record: DayRecord }): SessionResult {
  const { session, periods, record } = parts;
  const { hours, violations, days = [], reference, entitySeries } = record;
  const mismatches = violations.filter(({ explanation }) => !explanation);
  // The cross-check is stamped at the close. It comes after SD(t) is scored, and leaves that as it was.
  const rows = structuredClone(hours);
  if (rows.length > 0) rows[rows.length - 1].glitches[3] += mismatches.length;
  return {
    session,
    periods,
    days,
    reference,
    entitySeries,
    hours: rows,
    alerts: [],
    glitches: [...periods.flatMap(({ glitches }) => glitches), ...mismatches],
    explained: [
      ...periods.flatMap(({ explained }) => explained),
      ...violations.filter(({ explanation }) => explanation),
    ],
    incidents: [...periods.flatMap(({ incidents }) => incidents), ...record.incidents],
  };
}
