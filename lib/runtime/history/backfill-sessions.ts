import type { Session } from '../../feed/calendar.js';
import { endOf, periodFrom, periodsEndedBy } from '../../feed/schedule.js';
import { DAY } from '../../feed/time.js';
import { between, gather, type RecordBatch } from '../../records/batch.js';
import type { Intake } from '../../replay/intake.js';
import type { Runtime } from '../ports.js';
import { readDocuments } from '../store/documents.js';
import { everyShard, readRecords, sealedIn } from '../store/sessions.js';
import { indexOf, type SessionIndex } from '../store/state.js';

/** A session to learn from, and the periods of it that are known. */
export interface BackfillSession {
  session: Session;
  from: number;
  to: number;
  /** Whether the history covers it. */
  given: boolean;
  /** Set if the stack has sealed records of it. */
  index?: SessionIndex;
}

/** The history's sessions up to `lastDay`, and those that the stack has sealed and still holds, in order. */
export async function backfillSessions(runtime: Runtime, intake: Intake, lastDay: number): Promise<BackfillSession[]> {
  const { calendar } = runtime.feed;
  const sessions = new Map<number, BackfillSession>();
  const [first, last] =
    intake.first <= intake.last ? [intake.first, intake.last].map((time) => calendar.locate(time)) : [];
  for (let session = first?.session; first && last && session && session.day <= Math.min(last.session.day, lastDay); ) {
    const from = session.day === first.session.day ? first.period : 0;
    const to = session.day === last.session.day && last.period + 1 < session.due ? last.period + 1 : session.periods;
    sessions.set(session.day, { session, from, to, given: true });
    session = calendar.after(session.day);
  }

  // The oldest sessions may have begun to expire.
  const length = (runtime.store.traits.sessionLifetime ?? 0) / DAY - 2;
  const days = lastDay < Infinity ? Array.from({ length }, (_, back) => lastDay - back) : [];
  for (const [i, { value: index }] of (await readDocuments(runtime, days.map(indexOf))).entries()) {
    const session = calendar.session(days[i]);
    if (!session || !index?.counts.accepted) continue;
    const sealed = sealedIn(index, session.starts[0], endOf(session));
    const given = sessions.get(session.day);
    const from = Math.min(periodFrom(session, sealed[0]?.[1] ?? Infinity), given?.from ?? Infinity);
    const to = Math.max(periodsEndedBy(session, sealed.at(-1)?.[2] ?? 0), given?.to ?? 0);
    if (from < to) sessions.set(session.day, { session, from, to, given: given !== undefined, index });
  }
  return [...sessions.values()].sort((a, b) => a.session.day - b.session.day);
}

/** A session's rows, if the stack has sealed some. For each entity, the history's session replaces the one that was sealed. */
export async function batchFor(
  runtime: Runtime,
  intake: Intake,
  { session, index }: BackfillSession,
  shards: number,
): Promise<RecordBatch | undefined> {
  if (!index) return undefined;
  const { feed } = runtime;
  const history = gather([intake.batchOn(session.day)], feed);
  const given = new Set(history.entities);
  const span = [session.starts[0], endOf(session)] as const;
  const sealed = await readRecords(runtime, sealedIn(index, ...span), everyShard(shards));
  const others = gather(
    sealed,
    feed,
    ({ entities, entity }, row) => !given.has(entities[entity[row]]),
    ({ entity }) => !given.has(entity),
  );
  return between([history, others], feed, ...span);
}
