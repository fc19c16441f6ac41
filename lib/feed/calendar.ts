import { type Exception, nyseExceptions } from './nyse.js';
import type { CalendarSettings } from './settings/calendar.js';
import { DAY, dateOf, HOUR, MINUTE, minuteOf, weekdayOf } from './time.js';
import type { Zone } from './zone.js';

/** One open day, cut into periods. Times are instants in milliseconds. */
export interface Session {
  readonly day: number;
  readonly date: string;
  readonly weekday: number;
  /** How many periods it has, the optional closing one included. */
  readonly periods: number;
  /** How many periods a record is due in: all but the one stamped at the close. */
  readonly due: number;
  /** Whether it closes early. */
  readonly isShort: boolean;
  /** When each period starts, and last, when the final one ends. */
  readonly starts: Float64Array;
  /** Each period's start on the wall clock, in minutes since midnight. */
  readonly minutes: Uint16Array;
}

/** The periods of one wall-clock hour, `from` up to but not including `to`. */
export interface Hour {
  readonly start: number;
  readonly end: number;
  readonly from: number;
  readonly to: number;
}

/** No session has more: the minutes of a 25-hour day, and a closing record. */
export const MOST_PERIODS = 1501;

const NYSE_EARLY_CLOSE = minuteOf('13:00');
const EXTENDED = { before: 5.5 * 60, after: 4 * 60 };
const CACHED_SESSIONS = 4000;

export class Calendar {
  readonly neverCloses: boolean;
  /** An ordinary day's hours, in minutes since midnight. */
  readonly open: number;
  readonly close: number;
  private readonly sessions = new Map<number, Session | undefined>();
  private readonly years = new Map<number, Map<number, Exception>>();

  constructor(
    private readonly settings: CalendarSettings,
    private readonly zone: Zone,
    private readonly period: number,
  ) {
    const always = settings.name === 'always';
    const wholeDay = period === DAY;
    const open = minuteOf(settings.open ?? (always ? '00:00' : '09:30'));
    const close = minuteOf(settings.close ?? (always ? '24:00' : '16:00'));
    this.open = wholeDay ? 0 : Math.max(0, open - (settings.extendedHours ? EXTENDED.before : 0));
    this.close = wholeDay ? 1440 : this.extend(close);
    this.neverCloses = always && this.open === 0 && this.close === 1440;
  }

  /** The session on a day, if the feed is open then. */
  session(day: number): Session | undefined {
    if (!this.sessions.has(day)) {
      if (this.sessions.size >= CACHED_SESSIONS) this.sessions.clear();
      const close = this.closeOn(day);
      this.sessions.set(day, close === undefined ? undefined : this.build(day, close));
    }
    return this.sessions.get(day);
  }

  /** The first session after a day. */
  after(day: number): Session {
    for (let next = day + 1; ; next++) {
      const session = this.session(next);
      if (session) return session;
    }
  }

  /** The session and period that hold an instant, if any do. */
  locate(time: number): { session: Session; period: number } | undefined {
    const session = this.session(this.zone.dayOf(time));
    const period = session ? periodAt(session, time) : -1;
    return session && period >= 0 ? { session, period } : undefined;
  }

  private extend(close: number): number {
    return Math.min(1440, close + (this.settings.extendedHours ? EXTENDED.after : 0));
  }

  private closeOn(day: number): number | undefined {
    const { name, closed, opened, earlyClose } = this.settings;
    const date = dateOf(day);
    if (closed.includes(date)) return undefined;
    if (date in earlyClose) return this.shortened(minuteOf(earlyClose[date]));
    if (name === 'always' || opened.includes(date)) return this.close;
    if (weekdayOf(day) % 6 === 0) return undefined;
    const exception = name === 'nyse' ? this.exceptionsOf(Number(date.slice(0, 4))).get(day) : undefined;
    if (exception === 'closed') return undefined;
    return exception === 'early' ? this.shortened(NYSE_EARLY_CLOSE) : this.close;
  }

  private closesEarly(day: number): boolean {
    const { name, opened, earlyClose } = this.settings;
    const date = dateOf(day);
    if (date in earlyClose) return true;
    return (
      name === 'nyse' && !opened.includes(date) && this.exceptionsOf(Number(date.slice(0, 4))).get(day) === 'early'
    );
  }

  private shortened(close: number): number | undefined {
    if (this.period === DAY) return this.close;
    const minute = Math.min(this.close, this.extend(close));
    return minute > this.open ? minute : undefined;
  }

  private exceptionsOf(year: number): Map<number, Exception> {
    const exceptions = this.years.get(year) ?? nyseExceptions(year);
    this.years.set(year, exceptions);
    return exceptions;
  }

  private build(day: number, closeMinute: number): Session {
    const at = (minute: number) => this.zone.instantOf(day * DAY + minute * MINUTE);
    const close = at(closeMinute);
    const starts: number[] = [];
    // Short periods follow elapsed time through a change of the clocks; long ones follow the wall clock.
    if (this.period <= HOUR) for (let time = at(this.open); time < close; time += this.period) starts.push(time);
    else for (let minute = this.open; minute < closeMinute; minute += this.period / MINUTE) starts.push(at(minute));
    const due = starts.length;
    starts.push(close);
    if (closeMinute < 1440) starts.push(close + MINUTE);
    return {
      day,
      date: dateOf(day),
      weekday: weekdayOf(day),
      periods: starts.length - 1,
      due,
      isShort: this.closesEarly(day),
      starts: Float64Array.from(starts),
      minutes: Uint16Array.from(starts.slice(0, -1), (time) => (this.zone.wallOf(time) - day * DAY) / MINUTE),
    };
  }
}

/** The period of a session that holds an instant, or -1. */
export function periodAt(session: Session, time: number): number {
  const { starts, periods } = session;
  if (!(time >= starts[0] && time < starts[periods])) return -1;
  let period = Math.min(periods - 1, Math.floor((time - starts[0]) / (starts[1] - starts[0])));
  while (starts[period] > time) period--;
  while (starts[period + 1] <= time) period++;
  return period;
}

/** The hours that some consecutive periods touch, each with its own of `items`, of which there is one for each period. */
export const byHour = <T>(session: Session, from: number, items: readonly T[]): [Hour, T[]][] =>
  hoursOf(session)
    .filter((hour) => hour.to > from && hour.from < from + items.length)
    .map((hour) => [hour, items.slice(Math.max(0, hour.from - from), hour.to - from)]);

/** A session's hours. The record stamped at the close belongs to the last one. */
export function hoursOf(session: Session): Hour[] {
  const { starts, minutes, due, periods } = session;
  const hourStart = (period: number) => starts[period] - (minutes[period] % 60) * MINUTE;
  const hours: Hour[] = [];
  for (let from = 0, to = 1; to <= due; to++) {
    if (to < due && hourStart(to) === hourStart(from)) continue;
    hours.push({ start: hourStart(from), end: starts[to], from, to: to === due ? periods : to });
    from = to;
  }
  return hours;
}
