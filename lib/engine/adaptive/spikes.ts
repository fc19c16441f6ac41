import type { Field } from '../../feed/feed.js';
import type { Check, Lesson, Own } from '../entity/check.js';
import type { Span } from '../entity/span.js';
import { factorText } from './ratios.js';
import { Seasonal } from './seasonal.js';
import { blankFaulty, Tail } from './tail.js';
import { SHARES, type Tuning } from './tuning.js';

const [EXCESS, TURBULENCE, SPIKE, TRACE_WIDTH] = [0, 1, 2, 3];
/** The sums of the regression of an amount's excess on its level's turbulence. */
const [COUNT, SUM_X, SUM_Y, SUM_XX, SUM_XY, SUMS] = [0, 1, 2, 3, 4, 5];

const MOST_TAUGHT = 3;
const LEAST_DEVIATION = 0.02;
const SLOPE_CAUTION = 20;

/**
 * One record's amount far above what its time of day, today's pace and its own range suggest.
 * A real burst of trading moves the price, so the range takes much of the surprise out of it.
 */
export class SpikeCheck implements Check {
  readonly id: string;
  readonly sizes;
  private readonly deviations: Seasonal;
  private readonly tail: Tail;
  /** Where the model holds the regression's intercept, and then its slope. */
  private readonly lineAt: number;

  constructor(
    private readonly tuning: Tuning,
    private readonly field: Field,
  ) {
    this.id = `spikes:${field.name}:${tuning.shape}`;
    this.lineAt = tuning.slots.count;
    this.deviations = new Seasonal(tuning, SUMS);
    this.tail = new Tail(tuning, this.lineAt + 2, this.deviations.end, SHARES.spike, 0.17);
    const sizes = { model: this.lineAt + 2 + Tail.MODEL_SIZE, memory: this.deviations.end + Tail.MEMORY_SIZE };
    this.sizes = { ...sizes, trace: TRACE_WIDTH };
  }

  scan(span: Span, { model, trace, learned }: Own): void {
    const { from, to, excess, turbulence, values, width } = span;
    const { index, name: field } = this.field;
    const slots = this.tuning.slots.of(span.session);
    const limit = learned >= this.tuning.warmUp ? this.tail.limit(model) : Infinity;
    const [intercept, slope] = [model[this.lineAt], model[this.lineAt + 1]];
    for (let p = from; p < to; p++) {
      const row = (p - from) * TRACE_WIDTH;
      const deviation = model[slots[p]];
      const unexplained = excess[p * width + index] - intercept - slope * turbulence[p];
      const z = deviation > 0 ? unexplained / deviation : Number.NaN;
      trace[row + EXCESS] = excess[p * width + index];
      trace[row + TURBULENCE] = turbulence[p];
      trace[row + SPIKE] = z;
      if (!(z > limit || (span.band && limit < Infinity && !Number.isNaN(z)))) continue;
      const observed = values[p * width + index];
      const expected = observed / Math.exp(unexplained);
      const [low, high] = [expected / Math.exp(limit * deviation), expected * Math.exp(limit * deviation)];
      span.band?.(p, field, expected, low, high);
      if (z <= limit) continue;
      const found = { score: this.tail.score(model, z), observed, expected, low, high };
      const detail = `${factorText(observed / expected)} the usual ${field}`;
      span.flag(p, { type: 3, check: `${field}-spike`, field, ...found, detail });
    }
  }

  learn({ session, next, from, to, faulty }: Lesson, own: Own): void {
    const { model, memory, trace } = own;
    const { deviations, lineAt } = this;
    const slots = this.tuning.slots.of(session);
    const dayAt = deviations.dayAt(session.weekday);
    blankFaulty(trace, TRACE_WIDTH, faulty, from, to);
    let [count, sumX, sumY, sumXX, sumXY] = [0, 0, 0, 0, 0];
    for (let p = from; p < to; p++) {
      const x = trace[(p - from) * TRACE_WIDTH + TURBULENCE];
      const predicted = model[lineAt] + model[lineAt + 1] * x;
      const most = MOST_TAUGHT * model[slots[p]] || Infinity;
      const off = Math.max(-most, Math.min(most, trace[(p - from) * TRACE_WIDTH + EXCESS] - predicted));
      if (Number.isNaN(off)) continue;
      deviations.add(memory, dayAt, slots[p], Math.abs(off));
      count++;
      sumX += x;
      sumY += predicted + off;
      sumXX += x * x;
      sumXY += x * (predicted + off);
    }
    if (count === 0) return;
    for (const [i, sum] of [count, sumX, sumY, sumXX, sumXY].entries())
      memory[i] = memory[i] * this.tuning.retention + sum;
    const [meanX, meanY] = [memory[SUM_X] / memory[COUNT], memory[SUM_Y] / memory[COUNT]];
    const slope = (memory[SUM_XY] - meanX * memory[SUM_Y]) / (memory[SUM_XX] - meanX * memory[SUM_X] + SLOPE_CAUTION);
    model.set([meanY - slope * meanX, slope], lineAt);
    const overall = deviations.overall(memory);
    for (let slot = 0; slot < lineAt; slot++) {
      model[slot] = Math.max(LEAST_DEVIATION, 1.25 * deviations.estimate(memory, next.weekday, slot, overall, 5));
    }
    deviations.fade(memory);
    this.tail.learn(own, SPIKE, TRACE_WIDTH, to - from);
  }
}
