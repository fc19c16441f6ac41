import type { TrainingWindow } from '../entity/training.js';
import type { Tuning } from './tuning.js';

const isWeekend = (weekday: number): boolean => weekday % 6 === 0;

/** The weight with which a weekday's estimate leans on that of similar days, and theirs on that of all days. */
const WEEKDAY_PULL = 1;
const KIND_OF_DAY_PULL = 0.2;

/** A fading mean for each slot, and optionally each weekday, kept as sums and weights in part of a check's memory. */
export class Seasonal {
  readonly end: number;
  private readonly slots: number;

  constructor(
    private readonly tuning: Tuning,
    private readonly start: number,
  ) {
    this.slots = tuning.slots.count;
    this.end = start + 2 * this.slots * (tuning.byWeekday ? 7 : 1);
  }

  /** Where a weekday's slots start: `add` takes this. */
  dayAt(weekday: number): number {
    return this.start + (this.tuning.byWeekday ? 2 * this.slots * weekday : 0);
  }

  add(memory: Float32Array, dayAt: number, slot: number, value: number, weight = 1): void {
    memory[dayAt + 2 * slot] += value * weight;
    memory[dayAt + 2 * slot + 1] += weight;
  }

  /** Fades, and adds one column of a session's trace, where NaN means no value. Returns how many values it held. */
  learn(
    memory: Float32Array,
    { session, from, to }: TrainingWindow,
    trace: Float32Array,
    column: number,
    width: number,
  ): number {
    const slots = this.tuning.slots.of(session);
    const ends = this.tuning.slots.endsIn(session);
    const dayAt = this.dayAt(session.weekday);
    this.fade(memory);
    let taught = 0;
    for (let p = from; p < to; p = ends[p]) {
      const end = (Math.min(to, ends[p]) - from) * width;
      let sum = 0;
      let count = 0;
      for (let i = (p - from) * width + column; i < end; i += width) {
        const value = trace[i];
        if (Number.isNaN(value)) continue;
        sum += value;
        count++;
      }
      memory[dayAt + 2 * slots[p]] += sum;
      memory[dayAt + 2 * slots[p] + 1] += count;
      taught += count;
    }
    return taught;
  }

  fade(memory: Float32Array): void {
    const { retention } = this.tuning;
    for (let i = this.start; i < this.end; i++) memory[i] *= retention;
  }

  /** The mean over all slots, as if it had also seen `prior` with `priorWeight`. */
  overall(memory: Float32Array, prior = 0, priorWeight = 0): number {
    let sum = prior * priorWeight;
    let weight = priorWeight;
    for (let i = this.start; i < this.end; i += 2) {
      sum += memory[i];
      weight += memory[i + 1];
    }
    return weight > 0 ? sum / weight : prior;
  }

  /** A slot's mean on a weekday. The less it has seen, the more it leans on `overall`, which counts for `pull`. */
  estimate(memory: Float32Array, weekday: number, slot: number, overall: number, pull: number): number {
    if (this.tuning.byWeekday) return this.estimateOn(memory, weekday, slot, overall, pull);
    return (memory[this.start + 2 * slot] + overall * pull) / (memory[this.start + 2 * slot + 1] + pull);
  }

  /** A slot's mean on the other days like a weekday, or NaN, and the weight of the weekday's own. */
  similarDays(memory: Float32Array, weekday: number, slot: number): { mean: number; records: number } {
    let [sum, weight] = [0, 0];
    for (let day = 0; day < 7; day++) {
      if (day === weekday || isWeekend(day) !== isWeekend(weekday)) continue;
      sum += memory[this.dayAt(day) + 2 * slot];
      weight += memory[this.dayAt(day) + 2 * slot + 1];
    }
    return { mean: sum / weight, records: memory[this.dayAt(weekday) + 2 * slot + 1] };
  }

  private estimateOn(memory: Float32Array, weekday: number, slot: number, overall: number, pull: number): number {
    const lean = (on: number, weight: number, takes: (day: number) => boolean) => {
      let [sum, total] = [on * weight, weight];
      for (let day = 0; day < 7; day++) {
        if (!takes(day)) continue;
        sum += memory[this.dayAt(day) + 2 * slot];
        total += memory[this.dayAt(day) + 2 * slot + 1];
      }
      return sum / total;
    };
    const anyDay = lean(overall, pull, () => true);
    const similarDays = lean(anyDay, KIND_OF_DAY_PULL + pull, (day) => isWeekend(day) === isWeekend(weekday));
    return lean(similarDays, WEEKDAY_PULL + pull, (day) => day === weekday);
  }
}
