import type { Feed } from '../feed/feed.js';
import { DAY, SECOND } from '../feed/time.js';
import type { Conventions } from './conventions.js';
import {
  type Clock,
  clockOf,
  epochTime,
  isSerial,
  plainClock,
  SERIAL_OF_1970,
  splitStamp,
  timeOfDays,
} from './dates.js';
import type { FileLayout } from './layout.js';
import { plainNumber } from './numbers.js';
import { type Cell, type Table, textOf } from './table.js';
import { type WallClock, wallClockOf } from './wall-clock.js';

const END_OF_2199 = Date.UTC(2200, 0);
const MIDNIGHT: Clock = { time: 0 };
const UNREADABLE = 'the time cannot be read';

export interface Notes {
  assume(text: string): void;
  warn(text: string): void;
}

/** Turns the time cells of one table into instants. Rows mostly share the date of the row before, which is kept. */
export class TimeReader {
  /** Why the last time was NaN. */
  problem = UNREADABLE;
  /** The last date cell; or, where the time of day follows in the same cell, its start up to there. */
  private dateText: Cell | undefined;
  private day = Number.NaN;
  /** The instant of that day's midnight, or NaN if its times need more than an addition. */
  private midnight = Number.NaN;
  private lastWall = Number.NEGATIVE_INFINITY;
  private repeated?: { day: number; newestFirst: boolean; last: Map<string, number> };
  private readonly wallClock: WallClock;
  private readonly daily: boolean;
  private readonly byEnd: boolean;

  constructor(
    private readonly feed: Feed,
    private readonly table: Table,
    private readonly layout: FileLayout,
    private readonly conventions: Conventions,
    private readonly notes: Notes,
  ) {
    this.wallClock = wallClockOf(layout.timezone);
    this.daily = feed.period === DAY;
    this.byEnd = feed.settings.input.stamp === 'end' && !this.daily;
  }

  /** An instant within the row's period, or NaN. */
  read(cells: readonly Cell[], entity: string): number {
    const { dateAt, clockAt, pathDate } = this.layout;
    const date = pathDate ?? cells[dateAt];
    const stamp = clockAt < 0 ? this.fromOneCell(date, entity) : this.fromTwoCells(date, cells[clockAt], entity);
    if (stamp >= 0 && stamp < END_OF_2199) return this.byEnd ? stamp - (stamp % SECOND) - 1 : stamp;
    return Number.isNaN(stamp) ? stamp : this.fail('the time is outside the years 1970 to 2199');
  }

  private fromOneCell(cell: Cell, entity: string): number {
    const start = this.dateText;
    if (typeof cell === 'string' && typeof start === 'string' && cell.length > start.length && cell.startsWith(start)) {
      const time = plainClock(cell, start.length);
      if (time >= 0 && !Number.isNaN(this.midnight)) return this.midnight + time;
      return this.place(clockOf(cell.slice(start.length)), entity);
    }
    // Only epoch times in milliseconds have 13 digits, and only finer ones have more than 14.
    const count = typeof cell === 'number' ? cell : plainNumber(cell, -1);
    if ((count >= 1e8 && count < 1e11) || (count >= 1e12 && count < 1e13) || count >= 1e14)
      return this.fromEpoch(count);

    const text = textOf(cell);
    const stamp = splitStamp(text);
    this.dateText = undefined;
    if (stamp) {
      this.setDay(this.conventions.dayOf(stamp.date, this.table, this.layout));
      if (stamp.clockFrom === text.length) return this.place(MIDNIGHT, entity);
      if (stamp.clockFrom > stamp.date.length) this.dateText = text.slice(0, stamp.clockFrom);
      return this.place(clockOf(text.slice(stamp.clockFrom)), entity);
    }
    if (isSerial(text)) {
      const wall = this.wallOfSerial(text);
      this.setDay(Math.floor(wall / DAY));
      return this.place({ time: wall - this.day * DAY }, entity);
    }
    if (/^\d{1,3}([,.\s]\d{3}){3,6}$/.test(text)) return this.fromEpoch(Number(text.replace(/\D/g, '')));
    if (/^[\d.,]+e\+\d+$/i.test(text) && text.length < 14) return this.fail('a spreadsheet has rounded the time');
    return /^\d+(\.\d+)?(e\+?\d+)?$/i.test(text) ? this.fromEpoch(Number(text)) : this.fail(UNREADABLE);
  }

  private fromTwoCells(date: Cell, clock: Cell, entity: string): number {
    if (date !== this.dateText) {
      const text = textOf(date);
      const stamp = splitStamp(text);
      if (stamp) this.setDay(this.conventions.dayOf(stamp.date, this.table, this.layout));
      else this.setDay(isSerial(text) ? Math.floor(this.wallOfSerial(text) / DAY) : Number.NaN);
      this.dateText = date;
    }
    const time = typeof clock === 'string' ? plainClock(clock, 0) : -1;
    if (time >= 0 && !Number.isNaN(this.midnight)) return this.midnight + time;
    return this.place(this.clockIn(textOf(clock)), entity);
  }

  private clockIn(text: string): Clock | null {
    if (this.layout.vendor?.millisecondClock) return /^\d+$/.test(text) && +text < DAY ? { time: +text } : null;
    if (/^0[.,]\d{3,}$/.test(text)) return { time: timeOfDays(text) };
    if (!/^\d{1,5}$/.test(text)) return clockOf(text);
    const digits = this.conventions.digitsOfClock(this.table, this.layout);
    return clockOf(digits <= 2 ? `${text}:00` : text.padStart(digits <= 4 ? 4 : 6, '0'));
  }

  private wallOfSerial(text: string): number {
    this.notes.assume("Dates such as 45474.5 are a spreadsheet's days since 1900.");
    return timeOfDays(text) - SERIAL_OF_1970 * DAY;
  }

  private fromEpoch(count: number): number {
    const time = epochTime(count);
    if (Number.isNaN(time)) return this.fail(UNREADABLE);
    return this.daily && time % DAY === 0 && time < END_OF_2199 ? this.startOf(time / DAY) : time;
  }

  private setDay(day: number): void {
    if (day === this.day) return;
    if (!Number.isNaN(this.midnight)) this.lastWall = this.day * DAY;
    this.day = day;
    this.midnight = Number.isNaN(day) || this.daily ? Number.NaN : day * DAY - this.wallClock.offsetOn(day);
  }

  /** In a daily feed, midnight in any zone is only a way to write a date. */
  private startOf(day: number): number {
    const { offsetOn, zone } = wallClockOf(this.feed.zone.name);
    return Number.isNaN(offsetOn(day)) ? zone.instantOf(day * DAY) : day * DAY - offsetOn(day);
  }

  private place(clock: Clock | null, entity: string): number {
    if (!clock || Number.isNaN(this.day)) return this.fail(UNREADABLE);
    if (this.daily && clock.time === 0) return this.startOf(this.day);
    const wall = this.day * DAY + clock.time;
    if (clock.offset !== undefined) return wall - clock.offset;
    const wallClock = clock.zone ? wallClockOf(clock.zone) : this.wallClock;
    const offset = wallClock.offsetOn(this.day);
    if (!Number.isNaN(offset)) return wall - offset;
    const instants = wallClock.instantsOf(wall);
    if (instants.length === 2) return this.inRepeatedHour(wall, instants, entity);
    this.lastWall = wall;
    if (instants.length === 1) return instants[0];
    const instant = wallClock.zone.instantOf(wall);
    if (this.daily || this.byEnd || !this.feed.calendar.locate(instant)) return instant;
    this.notes.warn(
      'Some times fall in the hour that is skipped when the clocks go forward. ' +
        'If the files keep one offset all year, set `input.timezone` to a fixed zone, such as UTC.',
    );
    return this.fail('the time is in the hour that the clocks skip; see `input.timezone`');
  }

  private inRepeatedHour(wall: number, [first, second]: number[], entity: string): number {
    const choice = this.feed.settings.input.repeatedHour;
    if (choice === 'both') {
      if (this.repeated?.day !== this.day) {
        this.repeated = { day: this.day, newestFirst: this.lastWall > wall, last: new Map() };
      }
      const { newestFirst, last } = this.repeated;
      const previous = last.get(entity);
      const isSecond = newestFirst ? second < (previous ?? Infinity) : first <= (previous ?? -Infinity);
      last.set(entity, isSecond ? second : first);
      return isSecond ? second : first;
    }
    if (choice) return choice === 'first' ? first : second;
    const { calendar } = this.feed;
    if (this.daily || !(calendar.locate(first) || calendar.locate(second))) return first;
    this.notes.warn(
      'Some times fall in the hour that is repeated when the clocks go back, and were rejected. ' +
        'Set `input.repeatedHour` to first, second or both.',
    );
    return this.fail('the time occurs twice as the clocks go back; set `input.repeatedHour`');
  }

  private fail(problem: string): number {
    this.problem = problem;
    return Number.NaN;
  }
}
