import { MOST_PERIODS } from '../../feed/calendar.js';
import { isWithin } from '../../feed/distance.js';
import type { Check, CheckState } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import type { TrainingWindow } from '../entity/training.js';
import { EntityEpisode } from '../episodes/entity-episode.js';
import { type Symptom, Trait } from '../episodes/episode.js';
import { affectedShare, confirm, isScattered, Phase, Slot } from '../episodes/machine.js';
import { Recovery, Run, Suspicion, scatterOf } from '../episodes/thresholds.js';
import { Habit } from './habit.js';
import { Mark } from './runs.js';
import { RunLearning } from './thresholds.js';
import type { Tuning } from './tuning.js';

export interface RareKind {
  check: string;
  field: string;
  symptom: Symptom;
  detail: string;
  /** Set where no habit can make it right, so that nothing is learned. */
  impossible?: boolean;
  /** Set where a change of the field's scale brings it about. */
  goesByScale?: boolean;
  /** The chance that sound data has it, however seldom it has been seen. */
  leastChance?: number;
  /** How many times over each period of the open episode has had it. */
  degree?(episode: Float64Array): number;
  /** Set where sound data has spells full of it, so that only an unbroken run is a fault. */
  onlyRuns?: boolean;
  /** The fewest periods with it that make a fault, where it shows in only some. It then takes longer to recover. */
  fewest?: number;
  /** Set where the field's steps are this fault's, and no shifts of its level. */
  explainsSteps?: boolean;
  /** Numbers of its own, after those of `RareState`, `RareModel` and `RareTrace`. */
  sizes?: { state?: number; model?: number; memory?: number };
  /** Writes a `Mark` for each of the frame's periods. */
  mark(frame: EntityFrame, checkState: CheckState, marks: Uint8Array): void;
  /** Writes what the episode has observed and expected. */
  observe?(frame: EntityFrame, period: number, checkState: CheckState): void;
  learn?(training: TrainingWindow, checkState: CheckState): void;
}

export enum RareState {
  /** Of the present run, and of the run as it stood when the episode last showed. */
  length,
  shownLength,
  /** The share of periods that has been accepted as this entity's way. */
  acceptedShare,
  /** The start of the present run. */
  since,
  size,
}

/** Fading counts of periods, and then the `Habit`. */
export enum RareModel {
  affected,
  seen,
  habit,
  size = 5,
}

/** What a session teaches. */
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
  private readonly habit = new Habit(RareModel.habit);
  private readonly cell: number;

  constructor(
    private readonly tuning: Tuning,
    private readonly kind: RareKind,
  ) {
    const { check, field, symptom, sizes: { state = 0, model = 0, memory = 0 } = {} } = kind;
    this.id = `rare:${check}:${field}`;
    this.fieldName = field;
    this.cell = field ? tuning.feed.field(field).index : 0;
    this.sizes = { state: RareState.size + state, model: RareModel.size + model, memory, trace: 1 };
    const lasted = Math.max(2, Suspicion.lasted * tuning.gravePeriods);
    this.episode = new EntityEpisode({
      field,
      check,
      symptom,
      goesByScale: kind.goesByScale,
      hasLasted: ({ state }) => state[RareState.shownLength] >= lasted,
      canBeRight: ({ episode }) => !kind.impossible && (episode[Slot.traits] & Trait.intermittent) !== 0,
      accept: (_, { state, episode }) => {
        state[RareState.acceptedShare] = affectedShare(episode);
        return undefined;
      },
    });
  }

  scan(frame: EntityFrame, checkState: CheckState): void {
    const { state, episode, model, trace } = checkState;
    const { marks } = this;
    const { from, to, presence } = frame;
    if (from === 0) state[RareState.acceptedShare] *= this.tuning.retention;
    this.kind.mark(frame, checkState, marks);
    const evidence = this.evidenceOf(checkState);
    const mostTaught = Math.max(RunLearning.mostTaught, Run.habitFactor * this.habit.of(model));
    const least = this.kind.fewest ? Math.max(Recovery.periods, this.tuning.gravePeriods) : Recovery.periods;
    const waits = this.kind.onlyRuns && this.tuning.gravePeriods > 1;
    const { starts } = frame.session;
    let length = state[RareState.length];
    let open = episode[Slot.phase] !== Phase.healthy;
    let affected = 0;
    let clear = 0;
    let longest = 0;
    for (let p = from; p < to; p++) {
      // The valid records among invalid ones are no fair sample, so they make no run.
      const mark = length > 0 && presence[p] === Presence.invalid ? Mark.weak : marks[p];
      if (mark === Mark.no) clear++;
      if ((mark === Mark.no && length === 0 && !open) || mark === Mark.unknown) continue;
      if (mark === Mark.yes) length++;
      else {
        // A run teaches once it has ended, so that it does not become its own excuse.
        affected += Math.min(length, mostTaught);
        longest = Math.max(length, longest);
        length = 0;
      }
      if (length === 1) state[RareState.since] = starts[p];
      // Single periods are common and say nothing, so a run's episode opens with its second.
      if (length === 1 && waits && !open) continue;
      if (mark === Mark.yes && evidence > 0) this.worsen(frame, p, checkState, evidence, length);
      else if (mark === Mark.no && open) this.episode.improve(frame, p, checkState, Suspicion.decay, least);
      const phase = episode[Slot.phase];
      open = phase !== Phase.healthy;
      if (phase > Phase.suspect && this.kind.explainsSteps) this.explainSteps(frame, p);
    }
    state[RareState.length] = length;
    // An entity that has been so from its start is just like that.
    if (clear === 0 && checkState.learned < this.tuning.warmUp) affected += Math.min(length, to - from);
    trace[RareTrace.affected] = affected;
    trace[RareTrace.seen] = affected + clear;
    trace[RareTrace.longest] = longest;
  }

  learn(training: TrainingWindow, checkState: CheckState): void {
    const { model, trace } = checkState;
    if (!training.isWhole) return;
    this.kind.learn?.(training, checkState);
    const seen = trace[RareTrace.seen];
    if (seen === 0) return;
    const kept = Math.max(this.tuning.retention, 1 - seen / RunLearning.leastMemory);
    model[RareModel.affected] = model[RareModel.affected] * kept + trace[RareTrace.affected];
    model[RareModel.seen] = model[RareModel.seen] * kept + seen;
    this.habit.learn(model, trace[RareTrace.longest], seen);
  }

  private explainSteps({ stepsExplained, width }: EntityFrame, p: number): void {
    if (this.kind.field) stepsExplained[p * width + this.cell] = 1;
    else stepsExplained.fill(1, p * width, (p + 1) * width);
  }

  /** Decades for each period with the symptom. */
  private evidenceOf({ state, model, learned }: CheckState): number {
    if (this.kind.impossible) return Suspicion.mostPerPeriod;
    // A weekday's first instance may have been a holiday, with a scale of its own.
    if (learned < this.tuning.warmUp * (this.kind.goesByScale && this.tuning.byWeekday ? 2 : 1)) return 0;
    const chance = Math.max(
      (model[RareModel.affected] + 0.5) / (model[RareModel.seen] + 1),
      state[RareState.acceptedShare],
      this.kind.leastChance ?? 0,
    );
    return chance > Run.commonChance ? 0 : Math.min(Suspicion.mostPerPeriod, -Math.log10(chance));
  }

  private worsen(frame: EntityFrame, p: number, checkState: CheckState, evidence: number, length: number): void {
    const { kind, tuning } = this;
    const { gravePeriods } = tuning;
    const { starts } = frame.session;
    const habit = kind.impossible ? 0 : this.habit.of(checkState.model);
    // Within a run as long as the entity's usual ones, only the start is news.
    const ofRun = length > 1 && length <= habit ? evidence / 4 : evidence;
    const opensLate = length === 2 && kind.onlyRuns && checkState.episode[Slot.phase] === Phase.healthy;
    const episode = this.episode.worsen(
      frame,
      p,
      checkState,
      opensLate ? evidence + ofRun : ofRun,
      kind.onlyRuns ? 0 : scatterOf(10 ** -evidence, length),
    );
    checkState.state[RareState.shownLength] = length;
    if (length === 1 || opensLate) episode[Slot.runSince] = checkState.state[RareState.since];
    const hasLasted =
      length >= gravePeriods || !isWithin(tuning.feed, episode[Slot.runSince], starts[p], gravePeriods - 2);
    if (episode[Slot.phase] === Phase.suspect) kind.observe?.(frame, p, checkState);
    // A feed of few records cannot wait for as much evidence as one of many.
    const weight = Math.max(evidence >= Run.unseenEvidence ? 2 : 1, kind.degree?.(episode) ?? 1);
    const isLong = length * evidence * weight >= Run.rareEvidence && length > Run.habitFactor * habit && hasLasted;
    if (isLong) episode[Slot.traits] &= ~Trait.intermittent;
    if (episode[Slot.phase] !== Phase.suspect) return;
    if ((!isLong && !isScattered(episode, gravePeriods)) || episode[Slot.affected] < (kind.fewest ?? 0)) return;
    confirm(episode, isLong);
    const { check, field, detail } = kind;
    if (frame.claimed[p * frame.width + this.cell]) return;
    frame.flag(p, { type: 3, check, field, score: tuning.flagScore + Run.margin, observed: length, detail });
  }
}
