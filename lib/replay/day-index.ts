import type { Calendar } from '../feed/calendar.js';
import { pushTo, sum } from '../feed/lists.js';
import type { Rejection } from '../feed/rows.js';
import { DAY } from '../feed/time.js';
import type { Chain } from './spool.js';

/** Where each day's rows are, readable or not. */
export class DayIndex {
  /** Unreadable rows that belong to no session. */
  readonly unplaced: Rejection[] = [];
  private readonly chains = new Map<number, Chain[]>();
  private readonly rejections = new Map<number, Rejection[]>();

  constructor(
    calendar: Calendar,
    private readonly workers: number,
    chains: readonly Chain[],
    rejections: readonly Rejection[],
    /** Days that are left out of the replay. */
    strays: ReadonlySet<number> = new Set(),
  ) {
    for (const chain of chains)
      if (chain.worker === workers || !strays.has(chain.day)) pushTo(this.chains, chain.day, chain);
    for (const rejection of rejections) {
      const day = rejection.time === undefined ? undefined : calendar.locate(rejection.time)?.session.day;
      if (day === undefined || strays.has(day)) this.unplaced.push(rejection);
      else pushTo(this.rejections, day, rejection);
    }
  }

  /** The days that have rows, in order. */
  get days(): number[] {
    return [...new Set([...this.chains.keys(), ...this.rejections.keys()])].sort((a, b) => a - b);
  }

  /** Those that are out of session too, if they were kept. */
  chainsOn(day: number): Chain[] {
    return this.chains.get(day) ?? [];
  }

  sessionChainsOn(day: number): Chain[] {
    return this.chainsOn(day).filter(({ worker }) => worker < this.workers);
  }

  rejectionsOn(day: number): Rejection[] {
    return this.rejections.get(day) ?? [];
  }

  /** For each session that has rows, how many. */
  rowsBySession(): Map<number, number> {
    const rowsOn = (day: number) =>
      sum(this.sessionChainsOn(day).map(({ rows }) => rows)) + this.rejectionsOn(day).length;
    return new Map(this.days.map((day) => [day, rowsOn(day)] as const).filter(([, rows]) => rows > 0));
  }

  /** The earliest and latest times of rows in a session. Without any, `first` is above `last`. */
  extent(): { first: number; last: number } {
    const times = this.days.flatMap((day) => [
      ...this.sessionChainsOn(day).flatMap(({ earliest, latest }) => [day * DAY + earliest, day * DAY + latest]),
      ...this.rejectionsOn(day).flatMap(({ time }) => time ?? []),
    ]);
    return {
      first: times.reduce((a, b) => Math.min(a, b), Infinity),
      last: times.reduce((a, b) => Math.max(a, b), -Infinity),
    };
  }
}
