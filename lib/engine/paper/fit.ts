import type { Session } from '../../feed/calendar.js';
import { MOST_PERIODS } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import type { Check, CheckState } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import type { TrainingWindow } from '../entity/training.js';
import { type Series, seriesOf } from './series.js';
import { MOMENTS, QUANTILES, type Summary } from './summaries.js';

/** A group with fewer values than this borrows: first from the other weekdays, then from the other slots. */
const FEWEST_VALUES = 20;
/** Where a series has no tick, its scale is at least this share of its centre. */
const RELATIVE_FLOOR = 1e-4;
const SMALLEST_SCALE = 1e-9;
/** Under exponential decay, sessions are dropped once their weight is under 2%. */
const HALF_LIVES_KEPT = 6;

/**
 * The paper's FIT detector: summaries of past sessions, by time of day, are the ideal.
 * The memory is a ring of sessions, each its weekday and a summary for every slot and series.
 */
export class FitCheck implements Check {
  readonly id: string;
  readonly sizes;
  private readonly series: Series[];
  private readonly summary: Summary;
  private readonly slots: number;
  private readonly ring: number;
  private readonly sessionSize: number;
  private readonly scratch = new Float64Array(MOST_PERIODS);

  constructor(private readonly feed: Feed) {
    const { method, slotMinutes, windowSessions, halfLifeSessions } = feed.settings.fit;
    const { open, close } = feed.calendar;
    this.series = feed.isEnabled('fit') ? seriesOf(feed) : [];
    this.summary = method === 'moments' ? MOMENTS : QUANTILES;
    // One more for the record stamped at the close.
    this.slots = Math.ceil(close / slotMinutes) - Math.floor(open / slotMinutes) + 1;
    this.ring = halfLifeSessions ? Math.ceil(HALF_LIVES_KEPT * halfLifeSessions) : windowSessions;
    const cells = this.slots * this.series.length;
    this.sessionSize = 1 + cells * this.summary.size;
    this.id = `fit:${method}:${slotMinutes}:${this.ring}:${this.series.map(({ name }) => name)}`;
    this.sizes = { model: 2 * cells, memory: 1 + this.ring * this.sessionSize, trace: this.series.length };
  }

  scan(frame: EntityFrame, { model, trace, learned }: CheckState): void {
    const { from, to, presence, session } = frame;
    const { deviations } = this.feed.settings.fit;
    const warm = learned >= this.feed.settings.warmUpSessions;
    const count = this.series.length;
    for (let p = from; p < to; p++) {
      const slot = this.slotOf(session, p);
      for (let i = 0; i < count; i++) {
        const series = this.series[i];
        const observed = presence[p] === Presence.valid ? series.valueAt(frame, p) : Number.NaN;
        trace[(p - from) * count + i] = observed;
        const expected = model[2 * (slot * count + i)];
        const scale = model[2 * (slot * count + i) + 1];
        if (!warm || scale === 0 || Number.isNaN(observed)) continue;
        const low = expected - deviations * scale;
        const high = expected + deviations * scale;
        frame.band?.(p, series.name, expected, low, high);
        if (observed >= low && observed <= high) continue;
        const score = Math.abs(observed - expected) / scale;
        frame.flag(p, { type: 3, check: 'fit', field: series.name, score, observed, expected, low, high });
      }
    }
  }

  learn(training: TrainingWindow, checkState: CheckState): void {
    this.remember(training, checkState);
    for (const [i, { tick }] of this.series.entries()) {
      let wholeDay: { centre: number; scale: number } | undefined;
      for (let slot = 0; slot < this.slots; slot++) {
        const weekday = this.feed.settings.fit.weekday ? training.next.weekday : undefined;
        let ideal = this.pool(checkState.memory, i, [slot], weekday, FEWEST_VALUES);
        if (weekday !== undefined) ideal ??= this.pool(checkState.memory, i, [slot], undefined, FEWEST_VALUES);
        // The closing record is one value a day, and like no other.
        if (slot === this.slots - 1)
          ideal ??= this.pool(checkState.memory, i, [slot], undefined, this.feed.settings.warmUpSessions);
        else if (!ideal)
          ideal = wholeDay ??= this.pool(checkState.memory, i, [...Array(this.slots - 1).keys()], undefined, 2);
        const at = 2 * (slot * this.series.length + i);
        checkState.model[at] = ideal?.centre ?? 0;
        checkState.model[at + 1] = ideal
          ? Math.max(ideal.scale, tick || RELATIVE_FLOOR * Math.abs(ideal.centre), SMALLEST_SCALE)
          : 0;
      }
    }
  }

  private slotOf(session: Session, period: number): number {
    if (period >= session.due) return this.slots - 1;
    const { slotMinutes } = this.feed.settings.fit;
    return Math.floor(session.minutes[period] / slotMinutes) - Math.floor(this.feed.calendar.open / slotMinutes);
  }

  private remember({ session, from, to, faulty }: TrainingWindow, { memory, trace }: CheckState): void {
    const count = this.series.length;
    // Sessions without records would push an entity's history out of the window.
    if (trace.subarray(0, (to - from) * count).every(Number.isNaN)) return;
    const start = 1 + (memory[0]++ % this.ring) * this.sessionSize;
    memory.fill(0, start, start + this.sessionSize);
    memory[start] = session.weekday;
    for (let first = from, end = from; first < to; first = end) {
      const slot = this.slotOf(session, first);
      while (end < to && this.slotOf(session, end) === slot) end++;
      for (let i = 0; i < count; i++) {
        let n = 0;
        for (let p = first; p < end; p++) {
          const value = trace[(p - from) * count + i];
          if (!faulty[p] && !Number.isNaN(value)) this.scratch[n++] = value;
        }
        if (n > 0)
          this.summary.write(this.scratch.subarray(0, n), memory, start + 1 + (slot * count + i) * this.summary.size);
      }
    }
  }

  private pool(memory: Float32Array, series: number, slots: number[], weekday: number | undefined, fewest: number) {
    const decay = 0.5 ** (1 / (this.feed.settings.fit.halfLifeSessions ?? Infinity));
    const places: number[] = [];
    const weights: number[] = [];
    let values = 0;
    for (let age = 0, weight = 1; age < Math.min(memory[0], this.ring); age++, weight *= decay) {
      const start = 1 + ((memory[0] - 1 - age) % this.ring) * this.sessionSize;
      if (weekday !== undefined && memory[start] !== weekday) continue;
      for (const slot of slots) {
        const at = start + 1 + (slot * this.series.length + series) * this.summary.size;
        if (memory[at] === 0) continue;
        values += memory[at];
        places.push(at);
        weights.push(weight);
      }
    }
    return values >= fewest ? this.summary.pool(memory, places, weights) : undefined;
  }
}
