import { MOST_PERIODS } from '../../feed/calendar.js';
import type { Field } from '../../feed/feed.js';
import type { Check, CheckState } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import type { TrainingWindow } from '../entity/training.js';
import { histogramOf } from '../tally.js';
import { Drift, DriftState, slackOf } from './drift.js';
import { clamp, quickLog } from './quick-math.js';
import { Seasonal } from './seasonal.js';
import { Tail, tailsFrom } from './tail.js';
import { Amount, Share } from './thresholds.js';
import { blankFaulty, winsorize } from './traces.js';
import type { Tuning } from './tuning.js';

enum State {
  /** Today's pace, as the log of recent amounts over usual ones, at two speeds. */
  fast,
  slow,
  drifts,
}
/** The log of the changes that have become the new normal. It is taken off every amount. */
const OFFSET = State.drifts + 2 * DriftState.size;
enum Trace {
  log,
  deviation,
  dip,
  surge,
  width,
}

/** The mean absolute deviation of a normal distribution is 0.8 of its standard deviation. */
const TO_DEVIATIONS = 1.25;

/** Watches an amount, such as a volume, on a log scale, for dips and surges that last. */
export class AmountCheck implements Check {
  readonly id: string;
  readonly sizes;
  readonly fieldName: string;
  private readonly means: Seasonal;
  private readonly deviations: Seasonal;
  private readonly tails: Tail[];
  private readonly dip: Drift;
  private readonly surge: Drift;
  /** By period, or NaN: the amount's log, and the log ratio that is tallied. */
  private readonly logs = new Float64Array(MOST_PERIODS);
  private readonly tallied = new Float64Array(MOST_PERIODS);

  constructor(
    private readonly tuning: Tuning,
    readonly field: Field,
    /** Whether it is the amount that goes with a level. */
    private readonly paired: boolean,
  ) {
    const tailsAt = 2 * tuning.slots.count;
    this.id = `amounts:${field.name}:${tuning.shape}`;
    this.fieldName = field.name;
    this.means = new Seasonal(tuning, 0);
    this.deviations = new Seasonal(tuning, this.means.end);
    this.tails = tailsFrom(tuning, tailsAt, this.deviations.end, [
      [Share.dip, 0.35],
      [Share.surge, 0.5],
    ]);
    this.dip = new Drift(tuning, field.name, 'low', State.drifts, this.tails[0]);
    this.surge = new Drift(tuning, field.name, 'high', State.drifts + DriftState.size, this.tails[1]);
    const sizes = { model: tailsAt + 2 * Tail.MODEL_SIZE, memory: this.deviations.end + 2 * Tail.MEMORY_SIZE };
    this.sizes = { ...sizes, state: OFFSET + 1, trace: Trace.width };
  }

  /** The deviation of one record's log in a slot. */
  deviationIn(slot: number, { model }: CheckState): number {
    return model[2 * slot + 1];
  }

  /** How far a slot's baseline for a weekday lies from that of similar days, and how many records it has seen. */
  doubtAbout(weekday: number, slot: number, { model, memory }: CheckState): { distance: number; records: number } {
    const { mean, records } = this.means.similarDays(memory, weekday, slot);
    return { distance: mean - model[2 * slot] || 0, records };
  }

  /** Makes amounts that are off by a log ratio the usual ones. */
  rebase({ state }: CheckState, logRatio: number): void {
    state[OFFSET] += logRatio;
    state[State.fast] = state[State.slow] = 0;
  }

  scan(frame: EntityFrame, checkState: CheckState): void {
    const { from, to, session } = frame;
    const { state, model, trace } = checkState;
    const opens = this.tuning.hasNights;
    trace.fill(Number.NaN, 0, (to - from) * Trace.width);
    if (from === 0 && opens) state[State.fast] = state[State.slow] /= 2;
    this.takeLogs(frame, state[OFFSET]);
    if (model[1] > 0) this.judge(frame, checkState, session.starts[0] + (opens ? Amount.opening : 0));
    else {
      // With no baseline yet, there is only the log to note.
      if (this.paired) frame.pace.fill(state[State.fast], from, to);
      for (let p = from; p < to; p++) trace[(p - from) * Trace.width + Trace.log] = this.logs[p];
    }
  }

  private takeLogs(
    { from, to, values, width, presence, excess, amountRatio, session: { due } }: EntityFrame,
    offset: number,
  ): void {
    const { logs } = this;
    const { index } = this.field;
    for (let p = from; p < to; p++) {
      const observed = values[p * width + index];
      // The record stamped at the close may hold an auction or a single trade, so no amount is wrong for it.
      logs[p] = presence[p] === Presence.valid && observed > 0 && p < due ? quickLog(observed) - offset : Number.NaN;
      excess[p * width + index] = Number.NaN;
      amountRatio[p * width + index] = Number.NaN;
    }
  }

  private judge(frame: EntityFrame, checkState: CheckState, settlesAt: number): void {
    const { from, to, width, claimed, excess, amountRatio, expectedRange, activity, pace, session } = frame;
    const { state, model, trace, learned } = checkState;
    const { dip, surge, paired, logs, tallied } = this;
    const { index } = this.field;
    const { due, starts } = session;
    const slots = this.tuning.slots.of(session);
    const warm = learned >= this.tuning.warmUp;
    const dipLimit = dip.tail.limit(checkState);
    const surgeLimit = surge.tail.limit(checkState);
    let fast = state[State.fast];
    let slow = state[State.slow];
    let idle = dip.isIdle(state) && surge.isIdle(state);
    let slot = -1;
    let usual = 0;
    let deviation = 0;
    let slack = 0;
    tallied.fill(Number.NaN, from, to);

    for (let p = from; p < to; p++) {
      const log = logs[p];
      if (paired) pace[p] = fast;
      if (Number.isNaN(log)) continue;
      if (slots[p] !== slot) {
        slot = slots[p];
        usual = model[2 * slot];
        deviation = model[2 * slot + 1];
        slack = slackOf(deviation);
      }
      const row = (p - from) * Trace.width;
      if (Math.abs(fast) > Amount.faultyPace * deviation && Math.abs(log - usual) < Amount.usual * deviation)
        fast = slow = 0;
      const fromCentre = log - usual - (fast + slow) / 2;
      const fromSlow = log - usual - slow;
      if (paired) activity[p] = fromCentre;
      tallied[p] = fromSlow;
      // A stale record's amount is that fault's, and no second one.
      if (claimed[p * width + index]) continue;
      amountRatio[p * width + index] = log - usual;
      expectedRange[p * width + index] = deviation;
      if (idle || !(dip.isFlagged(state) || surge.isFlagged(state))) excess[p * width + index] = fromCentre;
      let dipPeak = 0;
      let surgePeak = 0;
      if (!(idle && Math.abs(fromSlow) <= slack) && starts[p] >= settlesAt) {
        if (fromSlow < -slack || !dip.isIdle(state))
          dipPeak = dip.take(frame, p, state, model, fromSlow, deviation, dipLimit);
        if (fromSlow > slack || !surge.isIdle(state))
          surgePeak = surge.take(frame, p, state, model, fromSlow, deviation, surgeLimit);
        idle = dip.isIdle(state) && surge.isIdle(state);
      }

      const most = Amount.mostTaught * deviation;
      const reach = warm ? most : Amount.mostTaughtAtFirst;
      fast += Amount.fastRate * clamp(log - usual - fast, most);
      if (idle || !(dip.isSuspect(state, due) || (fromSlow > Amount.beyondNews && surge.isSuspect(state, due))))
        slow += Amount.slowRate * clamp(fromSlow, most);
      if (!idle && (dip.isFlagged(state) || surge.isFlagged(state))) continue;
      trace[row + Trace.log] = usual + slow + clamp(log - usual - slow, reach);
      trace[row + Trace.deviation] = Math.abs(clamp(fromCentre, reach));
      // The first session's deviation is a guess, and would teach the tails a wrong scale.
      trace[row + Trace.dip] = learned < 2 ? Number.NaN : dipPeak;
      trace[row + Trace.surge] = learned < 2 ? Number.NaN : surgePeak;
    }
    state[State.fast] = fast;
    state[State.slow] = slow;
    frame.tallyLogs(histogramOf(index), tallied);
  }

  learn(training: TrainingWindow, checkState: CheckState): void {
    const { next, from, to } = training;
    const { model, memory, trace } = checkState;
    const { means, deviations } = this;
    blankFaulty(trace, Trace.width, training);
    if (model[1] === 0)
      winsorize(trace, Trace.log, Trace.width, to - from, (median) => [
        median - Amount.mostTaughtAtFirst,
        median + Amount.mostTaughtAtFirst,
      ]);
    const taught = means.learn(memory, training, trace, Trace.log, Trace.width);
    deviations.learn(memory, training, trace, Trace.deviation, Trace.width);
    if (!taught && model[1] === 0) return;
    const anyMean = means.overall(memory);
    const anyDeviation = deviations.overall(memory, 0.6, 0.1);
    for (let slot = 0; slot < this.tuning.slots.count; slot++) {
      model[2 * slot] = means.estimate(memory, next.weekday, slot, anyMean, 0.01);
      const deviation = TO_DEVIATIONS * deviations.estimate(memory, next.weekday, slot, anyDeviation, 5);
      model[2 * slot + 1] = Math.max(Amount.leastDeviation, deviation);
    }
    for (const [i, tail] of this.tails.entries()) tail.learn(checkState, Trace.dip + i, Trace.width, to - from);
  }
}
