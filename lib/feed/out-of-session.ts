import type { Feed } from './feed.js';
import { sum } from './lists.js';
import { HOUR } from './time.js';

/** Each entity's rows outside the calendar's hours, from one close to the next. Plain JSON. */
export type OutOfSession = {
  entity: string;
  /** Those in an exchange's usual extended hours, and the others. */
  extended: number;
  beyond: number;
  file: string;
}[];

export const rowsIn = (counts: OutOfSession): number => sum(counts.map(({ extended, beyond }) => extended + beyond));

const EXTENDED = { before: 5.5 * HOUR, after: 4 * HOUR };

/** Counts rows that are out of session, under the day of the session whose close follows them. */
export class OutOfSessionCounter {
  private readonly days = new Map<number, Map<string, OutOfSession[number]>>();

  constructor(private readonly feed: Feed) {}

  add(entity: string, time: number, file: string): void {
    const { calendar, zone, settings } = this.feed;
    const day = zone.dayOf(time);
    const session = calendar.session(day);
    const isNear =
      session && time >= session.starts[0] - EXTENDED.before && time <= session.starts[session.due] + EXTENDED.after;
    const extended = +Boolean(isNear && settings.preset === 'minute-bars');
    const next = session && time < session.starts[0] ? day : calendar.after(day).day;
    this.merge(next, [{ entity, extended, beyond: 1 - extended, file }]);
  }

  merge(day: number, counts: OutOfSession): void {
    const entities = this.days.get(day) ?? new Map<string, OutOfSession[number]>();
    this.days.set(day, entities);
    for (const more of counts) {
      const known = entities.get(more.entity);
      if (!known) entities.set(more.entity, { ...more });
      else {
        known.extended += more.extended;
        known.beyond += more.beyond;
        if (more.file < known.file) known.file = more.file;
      }
    }
  }

  get byDay(): [day: number, counts: OutOfSession][] {
    return [...this.days].map(([day, entities]) => [day, [...entities.values()]]);
  }

  /** A day's counts, in the order of their entities. */
  on(day: number): OutOfSession {
    return [...(this.days.get(day)?.values() ?? [])].sort((a, b) => (a.entity < b.entity ? -1 : 1));
  }

  /** Gives up the counts of the days up to one. */
  takeThrough(last: number): OutOfSession {
    const taken = new OutOfSessionCounter(this.feed);
    for (const [day, entities] of this.days) {
      if (day > last) continue;
      taken.merge(0, [...entities.values()]);
      this.days.delete(day);
    }
    return taken.on(0);
  }
}
