import { Step } from '../episodes/thresholds.js';

enum Model {
  low,
  high,
  records,
  size,
}

/** The lowest and highest values that a level has lately had, in a check's model. */
export const Envelope = {
  size: Model.size,

  /** How far a value lies outside, in widths of the envelope. It is 0 until enough has been seen. */
  excessOf(model: Float32Array, value: number): number {
    const [low, high] = [model[Model.low], model[Model.high]];
    if (model[Model.records] < Step.envelopeAfter || high === low) return 0;
    return Math.max(0, value - high, low - value) / (high - low);
  },

  /** The values between which `excessOf` is under some widths. */
  within(model: Float32Array, widths: number): [low: number, high: number] {
    const [low, high] = [model[Model.low], model[Model.high]];
    if (model[Model.records] < Step.envelopeAfter || high === low) return [-Infinity, Infinity];
    return [low - widths * (high - low), high + widths * (high - low)];
  },

  nearestEdge: (model: Float32Array, value: number): number =>
    Math.max(model[Model.low], Math.min(model[Model.high], value)),

  /** Widens at once to a session's values, and narrows towards them by `rate`. */
  learn(model: Float32Array, low: number, high: number, records: number, rate: number): void {
    if (records === 0) return;
    const isFirst = model[Model.records] === 0;
    model[Model.low] = isFirst ? low : Math.min(low, model[Model.low] + rate * (low - model[Model.low]));
    model[Model.high] = isFirst ? high : Math.max(high, model[Model.high] + rate * (high - model[Model.high]));
    model[Model.records] += records;
  },
};
