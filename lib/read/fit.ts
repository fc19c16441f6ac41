import type { Feed } from '../feed/feed.js';
import { median } from '../feed/lists.js';
import type { Rows } from '../feed/rows.js';
import { DAY, HOUR, MINUTE } from '../feed/time.js';
import { durationText } from './durations.js';
import { isBarFeed } from './names.js';

/** Fewer rows, or steps between rows, say nothing about a setting. */
const FEW = 5;
const PROBES_PER_BATCH = 128;
const MOST_STEPS = 200;

/** Watches a file's times for signs that the feed's calendar, zone or period is not the file's. */
export class Fit {
  private rows = 0;
  private outside = 0;
  private onClosedDays = 0;
  private nearSession = 0;
  private readonly steps: number[] = [];

  constructor(private readonly feed: Feed) {}

  add(rows: Rows): void {
    if (this.rows === 0 && rows.count < FEW) return;
    if (this.rows === 0) this.takeSteps(rows);
    this.rows += rows.count;
    const { calendar, zone } = this.feed;
    const probes = Math.min(rows.count, PROBES_PER_BATCH);
    const weight = rows.count / probes;
    for (let probe = 0; probe < probes; probe++) {
      const time = rows.time[Math.floor(probe * weight)];
      if (calendar.locate(time)) continue;
      this.outside += weight;
      const session = calendar.session(zone.dayOf(time));
      if (!session) this.onClosedDays += weight;
      else if (time >= session.starts[0] - 5.5 * HOUR && time <= session.starts[session.due] + 4 * HOUR) {
        this.nearSession += weight;
      }
    }
  }

  warnings(): string[] {
    return this.rows === 0 ? [] : [this.ofSession(), this.ofPeriod()].filter((text) => text !== undefined);
  }

  private takeSteps({ count, entity, entities, time }: Rows): void {
    const last = new Float64Array(entities.length).fill(Number.NaN);
    for (let at = 0; at < count && this.steps.length < MOST_STEPS; at++) {
      const step = Math.abs(time[at] - last[entity[at]]);
      if (step > 0) this.steps.push(step);
      last[entity[at]] = time[at];
    }
  }

  private ofSession(): string | undefined {
    if (this.outside * 2 <= this.rows) return undefined;
    const start = 'Most rows of a file are out of session';
    if (this.onClosedDays * 5 > this.outside) {
      return `${start}, many on days when the feed is closed. For a feed that never closes, set \`calendar: always\`.`;
    }
    const zones = "set the feed's `timezone`, or `input.timezone` if only the files are in another zone";
    if (this.nearSession > 0.95 * this.outside && isBarFeed(this.feed)) {
      return `${start}. To check pre-market and after-hours bars, set \`calendar.extendedHours\`. Otherwise ${zones}.`;
    }
    return `${start}. Set the hours in \`calendar\`, or ${zones}.`;
  }

  private ofPeriod(): string | undefined {
    const { steps } = this;
    const { period, settings } = this.feed;
    if (steps.length < FEW) return undefined;
    const usual = median(steps, 'upper');
    // A thin entity skips periods, but not in equal strides.
    const coarser = usual >= 1.5 * period && steps.every((step) => step >= Math.min(usual, DAY - HOUR));
    if (!coarser && usual > period / 1.5) return undefined;
    const remedy =
      usual < MINUTE ? 'Sum them up by period first' : `Set \`period: ${durationText(Math.min(usual, DAY))}\``;
    return `Rows of a file are ${durationText(usual)} apart, but the feed's period is ${settings.period}. ${remedy}.`;
  }
}
