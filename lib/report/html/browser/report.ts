import { DAY, HOUR, MINUTE } from '../../../feed/time.js';
import { capitalised, plural } from '../../../feed/words.js';
import type { PageData, PageEntity, PageHour, PageSession } from '../page-data.js';
import { dayAt } from './format.js';

/**
 * The page's data, ready for look-ups. Charts skip the hours when the feed is closed, so they plot time as a position:
 * the session's place in the report, plus the share of it that has passed.
 */
export class Report {
  readonly words;
  private readonly entities: Map<string, PageEntity>;
  private readonly hours: Map<number, PageHour>;

  constructor(readonly data: PageData) {
    const { entity, record } = data.words;
    const [entities, records] = [plural(entity), plural(record)];
    const period = data.period === MINUTE ? 'minute' : data.period === DAY ? 'day' : 'period';
    this.words = {
      entity,
      entities,
      record,
      records,
      period,
      Entity: capitalised(entity),
      Entities: capitalised(entities),
      Records: capitalised(records),
    };
    this.entities = new Map(data.entities.map((one) => [one.id, one]));
    this.hours = new Map(data.hours.map((hour) => [hour.time, hour]));
  }

  entity(id: string): PageEntity | undefined {
    return this.entities.get(id);
  }

  nameOf(id: string): string {
    return this.entity(id)?.name ?? id;
  }

  hourAt(time: number): PageHour | undefined {
    return this.hours.get(Math.floor(time / HOUR) * HOUR);
  }

  /** The place of the first session on or after a day. */
  placeOf(day: number): number {
    const { sessions } = this.data;
    let [low, high] = [0, sessions.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (sessions[middle].day < day) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  timeOf({ day, clock }: PageSession, period: number): number {
    return day * DAY + this.data.clocks[clock][period] * MINUTE;
  }

  positionOf(time: number): number {
    const place = this.placeOf(dayAt(time));
    const session = this.data.sessions[place];
    if (session?.day !== dayAt(time)) return place;
    const period = this.data.clocks[session.clock].findIndex((_, p) => this.timeOf(session, p) >= time);
    return place + (period < 0 ? 1 : Math.min(1, period / session.due));
  }

  timeAt(position: number): number {
    const { sessions } = this.data;
    const place = Math.max(0, Math.min(sessions.length - 1, Math.floor(position)));
    const session = sessions[place];
    return this.timeOf(session, Math.max(0, Math.min(session.due - 1, Math.round((position - place) * session.due))));
  }
}
