import { MOST_PERIODS } from '../../feed/calendar.js';
import type { CheckState } from '../entity/check.js';
import { greater, lesser, quickLog } from './quick-math.js';
import type { Tuning } from './tuning.js';

enum Bins {
  count = 56,
  width = 0.1,
}
/** The tail is fitted to this share of the values, and to at least this many. */
const TAIL_SHARE = 0.003;
const FEWEST_IN_TAIL = 15;
const PRIOR_WEIGHT = 10;
const FURTHEST_SLOPES = 4;
/** A tail remembers this many records at least, however short the sessions are. */
const SHORTEST_MEMORY = 5000;
/** In multiples of the limit. */
enum Censor {
  /** A flagged value is learned as only just past the limit, so that a fault does not stretch the tail. */
  learnedAs = 1.2,
  /** A value this far out is not learned at all. */
  surelyFault = 4,
}

enum Model {
  start,
  slope,
  mass,
}

/**
 * How rare a large value of a statistic is, by the entity's own history: a fading histogram of the values above 1,
 * and a Pareto tail fitted to the top of it. This is what turns a number of false flags into a limit on any feed.
 */
export class Tail {
  static readonly MODEL_SIZE = 3;
  static readonly MEMORY_SIZE = 1 + Bins.count;
  private readonly large = new Float32Array(MOST_PERIODS);

  constructor(
    private readonly tuning: Tuning,
    private readonly modelAt: number,
    private readonly memoryAt: number,
    private readonly share: number,
    /** The mean excess of the statistic's logarithm, before anything is known. */
    private readonly priorSlope: number,
  ) {}

  /** The value from which the statistic is flagged: none, until the check has warmed up and the tail has seen values. */
  limit({ model, learned }: CheckState): number {
    const at = this.modelAt;
    const rarity = Math.log(model[at + Model.mass] / (this.share * this.tuning.allowance));
    const limit = Math.exp(model[at + Model.start] + model[at + Model.slope] * rarity);
    const warm = learned >= this.tuning.warmUp;
    return model[at + Model.mass] > 0 && warm ? limit : Infinity;
  }

  score(model: Float32Array, value: number): number {
    const at = this.modelAt;
    const logChance =
      Math.log(model[at + Model.mass]) - (Math.log(value) - model[at + Model.start]) / model[at + Model.slope];
    return (Math.log(this.share) - logChance) / Math.LN10;
  }

  /** Learns from one column of a trace, where NaN means no value. */
  learn(checkState: CheckState, column: number, width: number, rows: number): void {
    const { model, memory, trace } = checkState;
    const { large } = this;
    const counts = this.memoryAt + 1;
    const limit = this.limit(checkState);
    let seen = 0;
    let above = 0;
    // Without a branch, since whether a value is above 1 cannot be guessed.
    for (let i = column; i < rows * width; i += width) {
      const value = trace[i];
      large[above] = value;
      above += +(value > 1);
      if (!Number.isNaN(value)) seen++;
    }
    for (let i = 0; i < above; i++) {
      if (large[i] > Censor.surelyFault * limit) continue;
      const bin = quickLog(lesser(large[i], Censor.learnedAs * limit)) / Bins.width;
      memory[counts + (lesser(Bins.count - 1, greater(0, bin)) | 0)]++;
    }
    if (seen === 0) return;
    memory[this.memoryAt] += seen;
    this.fit(model, memory);
    const kept = 1 - Math.min((1 - this.tuning.retention) / 2, seen / SHORTEST_MEMORY);
    for (let i = this.memoryAt; i < counts + Bins.count; i++) memory[i] *= kept;
  }

  private fit(model: Float32Array, memory: Float32Array): void {
    const total = memory[this.memoryAt];
    const wanted = Math.max(FEWEST_IN_TAIL, TAIL_SHARE * total);
    const counts = memory.subarray(this.memoryAt + 1);
    let first = Bins.count;
    let mass = 0;
    while (first > 0 && mass < wanted) mass += counts[--first];
    // Faults of the warm-up are in the histogram too, so no value counts as further out than the median suggests.
    let middle = first;
    let below = counts[first];
    while (below < mass / 2 && middle < Bins.count - 1) below += counts[++middle];
    const medianSlope = mass >= FEWEST_IN_TAIL / 2 ? ((middle - first + 0.5) * Bins.width) / Math.LN2 : 0;
    const furthest = FURTHEST_SLOPES * Math.max(this.priorSlope, medianSlope);
    let excess = 0;
    for (let bin = first; bin < Bins.count; bin++)
      excess += counts[bin] * lesser(furthest, (bin - first + 0.5) * Bins.width);
    const start = first * Bins.width;
    model[this.modelAt + Model.start] = start;
    model[this.modelAt + Model.slope] = (excess + this.priorSlope * PRIOR_WEIGHT) / (mass + PRIOR_WEIGHT);
    model[this.modelAt + Model.mass] = (mass + 1) / (total + 1);
  }
}

/** Tails laid one after another, from the given places in a check's model and memory. */
export const tailsFrom = (tuning: Tuning, modelAt: number, memoryAt: number, kinds: [share: number, slope: number][]) =>
  kinds.map(
    ([share, slope], i) =>
      new Tail(tuning, modelAt + i * Tail.MODEL_SIZE, memoryAt + i * Tail.MEMORY_SIZE, share, slope),
  );
