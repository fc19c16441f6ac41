import type { EntityFrame } from '../entity/frame.js';
import { greater, lesser } from './quick-math.js';
import { factorText } from './ratios.js';
import type { Tail } from './tail.js';
import type { Tuning } from './tuning.js';

enum State {
  sum,
  peak,
  since,
  length,
  depth,
  stage,
}
export const DRIFT_STATE_SIZE = 6;
enum Stage {
  open = 0,
  flagged = 1,
  grave = 2,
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
/** The least mean log ratio of a grave drift. */
const GRAVE_DEPTH = 0.4;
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

  /** Whether a drift may be under way, so that today's pace should not follow it. */
  isSuspect(state: Float64Array, patience: number): boolean {
    const { at } = this;
    return (
      (state[at + State.stage] !== Stage.open || state[at + State.sum] > 1) && state[at + State.length] <= patience
    );
  }

  /** Whether no drift is under way. `take` then does nothing with a period that is within the slack. */
  isIdle(state: Float64Array): boolean {
    return state[this.at + State.length] === 0;
  }

  isFlagged(state: Float64Array): boolean {
    return state[this.at + State.stage] !== Stage.open;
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
    const before = state[at + State.sum];
    const sum = before + lesser(beyond / deviation, Sum.mostCounted);
    if (sum <= 0) return this.isIdle(state) ? 0 : this.end(frame, p, state);
    if (state[at + State.length]++ === 0) state[at + State.since] = frame.session.starts[p];
    state[at + State.depth] += logRatio;
    const flagged = this.isFlagged(state);
    const peak = state[at + State.peak];
    // Once the sum is held, the peak goes on by the steps that the sum would have taken.
    state[at + State.peak] = greater(peak, flagged ? peak + sum - before : sum);
    state[at + State.sum] = sum;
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
    const sum = state[at + State.sum];
    if (state[at + State.stage] === Stage.open) {
      const certain = limit < Infinity && sum > Certain.sum * Math.max(1, deviation / Certain.deviation);
      if (sum <= limit && !certain) return;
      this.flag(frame, p, state, Math.max(this.tail.score(model, sum), this.tuning.flagScore), logRatio);
    }
    state[at + State.sum] = Math.min(sum, Sum.held);
    const deep = Math.abs(state[at + State.depth]) >= GRAVE_DEPTH * state[at + State.length];
    if (state[at + State.stage] === Stage.flagged && deep && state[at + State.length] >= this.tuning.gravePeriods) {
      state[at + State.stage] = Stage.grave;
      this.announce(frame, p, state, 'grave');
    }
  }

  private end(frame: EntityFrame, p: number, state: Float64Array): number {
    const { at } = this;
    const peak = state[at + State.peak];
    // After a whole session, today's pace has followed the drift: it did not end, it was learned.
    if (this.isFlagged(state))
      this.announce(frame, p, state, state[at + State.length] > 2 * frame.session.due ? 'normal' : 'ended');
    for (let i = 0; i < DRIFT_STATE_SIZE; i++) state[at + i] = 0;
    return peak;
  }

  private flag(frame: EntityFrame, p: number, state: Float64Array, score: number, logRatio: number): void {
    const { at, field, check } = this;
    const observed = frame.values[p * frame.width + this.tuning.feed.field(field).index];
    const detail = `${factorText(this.ratio(state))} the usual ${field} for ${state[at + State.length]} periods`;
    frame.flag(p, { type: 3, check, field, score, observed, expected: observed / Math.exp(logRatio), detail });
    state[at + State.stage] = Stage.flagged;
    this.announce(frame, p, state, 'began');
  }

  private ratio(state: Float64Array): number {
    return Math.exp(state[this.at + State.depth] / state[this.at + State.length]);
  }

  private announce(
    frame: EntityFrame,
    p: number,
    state: Float64Array,
    phase: 'began' | 'grave' | 'ended' | 'normal',
  ): void {
    const { condition, field, check } = this;
    const since = state[this.at + State.since];
    frame.notify(p, {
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
