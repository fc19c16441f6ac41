// How far a replay into the store goes. It cannot be taken back, so a mistyped date must not draw it on.

import { periodAt } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { median, sum } from '../../feed/lists.js';
import { periodsEndedBy } from '../../feed/schedule.js';
import { dueUntil, type Periods, periodsBetween } from '../../replay/extent.js';
import type { Intake } from '../../replay/intake.js';

export interface Limits {
  /** Data is due up to this instant. Without it, the state goes as far as the rows do. */
  until?: number;
  /** No period that ends after this instant is sealed. */
  stopAt: number;
}

/** A session's rows that are still to be scored. */
export interface SessionRows {
  day: number;
  rows: number;
  /** The time of its latest row before an instant. */
  latestBefore(time: number): number;
}

/** The rows that lie ahead are few if they are under this share of a usual session's. */
const FEW = 0.25;

/**
 * The time of the latest row that is scored now. Later ones wait until the feed has come as far: those of periods that have
 * not begun, and those of sessions that are not due and are either few or after a gap. `usual` is the rows of past sessions.
 */
export function lastToScore(
  feed: Feed,
  sessions: readonly SessionRows[],
  usual: readonly number[],
  day: number,
  { until, stopAt }: Limits,
): number {
  const most = FEW * median([...usual, ...sessions.map(({ rows }) => rows)], 'upper');
  const isGiven = until !== undefined && until > -Infinity;
  const dueDay = isGiven ? feed.zone.dayOf(until - 1) : -Infinity;
  let left = sum(sessions.map(({ rows }) => rows));
  let previous = Math.max(day, dueDay);
  const taken = sessions.findIndex((session) => {
    const [isFew, isAfterGap] = [left < most, session.day > feed.calendar.after(previous).day];
    [left, previous] = [left - session.rows, Math.max(previous, session.day)];
    return isGiven ? session.day > Math.max(day, dueDay) && (isFew || isAfterGap) : isFew && isAfterGap;
  });
  for (const session of sessions.slice(0, taken < 0 ? undefined : taken).reverse()) {
    const latest = session.latestBefore(stopAt);
    if (latest > -Infinity) return latest;
  }
  return -Infinity;
}

/** What to score from the instant `first` on, where `last` is the time of the latest row. */
export function stretchesOf(
  { feed, notes }: Intake,
  first: number,
  last: number,
  { until, stopAt }: Limits,
): Periods[] {
  const due = Math.min(until ?? dueUntil(feed, last, notes.lastEmpty), stopAt);
  return [...periodsBetween(feed, first, last, due)].flatMap(({ session, from, to: whole, final }) => {
    const to = Math.min(whole, periodsEndedBy(session, stopAt));
    const rowsEnd = periodAt(session, last) + 1;
    const mayGoOn = final && until === undefined && rowsEnd > 0 && rowsEnd < session.due && whole === session.periods;
    const stretch = { session, from, to, final: false, staysOpen: to < session.periods };
    return from < to ? { ...stretch, rowsEnd: mayGoOn ? Math.min(to, rowsEnd) : undefined } : [];
  });
}
