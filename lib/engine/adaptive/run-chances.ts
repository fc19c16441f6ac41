import type { CheckState, TrainingWindow } from '../entity/check.js';
import { Seasonal } from './seasonal.js';
import type { Tuning } from './tuning.js';

/** What a period was to a run. A period that is none of these was clear. */
export enum RunStep {
  unseen,
  started,
  continued,
  ended,
  /** The period at which the run was flagged. */
  flagged,
  /** A later period of a flagged or accepted run. */
  held,
}

/** A run's trace lists its steps: first how many there are, and then each one's period and kind. */
export const TRACE_WIDTH = 3;

export function traceStep(trace: Float32Array, period: number, step: RunStep): void {
  const at = 2 * trace[0]++;
  trace[at + 1] = period;
  trace[at + 2] = step;
}

/** A flagged run teaches with this weight, and only as far as the flag: one fault moves little, a habit is learned. */
const FLAGGED_WEIGHT = 0.3;
/** This many flagged runs in one session are a habit. */
const HABIT = 3;

const START_PRIOR = { chance: 0.5, weight: 0.5, pull: 150 };
const CONTINUE_PRIOR = { chance: 0.25, weight: 4, pull: 8 };
/** The first period is seen once a day, and an opening auction can run late, so little is presumed of it. */
const OPENING_PRIOR = { chance: 0.2, pull: 2 };
/** A slot that has seen several runs start speaks for itself. */
const OWN_EVIDENCE = { runs: 1.5, pull: 2 };

/** For each slot, the learned chance that a run starts and the chance that it goes on. */
export class RunChances {
  readonly sizes: { model: number; memory: number };
  private readonly starts: Seasonal;
  private readonly continues: Seasonal;
  private readonly clear: Int32Array;
  private readonly teaching: Int32Array;
  private counted: TrainingWindow | undefined = undefined;
  /** Where the model counts the whole sessions that the current run has lasted. */
  readonly sessionsAt: number;

  constructor(private readonly tuning: Tuning) {
    this.starts = new Seasonal(tuning, 0);
    this.continues = new Seasonal(tuning, this.starts.end);
    this.clear = new Int32Array(tuning.slots.count);
    this.teaching = new Int32Array(tuning.slots.count);
    this.sessionsAt = 2 * tuning.slots.count;
    this.sizes = { model: this.sessionsAt + 1, memory: this.continues.end };
  }

  learn(training: TrainingWindow, { model, memory, trace }: CheckState): void {
    let [inRun, outside, flagged] = [0, training.to - training.from, 0];
    for (let at = 2; at <= 2 * trace[0]; at += 2) {
      if (trace[at] !== RunStep.ended) outside--;
      if (trace[at] !== RunStep.ended && trace[at] !== RunStep.unseen) inRun++;
      if (trace[at] === RunStep.flagged) flagged++;
    }
    if (outside > 0) model[this.sessionsAt] = 0;
    else if (inRun > 0 && training.feedAlive) model[this.sessionsAt]++;
    // A session spent in one run says nothing of how runs start and end, unless sessions are a single period.
    if (outside > 0 || (training.session.due === 1 && inRun > 0)) {
      this.count(training, memory, trace, flagged >= HABIT ? 1 : FLAGGED_WEIGHT);
    }
    this.estimate(training.next.weekday, model, memory);
  }

  private count(training: TrainingWindow, memory: Float32Array, trace: Float32Array, flaggedWeight: number): void {
    const { starts, continues, clear } = this;
    const { session, faulty } = training;
    const slots = this.tuning.slots.of(session);
    const startsAt = starts.dayAt(session.weekday);
    const continuesAt = continues.dayAt(session.weekday);
    starts.fade(memory);
    continues.fade(memory);
    clear.set(this.teachingPeriods(training));
    // Backwards, so that a run's fate is known before its start.
    for (let at = 2 * trace[0], weight = 1; at > 0; at -= 2) {
      const period = trace[at - 1];
      let step: RunStep = trace[at];
      if (step === RunStep.ended) weight = 1;
      if (step === RunStep.flagged) {
        weight = flaggedWeight;
        const follows = at > 2 && (trace[at - 2] === RunStep.started || trace[at - 2] === RunStep.continued);
        step = follows ? RunStep.continued : RunStep.started;
      }
      if (faulty[period]) continue;
      const slot = slots[period];
      clear[slot]--;
      if (step === RunStep.started) starts.add(memory, startsAt, slot, 1, weight);
      else if (step === RunStep.continued) continues.add(memory, continuesAt, slot, 1, weight);
      else if (step === RunStep.ended) continues.add(memory, continuesAt, slot, 0);
    }
    for (let slot = 0; slot < clear.length; slot++) starts.add(memory, startsAt, slot, 0, clear[slot]);
  }

  /** By slot, how many of a session's periods may be learned from. It is the same for every entity. */
  private teachingPeriods(training: TrainingWindow): Int32Array {
    if (this.counted !== training) {
      const slots = this.tuning.slots.of(training.session);
      this.teaching.fill(0);
      for (let p = training.from; p < training.to; p++) if (!training.faulty[p]) this.teaching[slots[p]]++;
      this.counted = training;
    }
    return this.teaching;
  }

  private estimate(weekday: number, model: Float32Array, memory: Float32Array): void {
    const { starts, continues } = this;
    const anyStart = starts.overall(memory, START_PRIOR.chance, START_PRIOR.weight);
    const anyContinue = continues.overall(memory, CONTINUE_PRIOR.chance, CONTINUE_PRIOR.weight);
    for (let slot = 0; slot < this.tuning.slots.count; slot++) {
      const habitual = memory[starts.dayAt(weekday) + 2 * slot] >= OWN_EVIDENCE.runs;
      const pull = habitual ? OWN_EVIDENCE.pull : Math.min(START_PRIOR.pull * 10, 1 / anyStart);
      const start =
        slot === this.tuning.slots.opening
          ? starts.estimate(memory, weekday, slot, Math.max(anyStart, OPENING_PRIOR.chance), OPENING_PRIOR.pull)
          : starts.estimate(memory, weekday, slot, anyStart, pull);
      model[2 * slot] = start;
      model[2 * slot + 1] = Math.max(
        start,
        continues.estimate(memory, weekday, slot, anyContinue, CONTINUE_PRIOR.pull),
      );
    }
  }
}
