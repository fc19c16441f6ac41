import type { Span } from '../entity/span.js';
import { factorText } from './ratios.js';
import type { Tail } from './tail.js';
import type { Tuning } from './tuning.js';

const [SUM, PEAK, SINCE, LENGTH, DEPTH, STAGE] = [0, 1, 2, 3, 4, 5];
export const DRIFT_STATE_SIZE = 6;
const Stage = { open: 0, flagged: 1, grave: 2 } as const;

/**
 * A period counts towards a drift by what it strays beyond `logRatio`, kept between `least` and `most` deviations.
 * However steady a series is, a change under `slight` is no fault.
 */
const SLACK = { logRatio: 0.85, least: 1.2, most: 2.5, slight: 0.22 };
/** A steady series is flagged at this sum whatever its history, which may hold holidays and past faults. */
const CERTAIN = { sum: 20, deviation: 0.2 };
/** The least mean log ratio of a grave drift. */
const GRAVE_DEPTH = 0.4;
const MOST_COUNTED = 3;
/** Once flagged, the sum is held here, so that the end of a long drift is seen within a few periods. */
const HELD_SUM = 4;

/** A cumulative sum that finds an amount staying too low, or too high, for several periods. */
export class Drift {
  private readonly check: string;

  constructor(
    private readonly tuning: Tuning,
    private readonly field: string,
    private readonly condition: 'low' | 'high',
    private readonly at: number,
    readonly tail: Tail,
  ) {
    this.check = `${field}-${condition === 'low' ? 'dip' : 'surge'}`;
  }

  /** Whether a drift may be under way, so that today's pace should not follow it. */
  isSuspect(state: Float64Array, patience: number): boolean {
    const { at } = this;
    return (state[at + STAGE] !== Stage.open || state[at + SUM] > 1) && state[at + LENGTH] <= patience;
  }

  isFlagged(state: Float64Array): boolean {
    return state[this.at + STAGE] !== Stage.open;
  }

  /**
   * Takes a period's log ratio to what was expected, and the usual size of that.
   * Returns the height of the excursion that this period ends, or 0.
   */
  take(
    span: Span,
    p: number,
    state: Float64Array,
    model: Float32Array,
    logRatio: number,
    deviation: number,
    limit: number,
  ): number {
    const { at } = this;
    const z = (this.condition === 'low' ? -logRatio : logRatio) / deviation;
    const slack = Math.max(SLACK.least, SLACK.slight / deviation, Math.min(SLACK.most, SLACK.logRatio / deviation));
    const sum = state[at + SUM] + Math.min(z - slack, MOST_COUNTED);
    if (sum <= 0) return state[at + LENGTH] === 0 ? 0 : this.end(span, p, state);
    if (state[at + LENGTH]++ === 0) state[at + SINCE] = span.session.starts[p];
    state[at + DEPTH] += logRatio;
    // Once the sum is held, the peak goes on by the steps that the sum would have taken.
    state[at + PEAK] = Math.max(
      state[at + PEAK],
      this.isFlagged(state) ? state[at + PEAK] + sum - state[at + SUM] : sum,
    );
    state[at + SUM] = sum;
    if (state[at + STAGE] === Stage.open) {
      const certain = limit < Infinity && sum > CERTAIN.sum * Math.max(1, deviation / CERTAIN.deviation);
      if (sum <= limit && !certain) return 0;
      this.flag(span, p, state, Math.max(this.tail.score(model, sum), this.tuning.flagScore), logRatio);
    }
    state[at + SUM] = Math.min(sum, HELD_SUM);
    const deep = Math.abs(state[at + DEPTH]) >= GRAVE_DEPTH * state[at + LENGTH];
    if (state[at + STAGE] === Stage.flagged && deep && state[at + LENGTH] >= this.tuning.gravePeriods) {
      state[at + STAGE] = Stage.grave;
      this.announce(span, p, state, 'grave');
    }
    return 0;
  }

  private end(span: Span, p: number, state: Float64Array): number {
    const { at } = this;
    const peak = state[at + PEAK];
    // After a whole session, today's pace has followed the drift: it did not end, it was learned.
    if (this.isFlagged(state))
      this.announce(span, p, state, state[at + LENGTH] > 2 * span.session.due ? 'normal' : 'ended');
    for (let i = 0; i < DRIFT_STATE_SIZE; i++) state[at + i] = 0;
    return peak;
  }

  private flag(span: Span, p: number, state: Float64Array, score: number, logRatio: number): void {
    const { at, field, check } = this;
    const observed = span.values[p * span.width + this.tuning.feed.field(field).index];
    const detail = `${factorText(this.ratio(state))} the usual ${field} for ${state[at + LENGTH]} periods`;
    span.flag(p, { type: 3, check, field, score, observed, expected: observed / Math.exp(logRatio), detail });
    state[at + STAGE] = Stage.flagged;
    this.announce(span, p, state, 'began');
  }

  private ratio(state: Float64Array): number {
    return Math.exp(state[this.at + DEPTH] / state[this.at + LENGTH]);
  }

  private announce(span: Span, p: number, state: Float64Array, phase: 'began' | 'grave' | 'ended' | 'normal'): void {
    const { condition, field, check } = this;
    const since = state[this.at + SINCE];
    span.notify(p, {
      source: `${condition}:${field}`,
      check,
      condition,
      phase,
      field,
      since,
      ratio: this.ratio(state),
    });
  }
}
