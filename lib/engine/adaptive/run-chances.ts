import type { Lesson, Own } from '../entity/check.js';
import { Seasonal } from './seasonal.js';
import type { Tuning } from './tuning.js';

/** What a period was to a run, as `scan` traces it. */
export const Step = {
  unseen: 0,
  clear: 1,
  started: 2,
  continued: 3,
  ended: 4,
  /** The period at which the run was flagged. */
  flagged: 5,
  /** A later period of a flagged or accepted run. */
  held: 6,
} as const;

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
  /** Where the model counts the whole sessions that the current run has lasted. */
  readonly sessionsAt: number;

  constructor(private readonly tuning: Tuning) {
    this.starts = new Seasonal(tuning, 0);
    this.continues = new Seasonal(tuning, this.starts.end);
    this.sessionsAt = 2 * tuning.slots.count;
    this.sizes = { model: this.sessionsAt + 1, memory: this.continues.end };
  }

  learn(lesson: Lesson, { model, memory, trace }: Own): void {
    const steps = trace.subarray(0, lesson.to - lesson.from);
    let [inRun, outside, flagged] = [0, 0, 0];
    for (let i = 0; i < steps.length; i++) {
      const step = steps[i];
      if (step === Step.clear || step === Step.ended) outside++;
      else if (step !== Step.unseen) inRun++;
      if (step === Step.flagged) flagged++;
    }
    if (outside > 0) model[this.sessionsAt] = 0;
    else if (inRun > 0 && lesson.feedAlive) model[this.sessionsAt]++;
    // A session spent in one run says nothing of how runs start and end, unless sessions are a single period.
    if (outside > 0 || (lesson.session.due === 1 && inRun > 0)) {
      this.count(lesson, memory, steps, flagged >= HABIT ? 1 : FLAGGED_WEIGHT);
    }
    this.estimate(lesson.next.weekday, model, memory);
  }

  private count({ session, from, faulty }: Lesson, memory: Float32Array, steps: Float32Array, flaggedWeight: number) {
    const { starts, continues } = this;
    const slots = this.tuning.slots.of(session);
    const [startsAt, continuesAt] = [starts.dayAt(session.weekday), continues.dayAt(session.weekday)];
    starts.fade(memory);
    continues.fade(memory);
    // Backwards, so that a run's fate is known before its start.
    for (let i = steps.length - 1, weight = 1; i >= 0; i--) {
      let step = steps[i];
      if (step === Step.clear || step === Step.ended) weight = 1;
      if (step === Step.flagged) {
        weight = flaggedWeight;
        step =
          i > 0 && (steps[i - 1] === Step.started || steps[i - 1] === Step.continued) ? Step.continued : Step.started;
      }
      if (faulty[from + i]) continue;
      const slot = slots[from + i];
      if (step === Step.clear) starts.add(memory, startsAt, slot, 0);
      else if (step === Step.started) starts.add(memory, startsAt, slot, 1, weight);
      else if (step === Step.continued) continues.add(memory, continuesAt, slot, 1, weight);
      else if (step === Step.ended) continues.add(memory, continuesAt, slot, 0);
    }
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
