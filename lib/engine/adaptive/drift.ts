import type { EntityFrame } from '../entity/frame.js';
import { greater, lesser } from './quick-math.js';
import { factorText } from './ratios.js';
import type { Tail } from './tail.js';
import { Amount } from './thresholds.js';
import type { Tuning } from './tuning.js';

export enum DriftState {
  sum,
  peak,
  since,
  length,
  depth,
  flagged,
  size,
}
/**
 * A period counts towards a drift by what it strays beyond `logRatio`, kept between `least` and `most` deviations.
 * However steady a series is, a change under `slight` is no fault.
 */
enum Slack {
  logRatio = 0.85,
  least = 1.2,
  most = 2.5,
  slight = 0.22,
}
/** A steady series is flagged at this sum whatever its history, which may hold holidays and past faults. */
enum Certain {
  sum = 20,
  deviation = 0.2,
}
enum Sum {
  /** One period adds no more than this. */
  mostCounted = 3,
  /** Once flagged, it is held here, so that the end of a long drift is seen within a few periods. */
  held = 4,
}

/** The log ratio beyond which a period counts towards a drift. */
export const slackOf = (deviation: number): number =>
  greater(greater(Slack.least * deviation, Slack.slight), lesser(Slack.most * deviation, Slack.logRatio));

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

  /** Whether a drift may be under way, so that today's pace should not follow it. A slight one has `periods`. */
  isSuspect(state: Float64Array, periods: number): boolean {
    const { at } = this;
    const length = state[at + DriftState.length];
    if (length > periods) return Math.abs(state[at + DriftState.depth]) >= Amount.neverFollowed * length;
    return this.isFlagged(state) || state[at + DriftState.sum] > 1;
  }

  /** Whether no drift is under way. `take` then does nothing with a period that is within the slack. */
  isIdle(state: Float64Array): boolean {
    return state[this.at + DriftState.length] === 0;
  }

  isFlagged(state: Float64Array): boolean {
    return state[this.at + DriftState.flagged] !== 0;
  }

  /**
   * Takes a period's log ratio to what was expected, and the usual size of that.
   * Returns the height of the excursion that this period ends, or 0.
   */
  take(
    frame: EntityFrame,
    p: number,
    state: Float64Array,
    model: Float32Array,
    logRatio: number,
    deviation: number,
    limit: number,
  ): number {
    const { at } = this;
    const beyond = (this.condition === 'low' ? -logRatio : logRatio) - slackOf(deviation);
    const before = state[at + DriftState.sum];
    const sum = before + lesser(beyond / deviation, Sum.mostCounted);
    if (sum <= 0) return this.isIdle(state) ? 0 : this.end(frame, p, state);
    if (state[at + DriftState.length]++ === 0) state[at + DriftState.since] = frame.session.starts[p];
    state[at + DriftState.depth] += logRatio;
    const flagged = this.isFlagged(state);
    const peak = state[at + DriftState.peak];
    // Once the sum is held, the peak goes on by the steps that the sum would have taken.
    state[at + DriftState.peak] = greater(peak, flagged ? peak + sum - before : sum);
    state[at + DriftState.sum] = sum;
    if (flagged || sum > lesser(limit, Certain.sum)) this.escalate(frame, p, state, model, logRatio, deviation, limit);
    return 0;
  }

  private escalate(
    frame: EntityFrame,
    p: number,
    state: Float64Array,
    model: Float32Array,
    logRatio: number,
    deviation: number,
    limit: number,
  ): void {
    const { at } = this;
    const sum = state[at + DriftState.sum];
    if (!this.isFlagged(state)) {
      const certain = limit < Infinity && sum > Certain.sum * Math.max(1, deviation / Certain.deviation);
      if (sum <= limit && !certain) return;
      this.flag(frame, p, state, Math.max(this.tail.score(model, sum), this.tuning.flagScore), logRatio);
    }
    state[at + DriftState.sum] = Math.min(sum, Sum.held);
  }

  private end(frame: EntityFrame, p: number, state: Float64Array): number {
    const { at } = this;
    const peak = state[at + DriftState.peak];
    if (this.isFlagged(state)) frame.endRun(p, this.check);
    for (let i = 0; i < DriftState.size; i++) state[at + i] = 0;
    return peak;
  }

  private flag(frame: EntityFrame, p: number, state: Float64Array, score: number, logRatio: number): void {
    const { at, field, check } = this;
    const observed = frame.values[p * frame.width + this.tuning.feed.field(field).index];
    const detail = `${factorText(this.ratio(state))} the usual ${field} for ${state[at + DriftState.length]} periods`;
    const run = { id: check, since: state[at + DriftState.since] };
    frame.flag(p, { type: 3, check, field, score, observed, expected: observed / Math.exp(logRatio), detail, run });
    state[at + DriftState.flagged] = 1;
  }

  private ratio(state: Float64Array): number {
    return Math.exp(state[this.at + DriftState.depth] / state[this.at + DriftState.length]);
  }
}
