import type { Check, CheckState } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import type { TrainingWindow } from '../entity/training.js';
import { EntityEpisode } from '../episodes/entity-episode.js';
import { Trait } from '../episodes/episode.js';
import { close, confirm, Phase, Slot } from '../episodes/machine.js';
import { Recovery, Step } from '../episodes/thresholds.js';
import type { News } from '../presets/preset.js';
import type { AmountCheck } from './amounts.js';
import { Envelope } from './envelope.js';
import type { Level } from './level.js';
import type { MoveCheck } from './moves.js';
import { greater, lesser } from './quick-math.js';
import { temperatureUnitOf, unitOf } from './ratios.js';
import type { Tuning } from './tuning.js';

export enum ShiftState {
  /** The latest value, and the periods since it last changed. A night counts as a session. */
  last,
  elapsed,
  /** 1 until the first record after the feed was closed. */
  overnight,
  /** The open episode's step, 1 if it is a fault should it stay, and the sum of the paired amount's log ratios. */
  offset,
  isLarge,
  busy,
  /** The largest step that the level has drifted back from. */
  tolerated,
  /** 1 until the envelope has taken in an accepted change. */
  settling,
  size,
}

/** Of the session's values. */
enum Trace {
  low,
  high,
  records,
}

/** Follows a level that has stepped far, or has left the range of all its recent values, until it steps or drifts back to where it was. */
export class LevelShiftCheck implements Check {
  readonly id: string;
  readonly sizes = { state: ShiftState.size, model: Envelope.size, trace: 1 };
  readonly fieldName: string;
  readonly needsNoWarmUp = true;
  readonly episode: EntityEpisode;
  private readonly news: News | undefined;

  constructor(
    private readonly tuning: Tuning,
    private readonly level: Level,
    private readonly moves: MoveCheck,
    /** The check of the amount that news moves along with the level. */
    private readonly amounts?: AmountCheck,
  ) {
    this.id = `level-shifts:${level.name}:${level.relative}`;
    this.fieldName = level.name;
    this.news = tuning.preset.news?.level === level.name && level.relative ? tuning.preset.news : undefined;
    this.episode = new EntityEpisode({
      field: level.name,
      check: (episode) => this.checkOf(episode),
      symptom: 'shift',
      canBeRight: () => true,
      accept: (_, { state, episode }) => {
        const left = this.stepOf(episode[Slot.expected], state[ShiftState.last]) / state[ShiftState.offset];
        if (left < 1 - Step.drifted) this.tolerate(state);
        state[ShiftState.settling] = 1;
        return undefined;
      },
    });
  }

  resume({ state }: CheckState): void {
    state[ShiftState.elapsed] = 0;
  }

  scan(frame: EntityFrame, checkState: CheckState): void {
    const { from, to, values, width, presence, expectedRange, stepsExplained, session } = frame;
    const { state, episode, model, trace } = checkState;
    const { last: index, relative } = this.level;
    const baseline = frame.stateOf(this.moves);
    const learned = this.moves.limit(baseline, session.due);
    const limit =
      baseline.learned < this.tuning.warmUp ? learned : lesser(learned, Math.sqrt(learned * Step.typicalLimit));
    // A step that would be ordinary in a lively hour is no fault in a calm one. News has sizes of its own.
    const least = this.news ? 0 : this.moves.usualRange(baseline);
    const [floor, ceiling] = this.hasEnvelope(checkState)
      ? Envelope.within(model, Step.outside)
      : [-Infinity, Infinity];
    let low = Infinity;
    let high = -Infinity;
    let records = 0;
    let last = state[ShiftState.last];
    // Zero until there is a value to step from.
    let elapsed = state[ShiftState.elapsed];
    if (from === 0 && !this.tuning.feed.calendar.neverCloses) {
      state[ShiftState.overnight] = 1;
      if (elapsed > 0 && this.tuning.hasNights) elapsed += session.due;
    }
    if (from === 0 && Envelope.excessOf(model, last) < Step.landsOutside) state[ShiftState.settling] = 0;
    let busy = episode[Slot.phase] !== Phase.healthy || state[ShiftState.overnight] === 1;
    for (let p = from; p < to; p++) {
      const value = values[p * width + index];
      if (presence[p] !== Presence.valid || Number.isNaN(value)) {
        if (elapsed > 0) elapsed++;
        continue;
      }
      const size = Math.abs(value - last) / (relative ? lesser(value, last) : 1);
      const ordinary = limit * greater(expectedRange[p * width + index], least);
      if (busy || value < floor || value > ceiling || (size > 0 && (!(size <= ordinary) || size > Step.alwaysJudged))) {
        if (elapsed > 0) this.take(frame, p, checkState, last, ordinary * Math.sqrt(elapsed));
        state[ShiftState.overnight] = 0;
        busy = episode[Slot.phase] !== Phase.healthy;
      }
      elapsed = elapsed > 0 && (value === last || stepsExplained[p * width + index]) ? elapsed + 1 : 1;
      last = value;
      low = lesser(value, low);
      high = greater(value, high);
      records++;
    }
    trace.set([low, high, records]);
    state[ShiftState.last] = last;
    state[ShiftState.elapsed] = elapsed;
  }

  learn({ isWhole }: TrainingWindow, { model, trace }: CheckState): void {
    const rate = (1 - this.tuning.retention) / 2;
    if (isWhole) Envelope.learn(model, trace[Trace.low], trace[Trace.high], trace[Trace.records], rate);
  }

  /** A level that wanders soon leaves the range of its first few sessions, and news takes it anywhere. */
  private hasEnvelope({ learned }: CheckState): boolean {
    return !this.news && learned >= this.tuning.warmUp;
  }

  private take(frame: EntityFrame, p: number, checkState: CheckState, last: number, ordinary: number): void {
    const { state, episode } = checkState;
    const phase = episode[Slot.phase];
    const value = frame.values[p * frame.width + this.level.last];
    const step = this.stepOf(last, value);
    if (frame.stepsExplained[p * frame.width + this.level.last]) {
      // Noise replaces a step, unless it is noise around a level that is still far off.
      const offset = state[ShiftState.offset];
      const isOff = phase === Phase.faulty && this.stepOf(episode[Slot.expected], value) / offset > Step.undone;
      if (isOff && Math.abs(step) < Step.drifted * Math.abs(offset)) this.episode.worsen(frame, p, checkState, 0);
      else if (phase !== Phase.healthy) close(this.episode.at(frame, p, checkState));
      return;
    }
    const isShowing = phase === Phase.suspect || phase === Phase.faulty;
    if (isShowing && this.isBack(checkState, value, step)) {
      this.episode.improve(frame, p, checkState);
      return;
    }
    const outside = this.hasEnvelope(checkState) ? Envelope.excessOf(checkState.model, value) : 0;
    let multiple = step === 0 ? 0 : this.multipleOf(frame, state, last, step, ordinary);
    // An unusual step to where the level has never been is more than either alone.
    if (multiple >= 1 && outside >= Step.landsOutside) multiple = Math.max(multiple, Step.lasting);
    const outdoes = !isShowing || (phase === Phase.suspect && Math.abs(step) > Math.abs(state[ShiftState.offset]) / 2);
    if (multiple >= (this.news ? 1 : Step.lasting) && outdoes) this.begin(frame, p, checkState, last, multiple);
    else if (!isShowing && outside >= Step.outside && state[ShiftState.settling] === 0) {
      this.begin(frame, p, checkState, Envelope.nearestEdge(checkState.model, value), Step.lasting);
      episode[Slot.traits] |= Trait.crept;
    } else if (phase === Phase.recovering) this.episode.improve(frame, p, checkState);
    else if (isShowing) {
      this.episode.worsen(frame, p, checkState, 0);
      if (multiple >= Step.extreme || episode[Slot.traits] & Trait.crept) state[ShiftState.offset] += step;
    }
    if (episode[Slot.phase] === Phase.suspect && state[ShiftState.isLarge]) this.judge(frame, p, checkState);
  }

  private isBack({ state, episode, model }: CheckState, value: number, step: number): boolean {
    if (episode[Slot.traits] & Trait.crept) return Envelope.excessOf(model, value) < Step.landsOutside;
    const offset = Math.abs(state[ShiftState.offset]);
    const left = Math.abs(state[ShiftState.offset] + step);
    const most = this.level.relative ? Step.mostLeft : Infinity;
    if (left <= Math.min(most, Step.undone * Math.max(offset, Math.abs(step)))) return true;
    if (!(Math.abs(this.stepOf(episode[Slot.expected], value)) <= Math.min(most, Step.drifted * offset))) return false;
    if (Math.abs(step) < Step.undone * offset) this.tolerate(state);
    return true;
  }

  private tolerate(state: Float64Array): void {
    const offset = state[ShiftState.offset];
    if (!this.news && Math.abs(offset) > Math.abs(state[ShiftState.tolerated])) state[ShiftState.tolerated] = offset;
  }

  /** A step over the largest ordinary one. It is infinite for one that is a fault whatever has been learned. */
  private multipleOf(frame: EntityFrame, state: Float64Array, last: number, step: number, ordinary: number): number {
    const { news, level } = this;
    const size = Math.abs(step);
    const ofTolerated = step / state[ShiftState.tolerated];
    if (ofTolerated > 0 && ofTolerated <= Step.tolerated) return 0;
    // A level that has hardly moved so far may still move by a few of its last digits, or by a part of itself.
    const least = Step.leastDigits * (frame.resolution[level.last] || 0) + (ordinary > 0 ? 0 : Math.abs(last) / 4);
    const limit = level.relative ? Math.log1p(Math.max(ordinary, least / last)) : Math.max(ordinary, least);
    const isUnit = level.relative && unitOf(Math.exp(step)) !== undefined;
    if (isUnit && (news || !(size < Step.lasting * limit) || limit === Infinity)) return Infinity;
    if (!news)
      return size > limit &&
        temperatureUnitOf(level.name, level.relative, last, level.relative ? last * Math.exp(step) : last + step)
        ? Infinity
        : size / limit || 0;
    const overnight = state[ShiftState.overnight] === 1;
    if (size >= news.extremeStep || (overnight && this.tuning.preset.splitOf?.(Math.exp(step)))) return Infinity;
    if (size < news.leastStep) return 0;
    const isNight = overnight && this.tuning.hasNights;
    const multiple = isNight ? (size < news.overnightStep ? 0 : Step.lasting) : size / limit || 0;
    return Math.min(multiple, 1) * (size < news.lastingStep || multiple < 1 ? 1 : Step.lasting);
  }

  private begin(frame: EntityFrame, p: number, checkState: CheckState, last: number, multiple: number): void {
    const { state } = checkState;
    const at = p * frame.width;
    const [first, value] = [frame.values[at + this.level.first], frame.values[at + this.level.last]];
    const episode = this.episode.at(frame, p, checkState);
    if (episode[Slot.phase] === Phase.suspect) close(episode);
    this.episode.worsen(frame, p, checkState, Recovery.relapse);
    const step = this.stepOf(last, value);
    const opensWithIt = this.stepOf(last, first) / step > Step.undone;
    episode[Slot.observed] = opensWithIt ? first : value;
    episode[Slot.expected] = last;
    episode[Slot.traits] =
      (episode[Slot.traits] & Trait.intermittent) |
      (this.level.relative ? Trait.relative : 0) |
      (opensWithIt && state[ShiftState.overnight] ? Trait.overnight : 0);
    state[ShiftState.offset] = step;
    state[ShiftState.isLarge] = +(multiple >= Step.lasting);
    state[ShiftState.busy] = 0;
    if (multiple >= Step.extreme) confirm(episode);
  }

  /** A large step that stays is a fault, unless it came with the burst of activity that news brings. */
  private judge(frame: EntityFrame, p: number, { state, episode }: CheckState): void {
    const { news, tuning, amounts } = this;
    if (news && amounts && amounts.deviationIn(0, frame.stateOf(amounts)) > 0) {
      // Where the amount is absent just now, nothing speaks against news.
      const ratio = frame.amountRatio[p * frame.width + amounts.field.index];
      state[ShiftState.busy] += Number.isNaN(ratio) ? 2 * news.busy(Infinity) : ratio;
    }
    if (episode[Slot.affected] < tuning.gravePeriods) return;
    state[ShiftState.isLarge] = 0;
    if (!news || state[ShiftState.busy] < news.busy(Math.abs(state[ShiftState.offset])) * episode[Slot.affected])
      confirm(episode);
  }

  private checkOf(episode: Float64Array): string {
    const ratio = episode[Slot.observed] / episode[Slot.expected];
    if (this.level.relative && unitOf(ratio)) return 'wrong-unit';
    return episode[Slot.traits] & Trait.overnight && this.tuning.preset.splitOf?.(ratio) ? 'split' : 'level-shift';
  }

  private stepOf(from: number, to: number): number {
    return this.level.relative ? Math.log(to / from) : to - from;
  }
}
