import { DateTime } from 'luxon';
import type { Stretch } from '../engine/entity/pass.js';
import { UserError } from '../feed/errors.js';
import type { Feed } from '../feed/feed.js';
import { DAY, dayOf } from '../feed/time.js';

/** The time up to which data is due: a date for the end of that session, a time in the feed's zone, `now`, or an instant. */
export type Until = string | number | Date;

export interface Periods extends Omit<Stretch, 'records'> {
  /** Set if a later run goes on with the session, so that it is not closed. */
  staysOpen?: boolean;
  /** Where its rows end, if that may be only for now. It stays open there if their absence would be an incident. */
  rowsEnd?: number;
}

/** As an instant. A day that is not over is due only as far as it has come. */
export function instantOf(feed: Feed, until: Until, now = Date.now()): number {
  if (typeof until !== 'string') return Math.min(Number(until), now);
  if (until === 'now') return now;
  const time = DateTime.fromISO(until.trim().replace(' ', 'T'), { zone: feed.zone.name });
  if (!time.isValid || !/^\d{4}-\d\d-\d\d/.test(until.trim())) {
    throw new UserError('--until: write a date such as 2024-03-18, a time such as "2024-03-18 14:00", or now.');
  }
  const isDate = until.trim().length === 10;
  return Math.min(isDate ? feed.zone.instantOf((dayOf(until.trim()) + 1) * DAY) : time.toMillis(), now);
}

/**
 * Without `until`, the last row's session is due whole if the calendar closes it and that close is past. So is the day
 * of a later file that came without a row.
 */
export function dueUntil(feed: Feed, last: number, lastEmpty: string, until?: Until, now = Date.now()): number {
  if (until !== undefined) return instantOf(feed, until, now);
  if (!Number.isFinite(last)) return last;
  const session = feed.calendar.neverCloses ? undefined : feed.calendar.locate(last)?.session;
  const isLater = dayOf(lastEmpty) > feed.zone.dayOf(last);
  const ends = [session?.starts[session.due], isLater ? instantOf(feed, lastEmpty, Infinity) : undefined];
  return Math.max(last, ...ends.filter((end) => end !== undefined).filter((end) => end <= now));
}

/** The periods from the first row's on, up to the last row's or the last that ends by `until`, session by session. */
export function* periodsBetween(
  { calendar }: Feed,
  first: number,
  last: number,
  until: number,
): Generator<Periods, undefined> {
  const start = Number.isFinite(first) ? calendar.locate(first) : undefined;
  const isDue = (starts: Float64Array, period: number) => starts[period] <= last || starts[period + 1] <= until;
  if (!start || !isDue(start.session.starts, start.period)) return;
  for (let { session, period: from } = start; ; from = 0) {
    const next = calendar.after(session.day);
    const final = !isDue(next.starts, 0);
    let to = final ? from + 1 : session.periods;
    while (to < session.due && isDue(session.starts, to)) to++;
    yield { session, from, to: to < session.due ? to : session.periods, final };
    if (final) return;
    session = next;
  }
}
