import type { CheckState } from '../entity/check.js';
import type { TrainingWindow } from '../entity/training.js';
import { Run } from '../episodes/thresholds.js';
import { Habit } from './habit.js';
import { Seasonal } from './seasonal.js';
import { RunLearning } from './thresholds.js';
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
  /** The period after such a run. */
  closed,
}

/** A run's trace lists its steps: first how many there are, and then these for each. */
enum Entry {
  period = 1,
  step,
  /** The run's length so far. */
  length,
  width = length,
}
export const TRACE_WIDTH = Entry.width + 1;

export function traceStep(trace: Float32Array, period: number, step: RunStep, length = 0): void {
  const at = Entry.width * trace[0]++;
  trace[at + Entry.period] = period;
  trace[at + Entry.step] = step;
  trace[at + Entry.length] = length;
}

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
  readonly habit: Habit;

  constructor(private readonly tuning: Tuning) {
    this.starts = new Seasonal(tuning, 0);
    this.continues = new Seasonal(tuning, this.starts.end);
    this.clear = new Int32Array(tuning.slots.count);
    this.teaching = new Int32Array(tuning.slots.count);
    this.sessionsAt = 2 * tuning.slots.count;
    this.habit = new Habit(this.sessionsAt + 1);
    this.sizes = { model: this.sessionsAt + 1 + Habit.SIZE, memory: this.continues.end };
  }

  learn(training: TrainingWindow, { model, memory, trace }: CheckState): void {
    let [inRun, outside, flagged, longest] = [0, training.to - training.from, 0, 0];
    for (let at = 0; at < Entry.width * trace[0]; at += Entry.width) {
      const step: RunStep = trace[at + Entry.step];
      const ends = step === RunStep.ended || step === RunStep.closed;
      if (!ends) outside--;
      if (!ends && step !== RunStep.unseen) inRun++;
      if (step === RunStep.flagged) flagged++;
      if (ends && !training.faulty[trace[at + Entry.period]]) longest = Math.max(longest, trace[at + Entry.length]);
    }
    if (outside > 0) model[this.sessionsAt] = 0;
    else if (inRun > 0 && training.feedAlive) model[this.sessionsAt]++;
    // A session spent in one run says nothing of how runs start and end, unless sessions are a single period.
    if (training.sound > 0 && (outside > 0 || (training.session.due === 1 && inRun > 0))) {
      const mostTaught = Math.max(RunLearning.mostTaught, Run.habitFactor * this.habit.of(model));
      const weight = flagged >= RunLearning.habitualRuns ? 1 : RunLearning.flaggedWeight;
      this.count(training, memory, trace, weight, mostTaught);
      this.habit.learn(model, longest, training.sound);
    }
    this.estimate(training.next.weekday, model, memory);
  }

  private count(
    training: TrainingWindow,
    memory: Float32Array,
    trace: Float32Array,
    flaggedWeight: number,
    mostTaught: number,
  ): void {
    const { starts, continues, clear } = this;
    const { session, faulty } = training;
    const slots = this.tuning.slots.of(session);
    const startsAt = starts.dayAt(session.weekday);
    const continuesAt = continues.dayAt(session.weekday);
    starts.fade(memory);
    continues.fade(memory);
    clear.set(this.teachingPeriods(training));
    // Backwards, so that a run's fate is known before its start.
    for (let at = Entry.width * (trace[0] - 1), weight = 1; at >= 0; at -= Entry.width) {
      const period = trace[at + Entry.period];
      const length = trace[at + Entry.length];
      let step: RunStep = trace[at + Entry.step];
      if (step === RunStep.ended) weight = 1;
      if (step === RunStep.flagged) {
        weight = flaggedWeight;
        step = length > 1 ? RunStep.continued : RunStep.started;
      }
      if (faulty[period] || step === RunStep.closed) continue;
      const slot = slots[period];
      clear[slot]--;
      if (length > mostTaught) continue;
      if (step === RunStep.started) starts.add(memory, startsAt, slot, 1, weight);
      else if (step === RunStep.continued) continues.add(memory, continuesAt, slot, 1, weight);
      else if (step === RunStep.ended) continues.add(memory, continuesAt, slot, 0);
    }
    for (let slot = 0; slot < clear.length; slot++) starts.add(memory, startsAt, slot, 0, clear[slot]);
  }

  /** By slot, how many of a session's periods may be learned from. It is the same for most entities. */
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
