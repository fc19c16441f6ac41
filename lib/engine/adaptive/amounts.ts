import type { Field } from '../../feed/feed.js';
import { MINUTE } from '../../feed/time.js';
import type { Check, Lesson, Own } from '../entity/check.js';
import { Presence, type Span } from '../entity/span.js';
import { binOf, Column } from '../tally.js';
import { DRIFT_STATE_SIZE, Drift } from './drift.js';
import { Seasonal } from './seasonal.js';
import { blankFaulty, Tail, tailsFrom } from './tail.js';
import { SHARES, type Tuning } from './tuning.js';

/** Today's pace, as the log of recent amounts over usual ones, at two speeds. */
const [FAST, SLOW, DRIFTS] = [0, 1, 2];
const [LOG, DEVIATION, DIP, SURGE, TRACE_WIDTH] = [0, 1, 2, 3, 4];

const FAST_RATE = 0.2;
const SLOW_RATE = 0.025;
/** One record moves the pace and the baseline by no more than this many deviations. */
const MOST_TAUGHT = 3;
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
    this.dip = new Drift(tuning, field.name, 'low', DRIFTS, this.tails[0]);
    this.surge = new Drift(tuning, field.name, 'high', DRIFTS + DRIFT_STATE_SIZE, this.tails[1]);
    const sizes = { model: tailsAt + 2 * Tail.MODEL_SIZE, memory: this.deviations.end + 2 * Tail.MEMORY_SIZE };
    this.sizes = { ...sizes, state: DRIFTS + 2 * DRIFT_STATE_SIZE, trace: TRACE_WIDTH };
  }

  scan(span: Span, { state, model, trace, learned }: Own): void {
    const { from, to, values, width, presence, claimed, excess, session } = span;
    const { dip, surge } = this;
    const { index } = this.field;
    const slots = this.tuning.slots.of(session);
    const warm = learned >= this.tuning.warmUp;
    const [dipLimit, surgeLimit] = this.tails.map((tail) => (warm ? tail.limit(model) : Infinity));
    trace.fill(Number.NaN, 0, (to - from) * TRACE_WIDTH);
    const opens = !this.tuning.feed.calendar.neverCloses && session.due > 1;
    const settlesAt = session.starts[0] + (opens ? OPENING : 0);
    if (from === 0 && opens) {
      state[SLOW] /= 2;
      state[FAST] = state[SLOW];
    }

    for (let p = from; p < to; p++) {
      const observed = values[p * width + index];
      excess[p * width + index] = Number.NaN;
      if (this.main) span.pace[p] = state[FAST];
      // The record stamped at the close may hold an auction or a single trade, so no amount is wrong for it.
      if (presence[p] !== Presence.valid || !(observed > 0) || p >= session.due) continue;
      const log = Math.log(observed);
      const row = (p - from) * TRACE_WIDTH;
      const usual = model[2 * slots[p]];
      const deviation = model[2 * slots[p] + 1];
      if (deviation === 0) {
        trace[row + LOG] = log;
        continue;
      }
      const centre = usual + (state[FAST] + state[SLOW]) / 2;
      const fromCentre = log - centre;
      const fromSlow = log - usual - state[SLOW];
      if (this.main) {
        span.activity[p] = fromCentre;
        span.tally[span.tallyAt(p) + Column.amounts + binOf(fromSlow)]++;
      }
      // A stale record's amount is that fault's, and no second one.
      if (claimed[p]) continue;
      if (!surge.isFlagged(state)) excess[p * width + index] = dip.isFlagged(state) ? Number.NaN : fromCentre;
      const settled = session.starts[p] >= settlesAt;
      const dipPeak = settled ? dip.take(span, p, state, model, fromSlow, deviation, dipLimit) : 0;
      const surgePeak = settled ? surge.take(span, p, state, model, fromSlow, deviation, surgeLimit) : 0;

      const most = MOST_TAUGHT * deviation;
      state[FAST] += FAST_RATE * clamp(log - usual - state[FAST], most);
      const inflated = fromSlow > BEYOND_NEWS && surge.isSuspect(state, session.due);
      if (!inflated && !dip.isSuspect(state, session.due)) state[SLOW] += SLOW_RATE * clamp(fromSlow, most);
      if (dip.isFlagged(state) || surge.isFlagged(state)) continue;
      trace[row + LOG] = warm ? usual + state[SLOW] + clamp(fromSlow, most) : log;
      trace[row + DEVIATION] = Math.min(Math.abs(fromCentre), warm ? most : Infinity);
      // The first session's deviation is a guess, and would teach the tails a wrong scale.
      if (learned < 2) continue;
      trace[row + DIP] = dipPeak;
      trace[row + SURGE] = surgePeak;
    }
  }

  learn({ session, next, from, to, faulty }: Lesson, own: Own): void {
    const { model, memory, trace } = own;
    const { means, deviations } = this;
    const slots = this.tuning.slots.of(session);
    const [meansAt, deviationsAt] = [means.dayAt(session.weekday), deviations.dayAt(session.weekday)];
    blankFaulty(trace, TRACE_WIDTH, faulty, from, to);
    means.fade(memory);
    deviations.fade(memory);
    let taught = false;
    for (let p = from; p < to; p++) {
      const log = trace[(p - from) * TRACE_WIDTH + LOG];
      const deviation = trace[(p - from) * TRACE_WIDTH + DEVIATION];
      if (Number.isNaN(log)) continue;
      taught = true;
      means.add(memory, meansAt, slots[p], log);
      if (!Number.isNaN(deviation)) deviations.add(memory, deviationsAt, slots[p], deviation);
    }
    if (!taught && model[1] === 0) return;
    const anyMean = means.overall(memory);
    const anyDeviation = deviations.overall(memory, 0.6, 0.1);
    for (let slot = 0; slot < this.tuning.slots.count; slot++) {
      model[2 * slot] = means.estimate(memory, next.weekday, slot, anyMean, 0.01);
      const deviation = TO_DEVIATIONS * deviations.estimate(memory, next.weekday, slot, anyDeviation, 5);
      model[2 * slot + 1] = Math.max(LEAST_DEVIATION, deviation);
    }
    for (const [i, tail] of this.tails.entries()) tail.learn(own, DIP + i, TRACE_WIDTH, to - from);
  }
}

const clamp = (value: number, most: number): number => Math.max(-most, Math.min(most, value));
