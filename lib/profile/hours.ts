import { DAY, MINUTE, weekdayOf } from '../feed/time.js';
import type { Zone } from '../feed/zone.js';
import { tally } from './evidence.js';

/** A time of day with fewer rows than this share of the busiest one is a stray, not a part of the session. */
const STRAY = 0.05;

export const clockText = (minute: number): string =>
  [Math.floor(minute / 60), minute % 60].map((part) => String(part).padStart(2, '0')).join(':');

/** When in the day and the week a sample has rows, on the wall clock. */
export class Hours {
  readonly days = new Map<number, number>();
  readonly firstDay: number;
  readonly lastDay: number;
  /** The first and last usual times of day, in minutes since midnight. */
  readonly first: number;
  readonly last: number;
  readonly weekendRows: number = 0;
  private readonly byMinute = new Float64Array(1440);

  /** Without a `zone`, `minutes` are on the wall clock already. */
  constructor(minutes: ReadonlyMap<number, number>, zone?: Zone) {
    for (const [minute, rows] of minutes) {
      const wall = zone ? zone.wallOf(minute * MINUTE) : minute * MINUTE;
      const day = Math.floor(wall / DAY);
      tally(this.days, day, rows);
      this.byMinute[Math.floor((wall - day * DAY) / MINUTE)] += rows;
      if (weekdayOf(day) % 6 === 0) this.weekendRows += rows;
    }
    const days = Float64Array.from(this.days.keys()).sort();
    this.firstDay = days[0];
    this.lastDay = days[days.length - 1];
    const least = STRAY * Math.max(...this.byMinute);
    this.first = this.byMinute.findIndex((rows) => rows >= least);
    this.last = this.byMinute.findLastIndex((rows) => rows >= least);
  }

  /** Rows from one time of day to another, both included. */
  rowsWithin(from: number, to: number): number {
    return this.byMinute.subarray(from, to + 1).reduce((sum, rows) => sum + rows, 0);
  }

  /** The days from the first to the last. */
  span(): number[] {
    return Array.from({ length: this.lastDay - this.firstDay + 1 }, (_, at) => this.firstDay + at);
  }
}
