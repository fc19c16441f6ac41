import type { Check, CheckState } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import type { TrainingWindow } from '../entity/training.js';
import { Departure } from '../episodes/thresholds.js';
import { Habit } from './habit.js';
import type { Level } from './level.js';
import { clamp, greater, lesser } from './quick-math.js';
import { Seasonal } from './seasonal.js';
import { blankFaulty } from './traces.js';
import type { Tuning } from './tuning.js';

/** After these come two usual values for each slot: that of the weekday, and that of the days like it. */
enum Model {
  /** The deviations of one departure and of their recent mean, and the sessions behind them. */
  noise,
  spread,
  weight,
  /** A `Habit` of the furthest that the recent mean goes. */
  furthest,
  slots = 6,
}
const FURTHEST = new Habit(Model.furthest);

enum Trace {
  value,
  distance,
  recent,
  width,
}

/** How far a level's departures may go. All are infinite until it is learned. */
export interface Reach {
  /** The deviations of one departure and of their recent mean. */
  noise: number;
  spread: number;
  /** The recent mean from which the level has left its baseline, and the one departure that is unusual. */
  limit: number;
  unusual: number;
}

export const UNKNOWN_REACH: Reach = { noise: Infinity, spread: Infinity, limit: Infinity, unusual: Infinity };

/**
 * Learns a level's usual value for the time, and measures departures from it. A level that wanders or climbs departs
 * far all the time, so its limits are wide, and only its steps tell of a fault.
 */
export class DepartureCheck implements Check {
  readonly id: string;
  readonly sizes;
  readonly fieldName: string;
  readonly needsNoWarmUp = true;
  private readonly means: Seasonal;
  /** The weight of a record in the recent mean. */
  readonly rate: number;

  constructor(
    private readonly tuning: Tuning,
    private readonly level: Level,
  ) {
    this.id = `departures:${level.name}:${tuning.shape}`;
    this.fieldName = level.name;
    this.means = new Seasonal(tuning, 0);
    this.rate = 2 / (tuning.gravePeriods + 1);
    this.sizes = { state: 1, model: Model.slots + 2 * tuning.slots.count, memory: this.means.end, trace: Trace.width };
  }

  reach({ model, learned }: CheckState, resolution: number): Reach {
    if (learned < this.tuning.warmUp || model[Model.weight] * this.tuning.periodsInSession < Departure.leastRecords)
      return UNKNOWN_REACH;
    const least = greater(resolution || 0, Departure.leastShare * Math.abs(model[Model.slots]));
    const [noise, spread] = [greater(model[Model.noise], least), greater(model[Model.spread], least)];
    const furthest = FURTHEST.exactly(model);
    return {
      noise,
      spread,
      limit: greater(Departure.lasting * spread, Departure.beyondHabit * furthest),
      unusual: greater(Departure.unusual * noise, furthest),
    };
  }

  /** The recent mean after one more departure. One wild value moves it only so far. */
  smoothed(recent: number, departure: number, noise: number): number {
    return recent + this.rate * (clamp(departure, Departure.mostCounted * noise) - recent);
  }

  scan(frame: EntityFrame, { state, model, trace, learned }: CheckState): void {
    const { from, to, values, width, presence, departure, session } = frame;
    const index = this.level.last;
    const slots = this.tuning.slots.of(session);
    const noise = model[Model.noise] || Infinity;
    const most = learned < this.tuning.warmUp ? Departure.mostCounted * noise : Departure.mostTaught * noise;
    let recent = learned > 0 ? state[0] : 0;
    trace.fill(Number.NaN, 0, (to - from) * Trace.width);
    for (let p = from; p < to; p++) {
      const value = values[p * width + index];
      const row = (p - from) * Trace.width;
      departure[p * width + index] = Number.NaN;
      if (presence[p] !== Presence.valid || Number.isNaN(value)) continue;
      trace[row + Trace.value] = value;
      if (learned === 0) continue;
      const own = model[Model.slots + 2 * slots[p]];
      const alike = model[Model.slots + 2 * slots[p] + 1];
      // A weekday's first instance may have been a holiday, so anything between the two is usual.
      const distance = value - greater(lesser(own, alike), lesser(greater(own, alike), value));
      recent = this.smoothed(recent, distance, noise);
      departure[p * width + index] = distance;
      trace[row + Trace.value] = value - distance + clamp(distance, most);
      trace[row + Trace.distance] = lesser(Math.abs(value - (own + alike) / 2), most);
      trace[row + Trace.recent] = Math.abs(recent);
    }
    state[0] = recent;
  }

  learn(training: TrainingWindow, { model, memory, trace }: CheckState): void {
    const { means, tuning } = this;
    const { weekday } = training.next;
    blankFaulty(trace, Trace.width, training);
    means.learn(memory, training, trace, Trace.value, Trace.width);
    const overall = means.overall(memory);
    for (let slot = 0; slot < tuning.slots.count; slot++) {
      const own = means.estimate(memory, weekday, slot, overall, 0.01);
      model[Model.slots + 2 * slot] = own;
      model[Model.slots + 2 * slot + 1] = (tuning.byWeekday && means.similarDays(memory, weekday, slot).mean) || own;
    }
    if (training.isWhole) this.learnSpread(training, model, trace);
  }

  private learnSpread({ from, to }: TrainingWindow, model: Float32Array, trace: Float32Array): void {
    const most = Departure.mostTaught * model[Model.noise] || Infinity;
    let [count, distances, recents, furthest] = [0, 0, 0, 0];
    for (let row = 0; row < (to - from) * Trace.width; row += Trace.width) {
      if (Number.isNaN(trace[row + Trace.distance])) continue;
      count++;
      distances += trace[row + Trace.distance];
      recents += lesser(trace[row + Trace.recent], most);
      furthest = greater(trace[row + Trace.recent], furthest);
    }
    if (count === 0) return;
    model[Model.weight] = model[Model.weight] * this.tuning.retention + 1;
    model[Model.noise] += ((1.25 * distances) / count - model[Model.noise]) / model[Model.weight];
    model[Model.spread] += ((1.25 * recents) / count - model[Model.spread]) / model[Model.weight];
    FURTHEST.learn(model, furthest, count);
  }
}
