import type { Incident } from '../../engine/findings.js';
import type { PeriodOutcome } from '../../engine/monitor/minute-monitor.js';
import type { Session } from '../../feed/calendar.js';
import type { SessionResult } from '../../report/session-result.js';
import type { Cloud } from '../cloud.js';
import { endOf } from '../schedule.js';
import { readDocuments } from '../store/documents.js';
import { newIndex, readOutcomes } from '../store/sessions.js';
import { type DayRecord, dayRecordOf, indexOf, newDayRecord, type SessionIndex } from '../store/state.js';

/** What the table holds of a session. */
export interface StoredSession {
  session: Session;
  /** Abridged, if they hold a flood of violations. */
  periods: PeriodOutcome[];
  record: DayRecord;
  index: SessionIndex;
}

/** A session's report is drawn from all of its violations up to this many, and after that from a few of each period. */
const IN_MEMORY = { violations: 500_000, thenEach: 200 };

export async function readSession(cloud: Cloud, session: Session): Promise<StoredSession> {
  const [{ value: index = newIndex() }, { value: record = newDayRecord() }] = await readDocuments(cloud, [
    indexOf(session.day),
    dayRecordOf(session.day),
  ]);
  let room = IN_MEMORY.violations;
  const abridge = (outcome: PeriodOutcome) => {
    room -= outcome.glitches.length + outcome.explained.length;
    const [glitches, explained] = [outcome.glitches, outcome.explained].map((all) =>
      room >= 0 ? all : all.slice(0, IN_MEMORY.thenEach),
    );
    return { ...outcome, glitches, explained };
  };
  return {
    session,
    record,
    index,
    periods: await readOutcomes(cloud, index, session.starts[0], endOf(session), abridge),
  };
}

/** Each incident as it last stood. */
export const latestOf = (changes: readonly Incident[]): Incident[] => [
  ...new Map(changes.map((incident) => [incident.id, incident])).values(),
];

export function resultOf({ session, periods, record }: Omit<StoredSession, 'index'>): SessionResult {
  const { hours, violations, days = [], reference, portraits } = record;
  const mismatches = violations.filter(({ explanation }) => !explanation);
  // The cross-check is stamped at the close. It comes after SD(t) is scored, and leaves that as it was.
  const rows = structuredClone(hours);
  if (rows.length > 0) rows[rows.length - 1].glitches[3] += mismatches.length;
  return {
    session,
    periods,
    days,
    reference,
    portraits,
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
