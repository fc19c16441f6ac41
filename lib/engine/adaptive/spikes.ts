import { MOST_PERIODS } from '../../feed/calendar.js';
import type { Field } from '../../feed/feed.js';
import type { Check, CheckState } from '../entity/check.js';
import type { EntityFrame } from '../entity/frame.js';
import type { TrainingWindow } from '../entity/training.js';
import { clamp, greater } from './quick-math.js';
import { factorText } from './ratios.js';
import { Seasonal } from './seasonal.js';
import { Tail } from './tail.js';
import { Amount, Share } from './thresholds.js';
import { blankFaulty } from './traces.js';
import type { Tuning } from './tuning.js';

enum Trace {
  /** How far the amount is from its prediction, held within what may be taught, and the size of that. */
  off,
  distance,
  turbulence,
  spike,
  width,
}
/** The sums of the regression of an amount's excess on its level's turbulence. */
enum Sum {
  count,
  x,
  y,
  xx,
  xy,
  size,
}

const SLOPE_CAUTION = 20;

/**
 * One record's amount far above what its time of day, today's pace and its own range suggest.
 * A real burst of trading moves the price, so the range takes much of the surprise out of it.
 */
export class SpikeCheck implements Check {
  readonly id: string;
  readonly sizes;
  readonly fieldName: string;
  private readonly deviations: Seasonal;
  private readonly tail: Tail;
  /** Where the model holds the regression's intercept, and then its slope. */
  private readonly lineAt: number;
  /** By period, in deviations. */
  private readonly surprises = new Float64Array(MOST_PERIODS);

  constructor(
    private readonly tuning: Tuning,
    private readonly field: Field,
    /** Whether it is the amount that goes with a level. */
    private readonly paired: boolean,
  ) {
    this.id = `spikes:${field.name}:${tuning.shape}`;
    this.fieldName = field.name;
    this.lineAt = tuning.slots.count;
    this.deviations = new Seasonal(tuning, Sum.size);
    this.tail = new Tail(tuning, this.lineAt + 2, this.deviations.end, Share.spike, 0.17);
    const sizes = { model: this.lineAt + 2 + Tail.MODEL_SIZE, memory: this.deviations.end + Tail.MEMORY_SIZE };
    this.sizes = { ...sizes, trace: Trace.width };
  }

  scan(frame: EntityFrame, checkState: CheckState): void {
    const limit = this.tail.limit(checkState);
    if (this.measure(frame, checkState) > limit || frame.band) this.report(frame, checkState.model, limit);
  }

  learn(training: TrainingWindow, checkState: CheckState): void {
    const { next, from, to } = training;
    const { model, memory, trace } = checkState;
    const { deviations, lineAt } = this;
    blankFaulty(trace, Trace.width, training);
    const count = deviations.learn(memory, training, trace, Trace.distance, Trace.width);
    if (count === 0) return;
    let sumX = 0;
    let sumY = 0;
    let sumXX = 0;
    let sumXY = 0;
    for (let row = 0; row < (to - from) * Trace.width; row += Trace.width) {
      const x = trace[row + Trace.turbulence];
      const y = model[lineAt] + model[lineAt + 1] * x + trace[row + Trace.off];
      if (Number.isNaN(y)) continue;
      sumX += x;
      sumY += y;
      sumXX += x * x;
      sumXY += x * y;
    }
    for (const [i, sum] of [count, sumX, sumY, sumXX, sumXY].entries())
      memory[i] = memory[i] * this.tuning.retention + sum;
    const [meanX, meanY] = [memory[Sum.x] / memory[Sum.count], memory[Sum.y] / memory[Sum.count]];
    const slope = (memory[Sum.xy] - meanX * memory[Sum.y]) / (memory[Sum.xx] - meanX * memory[Sum.x] + SLOPE_CAUTION);
    model.set([meanY - slope * meanX, slope], lineAt);
    const overall = deviations.overall(memory);
    for (let slot = 0; slot < lineAt; slot++) {
      model[slot] = Math.max(Amount.leastDeviation, 1.25 * deviations.estimate(memory, next.weekday, slot, overall, 5));
    }
    this.tail.learn(checkState, Trace.spike, Trace.width, to - from);
  }

  /** Writes the trace and `surprises`, and returns the greatest of those. */
  private measure({ from, to, excess, turbulence, width, session }: EntityFrame, { model, trace }: CheckState): number {
    const { surprises } = this;
    const { index } = this.field;
    const slots = this.tuning.slots.of(session);
    const intercept = model[this.lineAt];
    const slope = model[this.lineAt + 1];
    const coupling = +this.paired;
    let greatest = 0;
    for (let p = from; p < to; p++) {
      const row = (p - from) * Trace.width;
      const deviation = model[slots[p]];
      const unexplained = excess[p * width + index] - intercept - slope * coupling * turbulence[p];
      const z = unexplained / (deviation > 0 ? deviation : Number.NaN);
      const off = clamp(unexplained, Amount.mostTaught * deviation || Amount.mostTaughtAtFirst);
      trace[row + Trace.off] = off;
      trace[row + Trace.distance] = Math.abs(off);
      trace[row + Trace.turbulence] = coupling * turbulence[p];
      trace[row + Trace.spike] = z;
      surprises[p] = z;
      greatest = greater(z, greatest);
    }
    return greatest;
  }

  private report(frame: EntityFrame, model: Float32Array, limit: number): void {
    const { index, name: field } = this.field;
    const slots = this.tuning.slots.of(frame.session);
    const least = frame.band && limit < Infinity ? -Infinity : limit;
    for (let p = frame.from; p < frame.to; p++) {
      const z = this.surprises[p];
      if (!(z > least)) continue;
      const deviation = model[slots[p]];
      const observed = frame.values[p * frame.width + index];
      const expected = observed / Math.exp(z * deviation);
      const [low, high] = [expected / Math.exp(limit * deviation), expected * Math.exp(limit * deviation)];
      frame.band?.(p, field, expected, low, high);
      if (z <= limit) continue;
      const found = { score: this.tail.score(model, z), observed, expected, low, high };
      const detail = `${factorText(observed / expected)} the usual ${field}`;
      frame.flag(p, { type: 3, check: `${field}-spike`, field, ...found, detail });
    }
  }
}
