import type { Incident } from '../../engine/findings.js';
import type { PeriodOutcome } from '../../engine/monitor/minute-monitor.js';
import type { Session } from '../../feed/calendar.js';
import type { SessionResult } from '../../report/session-result.js';
import type { Cloud } from '../cloud.js';
import { endOf } from '../schedule.js';
import { readDocuments } from '../store/documents.js';
import { newIndex, readOutcomes } from '../store/sessions.js';
import { type Counts, type DayRecord, dayRecordOf, indexOf, newDayRecord } from '../store/state.js';

/** What the table holds of a session. */
export interface StoredSession {
  session: Session;
  periods: PeriodOutcome[];
  record: DayRecord;
  counts: Counts;
}

export async function readSession(cloud: Cloud, session: Session): Promise<StoredSession> {
  const [{ value: index = newIndex() }, { value: record = newDayRecord() }] = await readDocuments(cloud, [
    indexOf(session.day),
    dayRecordOf(session.day),
  ]);
  return {
    session,
    record,
    counts: index.counts,
    periods: await readOutcomes(cloud, index, session.starts[0], endOf(session)),
  };
}

/** Each incident as it last stood. */
export const latestOf = (changes: readonly Incident[]): Incident[] => [
  ...new Map(changes.map((incident) => [incident.id, incident])).values(),
];

export function resultOf({ session, periods, record }: Omit<StoredSession, 'counts'>): SessionResult {
  const { hours, violations, days = [], reference, portraits } = record;
  const mismatches = violations.filter(({ explanation }) => !explanation);
  // The cross-check is stamped at the close. It comes after SD(t) is scored, and leaves that as it was.
  const rows = structuredClone(hours);
  if (rows.length > 0) rows[rows.length - 1].glitches[3] += mismatches.length;
  return {
    ...{ session, periods, days, reference, portraits, hours: rows, alerts: [] },
    glitches: [...periods.flatMap(({ glitches }) => glitches), ...mismatches],
    explained: [
      ...periods.flatMap(({ explained }) => explained),
      ...violations.filter(({ explanation }) => explanation),
    ],
    incidents: [...periods.flatMap(({ incidents }) => incidents), ...record.incidents],
  };
}
