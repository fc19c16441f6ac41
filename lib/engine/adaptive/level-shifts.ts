import type { Check, CheckState } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import { EntityEpisode } from '../episodes/entity-episode.js';
import { Trait } from '../episodes/episode.js';
import { close, confirm, Phase, Slot } from '../episodes/machine.js';
import { Departure, Recovery, Step } from '../episodes/thresholds.js';
import type { News } from '../presets/preset.js';
import type { AmountCheck } from './amounts.js';
import { type DepartureCheck, UNKNOWN_REACH } from './departures.js';
import type { Level } from './level.js';
import type { MoveCheck } from './moves.js';
import { greater, lesser } from './quick-math.js';
import { isNear, temperatureUnitOf, unitOf } from './ratios.js';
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
  /** The latest departure from the baseline, their recent mean, and 1 once the open episode has shown in them. */
  departure,
  recent,
  hasDeparted,
  size,
}

/** Follows a level that has stepped far, or has left its baseline, until it is back where it was. */
export class LevelShiftCheck implements Check {
  readonly id: string;
  readonly sizes = { state: ShiftState.size };
  readonly fieldName: string;
  readonly episode: EntityEpisode;
  private readonly news: News | undefined;
  /** Of the entity being scanned. */
  private reach = UNKNOWN_REACH;

  constructor(
    private readonly tuning: Tuning,
    private readonly level: Level,
    private readonly moves: MoveCheck,
    digits: Check,
    /** Absent for a level that news can take anywhere. */
    private readonly departures: DepartureCheck | undefined,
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
        return undefined;
      },
      outdates: ({ state, episode }) => {
        if (episode[Slot.phase] !== Phase.faulty) return [];
        const isSameScale = isNear(state[ShiftState.last] / episode[Slot.expected], 1, Math.log(Departure.otherScale));
        const inUnits = isSameScale ? [] : level.relative ? [digits] : [digits, moves];
        return departures ? [departures, ...inUnits] : inUnits;
      },
    });
  }

  resume({ state }: CheckState): void {
    state[ShiftState.elapsed] = 0;
  }

  scan(frame: EntityFrame, checkState: CheckState): void {
    const { from, to, values, width, presence, expectedRange, stepsExplained, departure, session } = frame;
    const { state, episode } = checkState;
    const { departures } = this;
    const { last: index, relative } = this.level;
    const baseline = frame.stateOf(this.moves);
    const learned = this.moves.limit(baseline, session.due);
    const limit =
      baseline.learned < this.tuning.warmUp ? learned : lesser(learned, Math.sqrt(learned * Step.typicalLimit));
    // A step that would be ordinary in a lively hour is no fault in a calm one. News has sizes of its own.
    const least = this.news ? 0 : this.moves.usualRange(baseline);
    const reach = departures?.reach(frame.stateOf(departures), frame.resolution[index]) ?? UNKNOWN_REACH;
    this.reach = reach;
    let last = state[ShiftState.last];
    // Zero until there is a value to step from.
    let elapsed = state[ShiftState.elapsed];
    if (from === 0 && !this.tuning.feed.calendar.neverCloses) {
      state[ShiftState.overnight] = 1;
      if (elapsed > 0 && this.tuning.hasNights) elapsed += session.due;
    }
    if (reach === UNKNOWN_REACH) state.fill(0, ShiftState.departure);
    let busy = episode[Slot.phase] !== Phase.healthy || state[ShiftState.overnight] === 1;
    for (let p = from; p < to; p++) {
      const at = p * width + index;
      const value = values[at];
      if (presence[p] !== Presence.valid || Number.isNaN(value)) {
        if (elapsed > 0) elapsed++;
        continue;
      }
      const size = Math.abs(value - last) / (relative ? lesser(value, last) : 1);
      const ordinary = limit * greater(expectedRange[at], least);
      if (departures && reach !== UNKNOWN_REACH) {
        state[ShiftState.recent] = departures.smoothed(state[ShiftState.recent], departure[at], reach.noise);
        busy ||= Math.abs(state[ShiftState.recent]) >= reach.limit;
      }
      if (busy || (size > 0 && (!(size <= ordinary) || size > Step.alwaysJudged))) {
        if (elapsed > 0) this.take(frame, p, checkState, last, ordinary * Math.sqrt(elapsed));
        state[ShiftState.overnight] = 0;
        busy = episode[Slot.phase] !== Phase.healthy;
      }
      if (reach !== UNKNOWN_REACH) state[ShiftState.departure] = departure[at];
      elapsed = elapsed > 0 && (value === last || stepsExplained[at]) ? elapsed + 1 : 1;
      last = value;
    }
    state[ShiftState.last] = last;
    state[ShiftState.elapsed] = elapsed;
  }

  private take(frame: EntityFrame, p: number, checkState: CheckState, last: number, ordinary: number): void {
    const { state, episode } = checkState;
    const { reach } = this;
    const phase = episode[Slot.phase];
    const at = p * frame.width + this.level.last;
    const [value, departure] = [frame.values[at], frame.departure[at]];
    const step = this.stepOf(last, value);
    const isShowing = phase === Phase.suspect || phase === Phase.faulty;
    // The recent mean lags, so the record itself must lie on its side too.
    const isAway = Math.abs(state[ShiftState.recent]) >= reach.limit && departure / state[ShiftState.recent] > 0.5;
    if (frame.stepsExplained[at] && !(isShowing && isAway)) {
      // Noise replaces a step, unless it is noise around a level that is still far off.
      const offset = state[ShiftState.offset];
      const isOff = phase === Phase.faulty && this.stepOf(episode[Slot.expected], value) / offset > Step.undone;
      if (isOff && Math.abs(step) < Step.drifted * Math.abs(offset)) this.episode.worsen(frame, p, checkState, 0);
      else if (phase !== Phase.healthy) close(this.episode.at(frame, p, checkState));
      return;
    }
    if (
      isShowing &&
      (state[ShiftState.hasDeparted] ? this.hasReturned(state, departure) : this.isBack(checkState, value, step))
    ) {
      this.improve(frame, p, checkState);
      return;
    }
    let multiple = step === 0 ? 0 : this.multipleOf(frame, state, last, step, ordinary);
    // An unusual step to where the level seldom is says more than either alone.
    if (multiple >= 1 && Math.abs(departure) >= reach.unusual) multiple = Math.max(multiple, Step.lasting);
    const outdoes =
      !isShowing ||
      (phase === Phase.suspect &&
        Math.abs(step) > Math.abs(state[ShiftState.offset]) / 2 &&
        !state[ShiftState.hasDeparted]);
    if (multiple >= (this.news ? 1 : Step.lasting) && outdoes) this.begin(frame, p, checkState, last, multiple);
    else if (!isShowing && isAway && !frame.claimed[at]) {
      this.begin(frame, p, checkState, value - departure, Step.lasting);
      episode[Slot.traits] |= Trait.crept;
    } else if (phase === Phase.recovering) this.improve(frame, p, checkState);
    else if (isShowing) {
      this.episode.worsen(frame, p, checkState, 0);
      if (multiple >= Step.extreme) state[ShiftState.offset] += step;
    }
    if (isAway || Math.abs(departure) >= greater(Departure.certain * reach.noise, reach.limit))
      state[ShiftState.hasDeparted] = 1;
    if (episode[Slot.phase] === Phase.suspect && state[ShiftState.isLarge]) this.judge(frame, p, checkState);
  }

  /** A level that has only drifted back may be passing through its baseline, as one with a shifted daily cycle does. */
  private improve(frame: EntityFrame, p: number, checkState: CheckState): void {
    const wait = checkState.state[ShiftState.hasDeparted] * Departure.settled * frame.session.due;
    this.episode.improve(frame, p, checkState, Infinity, greater(Recovery.periods, wait));
  }

  /** Whether a level that left its baseline is back at it, slowly or in one step. */
  private hasReturned(state: Float64Array, departure: number): boolean {
    const { noise, spread } = this.reach;
    const [distance, before] = [Math.abs(departure), Math.abs(state[ShiftState.departure])];
    const isUsual = distance < Departure.back * noise;
    const isUndone = before >= Departure.certain * noise && (isUsual || distance < Departure.undone * before);
    if (isUndone) state[ShiftState.recent] = state[ShiftState.hasDeparted] = 0;
    return isUndone || (isUsual && Math.abs(state[ShiftState.recent]) < Departure.back * spread);
  }

  /** Whether a level has stepped or drifted back to where it stepped from. */
  private isBack({ state, episode }: CheckState, value: number, step: number): boolean {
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
    state[ShiftState.busy] = state[ShiftState.hasDeparted] = 0;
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
