import { MOST_PERIODS } from '../../feed/calendar.js';
import type { Check, CheckState } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import type { TrainingWindow } from '../entity/training.js';
import { EntityEpisode } from '../episodes/entity-episode.js';
import { type Symptom, Trait } from '../episodes/episode.js';
import { affectedShare, confirm, isScattered, Phase, Slot } from '../episodes/machine.js';
import { decayOf, Run, Suspicion, scatterOf } from '../episodes/thresholds.js';
import { decimalsOf } from './decimals.js';
import { greater } from './quick-math.js';
import { RunChances, RunStep, TRACE_WIDTH, traceStep } from './run-chances.js';
import { Amount, RunFlag } from './thresholds.js';
import type { Tuning } from './tuning.js';

/** Whether a period shows a symptom. */
export enum Mark {
  no = 0,
  yes = 1,
  unknown = 2,
  /** It may have another reason: it ends a run, and is no sign of recovery. Only a rare run has these. */
  weak = 3,
}

export interface RunKind {
  /** Tells apart the kinds that share a check's name. */
  id: string;
  check: string;
  field: string;
  symptom: Symptom;
  share: number;
  /** The cells that a flagged run accounts for, so that no later check flags them again. */
  cells: number[];
  /** Whether a run is a glitch, besides being an episode. */
  flags: boolean;
  /** Writes a `Mark` for each of the frame's periods. */
  mark(frame: EntityFrame, marks: Uint8Array): void;
  describe(periods: number): string;
  /** A better name for the run, given the period at which it is flagged. */
  rename?(frame: EntityFrame, period: number): { check: string; detail: string } | undefined;
}

export enum RunState {
  length,
  score,
  since,
  stage,
  /** A fading count of recent runs, and the periods without one since it was last brought up to date. */
  recentRuns,
  clearPeriods,
  /** What has been accepted as this entity's way: the length of a run, and the share of periods in runs. */
  acceptedLength,
  acceptedShare,
  /** In a feed of one record a session: the field's latest change, in units of its last digit. */
  lastStep,
  size,
}
export enum Stage {
  open = 0,
  flagged = 1,
  faulty = 2,
  accepted = 3,
}

/** Flags a run of periods with some symptom as soon as it is too long for this entity at this time of day. */
export class RunCheck implements Check {
  readonly id: string;
  readonly sizes;
  readonly fieldName: string;
  readonly episode: EntityEpisode;
  protected readonly chances: RunChances;
  private readonly marks = new Uint8Array(MOST_PERIODS);
  private readonly fieldIndex: number;

  constructor(
    protected readonly tuning: Tuning,
    private readonly kind: RunKind,
    extraState = 0,
  ) {
    const { check, symptom } = kind;
    const { fields } = tuning.feed;
    // A record of one field is that field.
    const field = kind.field || (fields.length === 1 && symptom !== 'missing' ? fields[0].name : '');
    this.id = `run:${kind.id}:${tuning.shape}`;
    this.fieldName = field;
    this.fieldIndex = field ? tuning.feed.field(field).index : -1;
    this.chances = new RunChances(tuning);
    this.sizes = { ...this.chances.sizes, state: RunState.size + extraState, trace: TRACE_WIDTH };
    this.episode = new EntityEpisode({
      field,
      check,
      symptom,
      // Values rest together, with the weather or the night, so only a run longer than the entity's usual ones counts.
      hasLasted: ({ state, model }) => symptom === 'missing' || state[RunState.length] > this.chances.habit.of(model),
      canBeRight: (checkState) => this.canBeRight(checkState),
      accept: (frame, checkState) => this.accept(frame, checkState),
    });
  }

  scan(frame: EntityFrame, checkState: CheckState): void {
    const { state, episode, trace } = checkState;
    const { marks } = this;
    this.markPeriods(frame, checkState, marks);
    if (frame.from === 0) this.openSession(frame, checkState);
    const slots = this.tuning.slots.of(frame.session);
    const { to } = frame;
    trace[0] = 0;
    if (frame.session.due === 1 && this.fieldIndex >= 0) this.noteStep(frame, state);
    for (let p = frame.from; p < to; ) {
      if (marks[p] === Mark.unknown) traceStep(trace, p++, RunStep.unseen);
      else if (marks[p] === Mark.yes) this.extend(frame, p, checkState, slots[p++]);
      else if (state[RunState.length] > 0) this.end(frame, p++, checkState);
      else if (episode[Slot.phase] !== Phase.healthy) {
        state[RunState.clearPeriods]++;
        this.improve(frame, p++, checkState);
      } else {
        // Most periods are clear, and a stretch of them is taken at once.
        const first = p;
        while (p < to && marks[p] === Mark.no) p++;
        state[RunState.clearPeriods] += p - first;
        if (state[RunState.acceptedLength] > 0) state[RunState.acceptedLength] *= Run.restRetention ** (p - first);
      }
    }
  }

  learn(training: TrainingWindow, checkState: CheckState): void {
    this.chances.learn(training, checkState);
  }

  protected markPeriods(frame: EntityFrame, _checkState: CheckState, marks: Uint8Array): void {
    this.kind.mark(frame, marks);
  }

  /** Runs that come and go can be an entity that has grown quiet. One without end cannot. */
  protected canBeRight({ episode }: CheckState): boolean {
    return episode[Slot.phase] !== Phase.suspect && (episode[Slot.traits] & Trait.intermittent) !== 0;
  }

  protected accept(_frame: EntityFrame, { state, episode }: CheckState): 'retired' | undefined {
    state[RunState.acceptedShare] = affectedShare(episode);
    return undefined;
  }

  /** The chance of the symptom in a period of the warm-up. At 1, it is no evidence. */
  protected chanceWhileWarming(_period: number): number {
    return 1;
  }

  /** Whether a run is plainly a fault although nothing has been learned yet. */
  protected isFaultWhileWarming(_frame: EntityFrame, _period: number, _length: number): boolean {
    return false;
  }

  /** Told of each period that shows the symptom, with its evidence and the chance that a run starts then. */
  protected observe(frame: EntityFrame, p: number, { episode }: CheckState, _evidence: number, _start: number): void {
    const { values, width } = frame;
    let observed = this.fieldIndex < 0 ? -Infinity : values[p * width + this.fieldIndex];
    // Of a whole record, any number will do that is the same for the same record.
    for (let i = 0; i < width && this.fieldIndex < 0; i++) observed = greater(values[p * width + i], observed);
    episode[Slot.observed] = observed;
  }

  private noteStep({ from, values, width, presence, previous }: EntityFrame, state: Float64Array): void {
    if (presence[from] !== Presence.valid || previous[from] < 0) return;
    const [value, before] = [values[from * width + this.fieldIndex], values[previous[from] + this.fieldIndex]];
    const step = Math.abs(value - before);
    if (step > 0) state[RunState.lastStep] = step * 10 ** Math.max(0, decimalsOf(value), decimalsOf(before));
  }

  private openSession(frame: EntityFrame, checkState: CheckState): void {
    const { state, model, learned } = checkState;
    state[RunState.acceptedShare] *= this.tuning.retention;
    // An entity that has been this way since it was first seen, such as an index without volume, is just like that.
    const always =
      learned >= (frame.session.due > 1 ? 1 : this.tuning.warmUp) &&
      model[this.chances.sessionsAt] >= learned - +(frame.session.due === 1);
    if (!always || state[RunState.length] === 0 || state[RunState.stage] !== Stage.open) return;
    state[RunState.stage] = Stage.accepted;
    this.episode.accept(frame, checkState);
  }

  private end(frame: EntityFrame, p: number, checkState: CheckState): void {
    const { state, episode, trace } = checkState;
    this.episode.at(frame, p, checkState);
    const stage = state[RunState.stage];
    const length = state[RunState.length];
    traceStep(trace, p, stage === Stage.open ? RunStep.ended : RunStep.closed, stage === Stage.accepted ? 0 : length);
    if (stage === Stage.open && checkState.learned >= this.tuning.warmUp) state[RunState.recentRuns]++;
    if (stage === Stage.flagged || stage === Stage.faulty) frame.endRun(p, this.kind.id);
    const rests = stage === Stage.accepted || (length <= state[RunState.acceptedLength] && length > frame.session.due);
    if (rests && this.kind.symptom !== 'missing') state[RunState.acceptedLength] = Run.restLength;
    for (let i = RunState.length; i <= RunState.stage; i++) state[i] = 0;
    if (episode[Slot.phase] !== Phase.healthy) this.improve(frame, p, checkState);
  }

  private improve(frame: EntityFrame, p: number, checkState: CheckState): void {
    const start = checkState.model[2 * this.tuning.slots.of(frame.session)[p]];
    this.episode.improve(frame, p, checkState, decayOf(start));
  }

  private extend(frame: EntityFrame, p: number, checkState: CheckState, slot: number): void {
    const { state, model, trace } = checkState;
    this.episode.at(frame, p, checkState);
    const length = ++state[RunState.length];
    const start = model[2 * slot];
    const chance = length > 1 ? model[2 * slot + 1] : start;
    const warm = checkState.learned >= this.tuning.warmUp;
    const judged = warm && length > state[RunState.acceptedLength];
    if (length === 1) state[RunState.since] = frame.session.starts[p];
    if (judged) state[RunState.score] += this.surpriseOf(chance, length, frame.pace[p], state, start);

    let step = state[RunState.stage] !== Stage.open ? RunStep.held : length === 1 ? RunStep.started : RunStep.continued;
    if (state[RunState.stage] !== Stage.accepted) {
      const isFault = judged ? this.isFault(checkState, start) : !warm && this.isFaultWhileWarming(frame, p, length);
      if (state[RunState.stage] === Stage.open && (isFault || state[RunState.score] >= this.tuning.flagScore)) {
        this.flag(frame, p, state);
        step = RunStep.flagged;
      }
      if (isFault) state[RunState.stage] = Stage.faulty;
      this.weigh(
        frame,
        p,
        checkState,
        judged && !isSlight(state) ? chance : warm ? 1 : this.chanceWhileWarming(p),
        slot,
      );
    }
    traceStep(trace, p, step, length);
    if (state[RunState.stage] !== Stage.open)
      for (const cell of this.kind.cells) frame.claimed[p * frame.width + cell] = 1;
  }

  /** In decades, against the check's share of false flags. */
  private surpriseOf(chance: number, length: number, pace: number, state: Float64Array, start: number): number {
    let surprise = -Math.log10(length > 1 ? chance : start * likelierBy(state, start));
    if (start > RunFlag.thin) surprise *= Math.exp(RunFlag.busyPower * Math.max(-1, Math.min(1, pace)));
    return length > 1 ? surprise : surprise + Math.log10(this.kind.share / (1 + RunFlag.shareTaper * start));
  }

  private isFault({ state, model }: CheckState, start: number): boolean {
    const { gravePeriods, flagScore } = this.tuning;
    const length = state[RunState.length];
    if (length < gravePeriods) return false;
    const { habit } = this.chances;
    const score = state[RunState.score];
    if (isSlight(state)) return score >= 2 * Run.overwhelming;
    if (length <= Run.habitFactor * habit.of(model)) return score >= Run.overwhelming;
    return score >= flagScore + Run.margin || (start <= Run.rareChance && habit.periods(model) >= Run.rareAfter);
  }

  private weigh(frame: EntityFrame, p: number, checkState: CheckState, chance: number, slot: number): void {
    const { state, model, learned } = checkState;
    const warm = learned >= this.tuning.warmUp;
    const start = model[2 * slot];
    const share = Math.max(start / (1 + start - model[2 * slot + 1]), state[RunState.acceptedShare]);
    const evidence = Math.min(Suspicion.mostPerPeriod, -Math.log10(Math.max(chance, state[RunState.acceptedShare])));
    const isFault = state[RunState.stage] === Stage.faulty;
    // Many entities may start late together, which only a learned baseline can allow for.
    const isOpening =
      !warm && this.tuning.hasNights && frame.session.starts[p] < frame.session.starts[0] + Amount.opening;
    const scattered = warm && chance < 1 ? scatterOf(share, state[RunState.length]) : 0;
    const episode = this.episode.worsen(
      frame,
      p,
      checkState,
      isFault ? Suspicion.mostPerPeriod : isOpening ? 0 : evidence,
      scattered,
    );
    this.observe(frame, p, checkState, evidence, start);
    const { gravePeriods } = this.tuning;
    if (isFault) confirm(episode, true);
    // A run without end is no longer one that comes and goes.
    if (isFault) episode[Slot.traits] &= ~Trait.intermittent;
    else if (isScattered(episode, gravePeriods)) confirm(episode);
  }

  private flag(frame: EntityFrame, p: number, state: Float64Array): void {
    const { id, check, field, flags, cells, describe, rename } = this.kind;
    const length = state[RunState.length];
    state[RunState.stage] = Stage.flagged;
    if (!flags || cells.every((cell) => frame.claimed[p * frame.width + cell])) return;
    const named = rename?.(frame, p) ?? { check, detail: describe(length) };
    const score = Math.max(state[RunState.score], this.tuning.flagScore);
    frame.flag(p, { type: 3, field, score, observed: length, ...named, run: { id, since: state[RunState.since] } });
  }
}

/** A small count comes to rest, or to zero, by a small step. With no time of day to go by, that says little. */
const isSlight = (state: Float64Array): boolean =>
  state[RunState.lastStep] > 0 && state[RunState.lastStep] <= Run.slightStep;

/** How much likelier recent runs, beyond those expected, make one now. */
function likelierBy(state: Float64Array, start: number): number {
  state[RunState.recentRuns] *= RunFlag.paceRetention ** state[RunState.clearPeriods];
  state[RunState.clearPeriods] = 0;
  const expected = start / (1 - RunFlag.paceRetention);
  return 1 + Math.max(0, state[RunState.recentRuns] - expected) / (RunFlag.pacePrior + expected);
}
