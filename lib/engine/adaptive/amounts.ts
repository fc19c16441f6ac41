import { MOST_PERIODS } from '../../feed/calendar.js';
import type { Field } from '../../feed/feed.js';
import { MINUTE } from '../../feed/time.js';
import type { Check, CheckState, TrainingWindow } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import { Column } from '../tally.js';
import { DRIFT_STATE_SIZE, Drift, slackOf } from './drift.js';
import { clamp, quickLog } from './quick-math.js';
import { Seasonal } from './seasonal.js';
import { Tail, tailsFrom } from './tail.js';
import { blankFaulty, winsorize } from './traces.js';
import { SHARES, type Tuning } from './tuning.js';

/** Today's pace, as the log of recent amounts over usual ones, at two speeds. */
enum State {
  fast,
  slow,
  drifts,
}
enum Trace {
  log,
  deviation,
  dip,
  surge,
  width,
}

enum Rate {
  fast = 0.2,
  slow = 0.025,
}
/** How far one record moves the pace and the baseline. */
export enum MostTaught {
  deviations = 3,
  /** While the deviation is not yet known. */
  logRatio = 5,
}
/** The mean absolute deviation of a normal distribution is 0.8 of its standard deviation. */
const TO_DEVIATIONS = 1.25;
/** Today's pace follows a busy day, but not a surge of this log ratio. */
const BEYOND_NEWS = Math.log(12);
/** An opening auction can come minutes late, so no drift is looked for until then. */
const OPENING = 3 * MINUTE;
const LEAST_DEVIATION = 0.02;

/** Watches an amount, such as a volume, on a log scale, for dips and surges that last. */
export class AmountCheck implements Check {
  readonly id: string;
  readonly sizes;
  private readonly means: Seasonal;
  private readonly deviations: Seasonal;
  private readonly tails: Tail[];
  private readonly dip: Drift;
  private readonly surge: Drift;
  /** By period, or NaN: the amount's log, and the log ratio that the feed layer counts. */
  private readonly logs = new Float64Array(MOST_PERIODS);
  private readonly tallied = new Float64Array(MOST_PERIODS);

  constructor(
    private readonly tuning: Tuning,
    private readonly field: Field,
    /** The main amount is the one that other checks and the feed layer go by. */
    private readonly main: boolean,
  ) {
    const tailsAt = 2 * tuning.slots.count;
    this.id = `amounts:${field.name}:${tuning.shape}`;
    this.means = new Seasonal(tuning, 0);
    this.deviations = new Seasonal(tuning, this.means.end);
    this.tails = tailsFrom(tuning, tailsAt, this.deviations.end, [
      [SHARES.dip, 0.35],
      [SHARES.surge, 0.5],
    ]);
    this.dip = new Drift(tuning, field.name, 'low', State.drifts, this.tails[0]);
    this.surge = new Drift(tuning, field.name, 'high', State.drifts + DRIFT_STATE_SIZE, this.tails[1]);
    const sizes = { model: tailsAt + 2 * Tail.MODEL_SIZE, memory: this.deviations.end + 2 * Tail.MEMORY_SIZE };
    this.sizes = { ...sizes, state: State.drifts + 2 * DRIFT_STATE_SIZE, trace: Trace.width };
  }

  scan(frame: EntityFrame, checkState: CheckState): void {
    const { from, to, session } = frame;
    const { state, model, trace } = checkState;
    const opens = !this.tuning.feed.calendar.neverCloses && session.due > 1;
    trace.fill(Number.NaN, 0, (to - from) * Trace.width);
    if (from === 0 && opens) state[State.fast] = state[State.slow] /= 2;
    this.takeLogs(frame);
    if (model[1] > 0) this.judge(frame, checkState, session.starts[0] + (opens ? OPENING : 0));
    else {
      // With no baseline yet, there is only the log to note.
      if (this.main) frame.pace.fill(state[State.fast], from, to);
      for (let p = from; p < to; p++) trace[(p - from) * Trace.width + Trace.log] = this.logs[p];
    }
  }

  private takeLogs({ from, to, values, width, presence, excess, session: { due } }: EntityFrame): void {
    const { logs } = this;
    const { index } = this.field;
    for (let p = from; p < to; p++) {
      const observed = values[p * width + index];
      // The record stamped at the close may hold an auction or a single trade, so no amount is wrong for it.
      logs[p] = presence[p] === Presence.valid && observed > 0 && p < due ? quickLog(observed) : Number.NaN;
      excess[p * width + index] = Number.NaN;
    }
  }

  private judge(frame: EntityFrame, checkState: CheckState, settlesAt: number): void {
    const { from, to, width, claimed, excess, activity, pace, session } = frame;
    const { state, model, trace, learned } = checkState;
    const { dip, surge, main, logs, tallied } = this;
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
      if (main) pace[p] = fast;
      if (Number.isNaN(log)) continue;
      if (slots[p] !== slot) {
        slot = slots[p];
        usual = model[2 * slot];
        deviation = model[2 * slot + 1];
        slack = slackOf(deviation);
      }
      const row = (p - from) * Trace.width;
      const fromCentre = log - usual - (fast + slow) / 2;
      const fromSlow = log - usual - slow;
      if (main) activity[p] = fromCentre;
      tallied[p] = fromSlow;
      // A stale record's amount is that fault's, and no second one.
      if (claimed[p]) continue;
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

      const most = MostTaught.deviations * deviation;
      const reach = warm ? most : MostTaught.logRatio;
      fast += Rate.fast * clamp(log - usual - fast, most);
      if (idle || !(dip.isSuspect(state, due) || (fromSlow > BEYOND_NEWS && surge.isSuspect(state, due))))
        slow += Rate.slow * clamp(fromSlow, most);
      if (!idle && (dip.isFlagged(state) || surge.isFlagged(state))) continue;
      trace[row + Trace.log] = usual + slow + clamp(log - usual - slow, reach);
      trace[row + Trace.deviation] = Math.abs(clamp(fromCentre, reach));
      // The first session's deviation is a guess, and would teach the tails a wrong scale.
      trace[row + Trace.dip] = learned < 2 ? Number.NaN : dipPeak;
      trace[row + Trace.surge] = learned < 2 ? Number.NaN : surgePeak;
    }
    state[State.fast] = fast;
    state[State.slow] = slow;
    if (main) frame.tallyLogs(Column.amounts, tallied);
  }

  learn(training: TrainingWindow, checkState: CheckState): void {
    const { next, from, to } = training;
    const { model, memory, trace } = checkState;
    const { means, deviations } = this;
    blankFaulty(trace, Trace.width, training);
    if (model[1] === 0)
      winsorize(trace, Trace.log, Trace.width, to - from, (median) => [
        median - MostTaught.logRatio,
        median + MostTaught.logRatio,
      ]);
    const taught = means.learn(memory, training, trace, Trace.log, Trace.width);
    deviations.learn(memory, training, trace, Trace.deviation, Trace.width);
    if (!taught && model[1] === 0) return;
    const anyMean = means.overall(memory);
    const anyDeviation = deviations.overall(memory, 0.6, 0.1);
    for (let slot = 0; slot < this.tuning.slots.count; slot++) {
      model[2 * slot] = means.estimate(memory, next.weekday, slot, anyMean, 0.01);
      const deviation = TO_DEVIATIONS * deviations.estimate(memory, next.weekday, slot, anyDeviation, 5);
      model[2 * slot + 1] = Math.max(LEAST_DEVIATION, deviation);
    }
    for (const [i, tail] of this.tails.entries()) tail.learn(checkState, Trace.dip + i, Trace.width, to - from);
  }
}
