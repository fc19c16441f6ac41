import type { HourRow, Measure } from '../../engine/monitor/hours.js';
import type { Feed } from '../../feed/feed.js';
import { MINUTE } from '../../feed/time.js';
import { rounded } from '../numbers.js';
import type { DayColumns } from './accounts.js';
import { LIMITS } from './limits.js';
import type { PageData, PageHour, PageMeasure, PageSession, Shares } from './page-data.js';
import type { ReportData } from './report-data.js';

interface Held {
  session: Omit<PageSession, 'clock' | 'due'>;
  hours: PageHour[];
  columns: DayColumns;
}

const SOURCES_NAMED = 5;

const measureOf = ({ observed, expected, low, high, anomalous }: Measure): PageMeasure => [
  rounded(observed, 4),
  rounded(expected, 4),
  rounded(low, 4),
  rounded(high, 4),
  anomalous,
];

const leading = (shares: Shares): Shares =>
  shares.slice(0, SOURCES_NAMED).map(([name, share]) => [name, rounded(share, 2) ?? 0]);

/** The latest sessions, for as many as the charts have room for. */
export class Timeline {
  private readonly held: Held[] = [];
  private readonly used = { periods: 0, hours: 0, entityDaysHeld: 0, sessions: 0 };

  constructor(private readonly feed: Feed) {}

  add({ day, series, spoiled, hours }: ReportData, columns: DayColumns): void {
    this.held.push({ session: { day, series, spoiled }, hours: hours.map((row) => this.hourOf(row)), columns });
    this.weigh(this.held[this.held.length - 1], 1);
    const over = () => Object.entries(this.used).some(([name, used]) => used > LIMITS[name as keyof typeof LIMITS]);
    while (this.held.length > 1 && over()) this.weigh(this.held.splice(0, 1)[0], -1);
  }

  get columns(): DayColumns[] {
    return this.held.map(({ columns }) => columns);
  }

  finish(): Pick<PageData, 'sessions' | 'hours' | 'clocks'> {
    const { calendar, period } = this.feed;
    const clocks: number[][] = [];
    const sessions = this.held.map(({ session }) => {
      const { length } = session.series.arrivals;
      const known = calendar.session(session.day);
      // The calendar may have been edited since the session was stored.
      const fits = known?.periods === length ? known : undefined;
      const minutes = fits?.minutes ?? Array.from({ length }, (_, p) => calendar.open + (p * period) / MINUTE);
      let clock = clocks.findIndex((one) => one.length === length && one.every((minute, p) => minute === minutes[p]));
      if (clock < 0) clock = clocks.push([...minutes]) - 1;
      return { ...session, clock, due: fits?.due ?? length };
    });
    return { sessions, clocks, hours: this.held.flatMap(({ hours }) => hours) };
  }

  private weigh({ session, hours, columns }: Held, sign: number): void {
    this.used.sessions += sign;
    this.used.periods += (sign * session.series.arrivals.length * Object.keys(session.series).length) / 2;
    this.used.hours += sign * hours.length;
    this.used.entityDaysHeld += sign * columns.records.length;
  }

  private hourOf({ hour, glitches, rate, distortion, sources }: HourRow): PageHour {
    return {
      time: this.feed.zone.wallOf(hour),
      glitches,
      rate: measureOf(rate),
      distortion: measureOf(distortion),
      sources:
        sources && distortion.anomalous
          ? { fields: leading(sources.fields), entities: leading(sources.entities) }
          : undefined,
    };
  }
}
