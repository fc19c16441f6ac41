import { hoursOf, type Session } from '../../feed/calendar.js';
import type { Feed, Field } from '../../feed/feed.js';
import { Seasonal } from '../adaptive/seasonal.js';
import { blankFaulty } from '../adaptive/traces.js';
import { Tuning } from '../adaptive/tuning.js';
import type { Check, CheckState } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import type { TrainingWindow } from '../entity/training.js';
import { REACH, SummaryLayout } from './summary.js';

export const SUMMARY_KEY = 'hour-summary';

export const summarisedFields = (feed: Feed): Field[] => feed.fields.filter(({ type }) => type !== 'category');

const LEAST_DEVIATION = 1e-9;

/**
 * Sums up an entity's hour for the distances, and hands the summary to the monitor when the hour ends.
 * So that entities can be pooled, each value is standardised by the entity's own past at that time of day:
 * a level as its change, an amount as its logarithm, and any other number as it is.
 */
export class Summariser implements Check {
  readonly id: string;
  readonly sizes;
  private readonly tuning: Tuning;
  private readonly fields: Field[];
  private readonly layout: SummaryLayout;
  /** For each field, the seasonal mean of its values and of their distances from it. */
  private readonly moments: [Seasonal, Seasonal][] = [];
  private readonly standardised: Float64Array;
  private hourEnds?: { session: Session; periods: Set<number> };

  constructor(feed: Feed) {
    this.tuning = new Tuning(feed);
    this.fields = summarisedFields(feed);
    this.layout = new SummaryLayout(this.fields.length);
    this.standardised = new Float64Array(this.fields.length);
    let memory = 0;
    for (const _ of this.fields) {
      const means = new Seasonal(this.tuning, memory);
      const deviations = new Seasonal(this.tuning, means.end);
      this.moments.push([means, deviations]);
      memory = deviations.end;
    }
    this.id = `summaries:${this.fields.map(({ name, behaves }) => `${name}=${behaves}`)}:${this.tuning.shape}`;
    const model = 2 * this.fields.length * this.tuning.slots.count;
    this.sizes = { state: this.layout.size, model, memory, trace: this.fields.length };
  }

  resume({ state }: CheckState): void {
    state.fill(0);
  }

  scan(frame: EntityFrame, { state, model, trace, learned }: CheckState): void {
    const { from, to, session } = frame;
    const { fields, standardised } = this;
    const slots = this.tuning.slots.of(session);
    if (this.hourEnds?.session !== session) {
      this.hourEnds = { session, periods: new Set(hoursOf(session).map((hour) => hour.to - 1)) };
    }
    for (let p = from; p < to; p++) {
      const usable = frame.presence[p] === Presence.valid && p < session.due;
      for (let i = 0; i < fields.length; i++) {
        const value = usable ? featureOf(frame, p, fields[i]) : Number.NaN;
        const at = 2 * (slots[p] * fields.length + i);
        trace[(p - from) * fields.length + i] = value;
        // A value that is not there, such as a change at the open, is taken to be the usual one.
        standardised[i] = Math.max(-REACH, Math.min(REACH, (value - model[at]) / model[at + 1])) || 0;
      }
      if (usable && learned >= this.tuning.warmUp) this.layout.add(state, standardised);
      if (state[0] > 0 && (this.hourEnds.periods.has(p) || (frame.final && p === to - 1))) {
        frame.carry(
          p,
          SUMMARY_KEY,
          Array.from(state, (value) => Math.round(value * 1000) / 1000),
        );
        state.fill(0);
      }
    }
  }

  learn(training: TrainingWindow, { model, memory, trace, learned }: CheckState): void {
    const { session, next, from, to } = training;
    const { length } = this.fields;
    const slots = this.tuning.slots.of(session);
    blankFaulty(trace, length, training);
    for (const [i, [means, deviations]] of this.moments.entries()) {
      const update = (
        seasonal: Seasonal,
        offset: number,
        pull: number,
        trainingWindowOf: (value: number, at: number) => number,
      ) => {
        seasonal.fade(memory);
        const dayAt = seasonal.dayAt(session.weekday);
        for (let p = from; p < to; p++) {
          const value = trace[(p - from) * length + i];
          if (!Number.isNaN(value))
            seasonal.add(memory, dayAt, slots[p], trainingWindowOf(value, 2 * (slots[p] * length + i)));
        }
        const overall = seasonal.overall(memory);
        for (let slot = 0; slot < this.tuning.slots.count; slot++) {
          model[2 * (slot * length + i) + offset] = seasonal.estimate(memory, next.weekday, slot, overall, pull);
        }
      };
      const reach = (at: number) => (learned > 1 && model[at + 1] > LEAST_DEVIATION ? REACH * model[at + 1] : Infinity);
      update(means, 0, 1, (value, at) => Math.max(model[at] - reach(at), Math.min(model[at] + reach(at), value)));
      update(deviations, 1, 5, (value, at) =>
        Math.max(LEAST_DEVIATION / 2, 1.25 * Math.min(reach(at), Math.abs(value - model[at]))),
      );
    }
  }
}

function featureOf({ values, width, previous, lag }: EntityFrame, p: number, { index, behaves }: Field): number {
  const value = values[p * width + index];
  if (behaves === 'amount') return Math.asinh(value);
  if (behaves === 'other') return value;
  return previous[p] >= 0 && lag[p] > 0 ? value - values[previous[p] + index] : Number.NaN;
}
