import type { Own } from '../entity/check.js';
import { quickLog } from './quick-math.js';
import type { Tuning } from './tuning.js';

const BINS = 56;
const BIN_WIDTH = 0.1;
/** The tail is fitted to this share of the values, and to at least this many. */
const TAIL_SHARE = 0.003;
const FEWEST_IN_TAIL = 15;
const PRIOR_WEIGHT = 10;
const FURTHEST_SLOPES = 4;
/** A tail remembers this many records at least, however short the sessions are. */
const SHORTEST_MEMORY = 5000;
/** A flagged value is learned as only just past the limit, so that a fault does not stretch the tail. */
const CENSOR = 1.2;
/** A value this far past the limit is surely a fault, and is not learned at all. */
const SURELY_FAULT = 4;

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
  static readonly MEMORY_SIZE = 1 + BINS;

  constructor(
    private readonly tuning: Tuning,
    private readonly modelAt: number,
    private readonly memoryAt: number,
    private readonly share: number,
    /** The mean excess of the statistic's logarithm, before anything is known. */
    private readonly priorSlope: number,
  ) {}

  /** The value from which the statistic is flagged. */
  limit(model: Float32Array): number {
    const at = this.modelAt;
    if (model[at + Model.mass] === 0) return Infinity;
    const rarity = Math.log(model[at + Model.mass] / (this.share * this.tuning.allowance));
    return Math.exp(model[at + Model.start] + model[at + Model.slope] * rarity);
  }

  score(model: Float32Array, value: number): number {
    const at = this.modelAt;
    const logChance =
      Math.log(model[at + Model.mass]) - (Math.log(value) - model[at + Model.start]) / model[at + Model.slope];
    return (Math.log(this.share) - logChance) / Math.LN10;
  }

  /** Learns from one column of a trace, where NaN means no value. */
  learn({ model, memory, trace, learned }: Own, column: number, width: number, rows: number): void {
    const warm = learned >= this.tuning.warmUp;
    const counts = this.memoryAt + 1;
    const limit = warm ? this.limit(model) : Infinity;
    let seen = 0;
    for (let i = column; i < rows * width; i += width) {
      const value = trace[i];
      if (Number.isNaN(value)) continue;
      seen++;
      if (value <= 1 || value > SURELY_FAULT * limit) continue;
      const bin = Math.floor(quickLog(Math.min(value, CENSOR * limit)) / BIN_WIDTH);
      memory[counts + Math.max(0, Math.min(BINS - 1, bin))]++;
    }
    if (seen === 0) return;
    memory[this.memoryAt] += seen;
    this.fit(model, memory);
    const kept = 1 - Math.min((1 - this.tuning.retention) / 2, seen / SHORTEST_MEMORY);
    for (let i = this.memoryAt; i < counts + BINS; i++) memory[i] *= kept;
  }

  private fit(model: Float32Array, memory: Float32Array): void {
    const total = memory[this.memoryAt];
    const wanted = Math.max(FEWEST_IN_TAIL, TAIL_SHARE * total);
    const countIn = (bin: number) => memory[this.memoryAt + 1 + bin];
    let [first, mass] = [BINS, 0];
    while (first > 0 && mass < wanted) mass += countIn(--first);
    // Faults of the warm-up are in the histogram too, so no value counts as further out than the median suggests.
    let [middle, below] = [first, countIn(first)];
    while (below < mass / 2 && middle < BINS - 1) below += countIn(++middle);
    const medianSlope = mass >= FEWEST_IN_TAIL / 2 ? ((middle - first + 0.5) * BIN_WIDTH) / Math.LN2 : 0;
    const furthest = FURTHEST_SLOPES * Math.max(this.priorSlope, medianSlope);
    let excess = 0;
    for (let bin = first; bin < BINS; bin++)
      excess += countIn(bin) * Math.min(furthest, (bin - first + 0.5) * BIN_WIDTH);
    const start = first * BIN_WIDTH;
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
