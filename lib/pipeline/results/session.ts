import type { PeriodOutcome } from '../../engine/monitor/minute-monitor.js';
import type { Session } from '../../feed/calendar.js';
import type { DayRecord } from '../../report/session-result.js';
import type { Cloud } from '../cloud.js';
import { endOf } from '../schedule.js';
import { readDocuments } from '../store/documents.js';
import { newIndex, readOutcomes } from '../store/sessions.js';
import { dayRecordOf, indexOf, newDayRecord, type SessionIndex } from '../store/state.js';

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
