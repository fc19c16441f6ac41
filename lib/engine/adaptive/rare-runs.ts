import { MOST_PERIODS } from '../../feed/calendar.js';
import type { Check, CheckState } from '../entity/check.js';
import type { EntityFrame } from '../entity/frame.js';
import type { TrainingWindow } from '../entity/training.js';
import { EntityEpisode } from '../episodes/entity-episode.js';
import { type Symptom, Trait } from '../episodes/episode.js';
import { confirm, Phase, Slot } from '../episodes/machine.js';
import { Run, Suspicion, scatterOf } from '../episodes/thresholds.js';
import { Habit } from './habit.js';
import { isScattered, Mark } from './runs.js';
import { RunLearning } from './thresholds.js';
import type { Tuning } from './tuning.js';

export interface RareKind {
  check: string;
  field: string;
  symptom: Symptom;
  /** Set where no habit can make it right, so that nothing is learned. */
  impossible?: boolean;
  /** Set where sound data has spells full of it, so that only an unbroken run is a fault. */
  onlyRuns?: boolean;
  /** Numbers of its own, at the start of the check's state and of its model. */
  sizes?: { state?: number; model?: number; memory?: number };
  /** Writes a `Mark` for each of the frame's periods. */
  mark(frame: EntityFrame, checkState: CheckState, marks: Uint8Array): void;
  /** Writes what the episode has observed and expected. */
  observe?(frame: EntityFrame, period: number, checkState: CheckState): void;
  learn?(training: TrainingWindow, checkState: CheckState): void;
  detail: string;
}

/** The session's periods with the symptom, those that were seen, and its longest run. A kind's own trace follows. */
export enum RareTrace {
  affected,
  seen,
  longest,
  size,
}

/**
 * A symptom that is no glitch in one record, such as a round number, and a fault when it keeps coming. It learns how
 * often the entity shows it and for how long, and no time of day.
 */
export class RareRunCheck implements Check {
  readonly id: string;
  readonly sizes;
  readonly fieldName: string;
  readonly needsNoWarmUp = true;
  readonly episode: EntityEpisode;
  private readonly marks = new Uint8Array(MOST_PERIODS);
  private readonly habit: Habit;
  /** Where the state has the run's length, the accepted share and the suspect's length, and the model its fading counts. */
  private readonly lengthAt: number;
  private readonly countsAt: number;

  constructor(
    private readonly tuning: Tuning,
    private readonly kind: RareKind,
  ) {
    const { check, field, symptom, sizes: { state = 0, model = 0, memory = 0 } = {} } = kind;
    this.id = `rare:${check}:${field}`;
    this.fieldName = field;
    this.lengthAt = state;
    this.countsAt = model;
    this.habit = new Habit(model + 2);
    this.sizes = { state: state + 3, model: model + 2 + Habit.SIZE, memory, trace: 1 };
    this.episode = new EntityEpisode({
      field,
      check,
      symptom,
      hasLasted: ({ state }) => state[this.lengthAt + 2] >= Math.max(2, Suspicion.lasted * tuning.gravePeriods),
      canBeRight: ({ episode }) => !kind.impossible && (episode[Slot.traits] & Trait.intermittent) !== 0,
      accept: (_, { state, episode }) => {
        state[this.lengthAt + 1] = episode[Slot.affected] / (episode[Slot.affected] + episode[Slot.pauses]);
        return undefined;
      },
    });
  }

  scan(frame: EntityFrame, checkState: CheckState): void {
    const { state, episode, model, trace } = checkState;
    const { marks, lengthAt } = this;
    const { from, to } = frame;
    if (from === 0) state[lengthAt + 1] *= this.tuning.retention;
    this.kind.mark(frame, checkState, marks);
    const evidence = this.evidenceOf(checkState);
    const mostTaught = Math.max(RunLearning.mostTaught, Run.habitFactor * this.habit.of(model));
    let length = state[lengthAt];
    const before = length;
    let open = episode[Slot.phase] !== Phase.healthy;
    let affected = 0;
    let seen = 0;
    let longest = 0;
    for (let p = from; p < to; p++) {
      const mark = marks[p];
      if (mark === Mark.no) {
        seen++;
        length = 0;
        if (!open) continue;
        this.episode.improve(frame, p, checkState, Suspicion.decay);
        open = episode[Slot.phase] !== Phase.healthy;
      } else if (mark === Mark.yes) {
        // A run counts in the session in which it began, and in any other only if it fills that.
        if (++length > longest && length <= p - from + 1) longest = length;
        if (length <= mostTaught) {
          affected++;
          seen++;
        }
        if (evidence === 0) continue;
        this.worsen(frame, p, checkState, evidence, length);
        open = true;
      } else if (mark === Mark.weak) length = 0;
    }
    state[lengthAt] = length;
    trace[RareTrace.affected] = affected;
    trace[RareTrace.seen] = seen;
    trace[RareTrace.longest] = seen === affected && length > before ? length : longest;
  }

  learn(training: TrainingWindow, checkState: CheckState): void {
    const { model, trace } = checkState;
    const { countsAt: at, tuning } = this;
    if (!training.isWhole) return;
    this.kind.learn?.(training, checkState);
    if (trace[RareTrace.seen] + trace[RareTrace.longest] === 0) return;
    model[at] = model[at] * tuning.retention + trace[RareTrace.affected];
    model[at + 1] = model[at + 1] * tuning.retention + trace[RareTrace.seen];
    this.habit.learn(model, trace[RareTrace.longest], trace[RareTrace.seen]);
  }

  /** Decades for each period with the symptom. */
  private evidenceOf({ state, model, learned }: CheckState): number {
    if (this.kind.impossible) return Suspicion.mostPerPeriod;
    if (learned < this.tuning.warmUp) return 0;
    const chance = Math.max((model[this.countsAt] + 0.5) / (model[this.countsAt + 1] + 1), state[this.lengthAt + 1]);
    return chance > Run.commonChance ? 0 : Math.min(Suspicion.mostPerPeriod, -Math.log10(chance));
  }

  private worsen(frame: EntityFrame, p: number, checkState: CheckState, evidence: number, length: number): void {
    const { kind, tuning } = this;
    const habit = kind.impossible ? 0 : this.habit.of(checkState.model);
    // Within a run as long as the entity's usual ones, only the start is news.
    const ofRun = length > 1 && length <= habit ? evidence / 4 : evidence;
    const episode = this.episode.worsen(
      frame,
      p,
      checkState,
      ofRun,
      kind.onlyRuns ? 0 : scatterOf(10 ** -evidence, length),
    );
    checkState.state[this.lengthAt + 2] = length;
    if (length === 1) episode[Slot.runSince] = frame.session.starts[p];
    const lasted = frame.session.starts[p + 1] - episode[Slot.runSince] >= tuning.gravePeriods * tuning.feed.period;
    const isLong = lasted && length > Run.habitFactor * habit && length * evidence >= this.enough;
    if (isLong) episode[Slot.traits] &= ~Trait.intermittent;
    if (episode[Slot.phase] !== Phase.suspect) return;
    kind.observe?.(frame, p, checkState);
    if (!isLong && !isScattered(episode, tuning.gravePeriods)) return;
    confirm(episode, isLong);
    const { check, field, detail } = kind;
    if (!frame.claimed[p * frame.width + tuning.feed.field(field).index])
      frame.flag(p, { type: 3, check, field, score: tuning.flagScore + Run.margin, observed: length, detail });
  }

  /** A feed of few records cannot wait for as much evidence as one of many. */
  private get enough(): number {
    return Math.min(Run.rareEvidence, 2 * this.tuning.gravePeriods);
  }
}
