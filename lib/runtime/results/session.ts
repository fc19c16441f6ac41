import { type DayRecord, newDayRecord } from '../../engine/processor.js';
import type { Session } from '../../feed/calendar.js';
import { endOf } from '../../feed/schedule.js';
import type { Runtime } from '../ports.js';
import { readDocuments } from '../store/documents.js';
import { newIndex, readOutcomes, type StoredOutcome } from '../store/sessions.js';
import { dayRecordOf, indexOf, type SessionIndex } from '../store/state.js';

/** What the store holds of a session. */
export interface StoredSession {
  session: Session;
  /** Abridged, if they hold a flood of violations. */
  periods: StoredOutcome[];
  record: DayRecord;
  index: SessionIndex;
}

/** A session's report is drawn from all of its violations up to this many, and after that from a few of each period. */
const IN_MEMORY = { violations: 500_000, thenEach: 200 };

export async function readSession(
  runtime: Runtime,
  session: Session,
  room = IN_MEMORY.violations,
): Promise<StoredSession> {
  const [{ value: index = newIndex() }, { value: record = newDayRecord() }] = await readDocuments(runtime, [
    indexOf(session.day),
    dayRecordOf(session.day),
  ]);
  const abridge = (outcome: StoredOutcome) => {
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
    periods: await readOutcomes(runtime, index, session.starts[0], endOf(session), abridge),
  };
}
