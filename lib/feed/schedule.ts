import { type Hour, hoursOf, type Session } from './calendar.js';
import type { Feed } from './feed.js';
import { DAY, dateOf, durationOf } from './time.js';

/** How long after its end a period is sealed. */
export const allowanceOf = ({ settings: { deploy } }: Feed): number =>
  durationOf(deploy.expectedDelay) + durationOf(deploy.grace);

export const endOf = ({ starts, periods }: Session): number => starts[periods];

/** The first of a session's periods that starts at or after a time, or `periods` if none does. */
export function periodFrom({ starts, periods }: Session, time: number): number {
  const period = starts.findIndex((start) => start >= time);
  return period < 0 ? periods : period;
}

/** How many of a session's periods have ended by a time. */
export const periodsEndedBy = ({ starts }: Session, time: number): number =>
  Math.max(
    0,
    starts.findLastIndex((start) => start <= time),
  );

/** The first period, of any session, that starts at or after a time. */
export function nextPeriod(feed: Feed, time: number): { session: Session; period: number } {
  for (let day = feed.zone.dayOf(time) - 1; ; day++) {
    const session = feed.calendar.after(day);
    const period = periodFrom(session, time);
    if (period < session.periods) return { session, period };
  }
}

/** A day's session. If the calendar has since been changed to close on that day, it has no periods. */
export const sessionOn = (feed: Feed, day: number): Session =>
  feed.calendar.session(day) ?? {
    ...feed.calendar.after(day),
    day,
    date: dateOf(day),
    periods: 0,
    due: 0,
    starts: Float64Array.of(feed.zone.instantOf(day * DAY)),
  };

/** The hours of a session whose last period ends after `from` and by `to`. */
export const hoursEnding = (session: Session, from: number, to: number): Hour[] =>
  hoursOf(session).filter((hour) => session.starts[hour.to] > from && session.starts[hour.to] <= to);

/** For how long the first period that is not sealed has been due. */
export function lagOf(feed: Feed, sealedTo: number, now: number): number {
  const { session, period } = nextPeriod(feed, sealedTo);
  return Math.max(0, now - session.starts[period + 1] - allowanceOf(feed));
}

/** Whether periods have gone unwatched between the end of those scored and the start of the next. */
export function skipsPeriods(feed: Feed, scoredTo: number | undefined, start: number): boolean {
  const next = scoredTo !== undefined && nextPeriod(feed, scoredTo);
  return next && next.session.starts[next.period] !== start;
}
