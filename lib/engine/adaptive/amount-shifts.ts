import type { Field } from '../../feed/feed.js';
import { MINUTE } from '../../feed/time.js';
import type { Check, CheckState } from '../entity/check.js';
import type { EntityFrame } from '../entity/frame.js';
import type { TrainingWindow } from '../entity/training.js';
import { EntityEpisode } from '../episodes/entity-episode.js';
import { Trait } from '../episodes/episode.js';
import { close, confirm, Phase, Slot } from '../episodes/machine.js';
import { Drift, Recovery, Suspicion } from '../episodes/thresholds.js';
import type { News } from '../presets/preset.js';
import type { AmountCheck } from './amounts.js';
import { Habit } from './habit.js';
import { clamp, greater, lesser } from './quick-math.js';
import { factorText } from './ratios.js';
import { Amount } from './thresholds.js';
import type { Tuning } from './tuning.js';

/** Sizes are log ratios to the baseline. */
enum State {
  /** The mean size of the last few records. */
  recent,
  /** The open episode's size, and its latest records' mean over as many as their noise needs. */
  size,
  smoothed,
  /** Its latest amount, the records since that last fell, and the size before them. */
  lastAmount,
  rises,
  risenFrom,
  /** The paired level's recent range over its usual one, that level before the episode, and 1 once news explains it. */
  turbulence,
  levelBefore,
  isNews,
  count,
}
/** The mean distance of `recent` from zero, and the sessions behind it. Then, by slot, another baseline that may be right. */
enum Model {
  spread,
  weight,
  /** A `Habit` of the furthest that `recent` goes below zero, and one for above, in hundredths. */
  lowHabit,
  highHabit = 5,
  size = 8,
}
const [LOWEST, HIGHEST] = [new Habit(Model.lowHabit), new Habit(Model.highHabit)];

/** Of `recent` over the session. */
enum Trace {
  distance,
  count,
  lowest,
  highest,
}

/** What one slot's records are held against. */
class Limits {
  /** The deviations of one record and of the level. */
  noise = 0;
  spread = 0;
  /** The sizes beyond which the recent mean is suspect. */
  low = 0;
  high = 0;
  atOnce = 0;
}

/** Follows an amount that has left its baseline, which stands still meanwhile, until it is back. */
export class AmountShiftCheck implements Check {
  readonly id: string;
  readonly sizes;
  readonly fieldName: string;
  readonly needsNoWarmUp = true;
  readonly episode: EntityEpisode;
  private readonly news: News | undefined;
  /** The cell of the level that news moves along with the amount, or -1. */
  private readonly levelAt: number;
  private readonly limits = new Limits();
  /** Of the entity being scanned. */
  private warm = false;
  private baseline: CheckState | undefined = undefined;

  constructor(
    private readonly tuning: Tuning,
    private readonly field: Field,
    private readonly amounts: AmountCheck,
    digits: Check,
  ) {
    const { name } = field;
    const { news } = tuning.preset;
    this.id = `amount-shifts:${name}:${tuning.shape}`;
    this.fieldName = name;
    this.sizes = { state: State.count, model: Model.size + (tuning.byWeekday ? tuning.slots.count : 0), trace: 1 };
    this.news = news?.amount === name ? news : undefined;
    this.levelAt = tuning.feed.fields.findIndex((level) => level.name === this.news?.level);
    this.episode = new EntityEpisode({
      field: name,
      symptom: (episode) => (episode[Slot.observed] < 1 ? 'low' : 'high'),
      check: (episode) => `${name}-${episode[Slot.observed] < 1 ? 'dip' : 'surge'}`,
      hasLasted: ({ episode }) => episode[Slot.affected] >= Suspicion.lasted * tuning.gravePeriods,
      canBeRight: ({ episode }) => !(episode[Slot.traits] & Trait.runningTotal),
      outdates: ({ episode }) => (episode[Slot.phase] === Phase.faulty ? [digits] : []),
      accept: (frame, { state, episode }) => {
        // A mere suspect has gone on teaching the baseline.
        if (episode[Slot.phase] === Phase.faulty) amounts.rebase(frame.stateOf(amounts), state[State.size]);
        state[State.recent] = 0;
        return undefined;
      },
    });
  }

  scan(frame: EntityFrame, checkState: CheckState): void {
    const { from, to, width, amountRatio, session } = frame;
    const { state, episode, trace } = checkState;
    const { limits, tuning } = this;
    const { index } = this.field;
    const baseline = frame.stateOf(this.amounts);
    this.baseline = baseline;
    const slots = tuning.slots.of(session);
    const settlesAt = session.starts[0] + (tuning.hasNights ? Amount.opening : 0);
    trace[Trace.count] = 0;
    if (from === 0 && this.levelAt >= 0)
      state[State.levelBefore] = frame.values[session.periods * width + this.levelAt];
    // What news has raised stays high for days, but not by this much.
    if (from === 0 && this.news && state[State.size] >= this.news.beyondNews) state[State.isNews] = 0;
    if (from === 0 && tuning.feed.period < session.starts[session.due] - session.starts[0]) state[State.lastAmount] = 0;
    this.warm = baseline.learned >= tuning.warmUp;
    // One session's baseline may itself be the fault.
    if (baseline.learned < 2) return;
    let recent = state[State.recent];
    let open = episode[Slot.phase] !== Phase.healthy;
    const excused = session.isShort ? Drift.shortSession : 0;
    let slot = -1;
    let above = 0;
    let below = 0;
    let distance = 0;
    let count = 0;
    let lowest = 0;
    let highest = 0;
    for (let p = from; p < to; p++) {
      const ratio = amountRatio[p * width + index];
      if (Number.isNaN(ratio) || session.starts[p] < settlesAt) continue;
      if (slots[p] !== slot) {
        slot = slots[p];
        this.setLimits(this.amounts.deviationIn(slot, baseline), checkState.model);
        const other = tuning.byWeekday ? checkState.model[Model.size + slot] : 0;
        above = greater(0, other);
        below = lesser(0, other) - excused;
      }
      const size = ratio - greater(below, lesser(above, ratio));
      recent += Drift.recentRate * (size - recent);
      distance += lesser(Math.abs(recent), Drift.suspectAtOnce * limits.spread);
      count++;
      lowest = lesser(recent, lowest);
      highest = greater(recent, highest);
      if (!open && recent > limits.low && recent < limits.high && Math.abs(size) < limits.atOnce) continue;
      if (open) this.follow(frame, p, checkState, size, recent);
      else this.begin(frame, p, checkState, size, recent);
      if (open && episode[Slot.phase] === Phase.healthy) recent = 0;
      open = episode[Slot.phase] !== Phase.healthy;
    }
    state[State.recent] = recent;
    trace.set([distance, count, lowest, highest]);
  }

  learn({ isWhole, next }: TrainingWindow, { model, trace }: CheckState): void {
    const { tuning, baseline } = this;
    const inSlot = (tuning.slots.width * MINUTE) / tuning.feed.period;
    for (let slot = 0; baseline && tuning.byWeekday && slot < tuning.slots.count; slot++) {
      const { distance, records } = this.amounts.doubtAbout(next.weekday, slot, baseline);
      model[Model.size + slot] = distance * greater(0, lesser(1, Drift.trustedAfter - records / inSlot));
    }
    if (!isWhole || trace[Trace.count] === 0) return;
    LOWEST.learn(model, -100 * trace[Trace.lowest], trace[Trace.count]);
    HIGHEST.learn(model, 100 * trace[Trace.highest], trace[Trace.count]);
    model[Model.weight] = model[Model.weight] * this.tuning.retention + 1;
    model[Model.spread] +=
      ((1.25 * trace[Trace.distance]) / trace[Trace.count] - model[Model.spread]) / model[Model.weight];
  }

  private setLimits(noise: number, model: Float32Array): void {
    const { limits } = this;
    const { low, high } = this.tuning.preset.sharedDrift;
    const weight = model[Model.weight];
    limits.noise = noise;
    limits.spread =
      (model[Model.spread] * weight + Drift.priorSpread * noise * Drift.priorWeight) / (weight + Drift.priorWeight);
    const least = this.warm ? greater(Drift.slight, Drift.suspect * limits.spread) : Drift.leastWhileWarming;
    // Nothing is followed that could be a fault neither alone nor with others.
    const suspectFrom = (shared: number, sign: number) =>
      greater(least, Drift.followed * lesser(Math.abs(Math.log(shared)), this.lastingSize(sign, Infinity)));
    limits.low = -suspectFrom(low, -1);
    limits.high = suspectFrom(high, 1);
    limits.atOnce = greater(least, Drift.suspectAtOnce * this.deviationOver(1));
  }

  private deviationOver(records: number): number {
    const { spread, noise } = this.limits;
    return Math.sqrt(spread * spread + (noise * noise) / records);
  }

  /** The size from which a lasting episode of some records is a fault. */
  private lastingSize(sign: number, records: number): number {
    const { news } = this;
    const learned = Math.max(Drift.leastLasting, Drift.lasting * this.deviationOver(records));
    if (!this.warm) return Math.max(Drift.leastWhileWarming, learned);
    // What news can do to an amount is known, and so is told from a fault better than by the amount's spread.
    const most = Drift.beyondQuiet + (2.5 * this.limits.noise) / Math.sqrt(records);
    return news ? Math.max(sign < 0 ? -news.quietest : news.busiest, Math.min(most, learned)) : learned;
  }

  private begin(frame: EntityFrame, p: number, checkState: CheckState, size: number, recent: number): void {
    const { state } = checkState;
    const { low, high, atOnce } = this.limits;
    const start = Math.abs(size) >= atOnce ? size : recent;
    if ((start > low && start < high) || size / start < 0.5) return;
    state[State.size] = state[State.smoothed] = start;
    state[State.rises] = state[State.turbulence] = state[State.isNews] = state[State.lastAmount] = 0;
    // A move that was over long before the surge began is not its reason. One at the open is, by the last close.
    if (this.levelAt >= 0 && p > 2 * this.tuning.gravePeriods && frame.previous[p] >= 0)
      state[State.levelBefore] = frame.values[frame.previous[p] + this.levelAt];
    this.worsen(frame, p, checkState, start);
  }

  private follow(frame: EntityFrame, p: number, checkState: CheckState, size: number, recent: number): void {
    const { state, episode } = checkState;
    const sign = Math.sign(state[State.size]);
    const isSuspect = episode[Slot.phase] === Phase.suspect;
    const magnitude = Math.abs(state[State.size]);
    const hold = lesser(magnitude / 2, Drift.followed * this.lastingSize(sign, Infinity));
    const needed = ((Drift.clearance * this.limits.noise) / (magnitude - hold)) ** 2;
    const records = greater(1, lesser(Drift.mostSmoothed, needed));
    const isRunningTotal = this.followRises(frame, p, checkState, size);
    state[State.smoothed] += (size - state[State.smoothed]) / (isSuspect && episode[Slot.affected] < 3 ? 1 : records);
    const isBack = sign * state[State.smoothed] < hold && !isRunningTotal;
    // A far larger change on top of a suspect is another episode, with a start of its own.
    const isOutdone = isSuspect && !isRunningTotal && sign * (recent - state[State.size]) > Drift.outdone;
    const settled = lesser(this.tuning.gravePeriods, Drift.settled * frame.session.due);
    if (isOutdone) close(this.episode.at(frame, p, checkState));
    else if (isBack)
      this.episode.improve(frame, p, checkState, Infinity, Math.max(Recovery.periods, 2 * records, settled));
    else this.worsen(frame, p, checkState, size);
    if (episode[Slot.phase] === Phase.healthy) this.begin(frame, p, checkState, size, isOutdone ? recent : 0);
  }

  /** Whether the amount is a running total. Such a one starts afresh with each session, and looks sound for a while. */
  private followRises(frame: EntityFrame, p: number, checkState: CheckState, size: number): boolean {
    const { state } = checkState;
    const episode = this.episode.at(frame, p, checkState);
    const amount = frame.values[p * frame.width + this.field.index];
    if (amount < state[State.lastAmount] || state[State.size] < 0) {
      state[State.rises] = 0;
      episode[Slot.traits] &= ~Trait.runningTotal;
    } else if (amount > state[State.lastAmount] && state[State.rises]++ === 0) state[State.risenFrom] = size;
    state[State.lastAmount] = amount;
    const grown = size - state[State.risenFrom] >= Drift.outdone;
    if (state[State.rises] >= Drift.rises && grown) episode[Slot.traits] |= Trait.runningTotal;
    return (episode[Slot.traits] & Trait.runningTotal) !== 0;
  }

  private worsen(frame: EntityFrame, p: number, checkState: CheckState, size: number): void {
    const { state } = checkState;
    const { gravePeriods } = this.tuning;
    // A relapse is a record like the fault's own, and not merely a high or low one.
    const episode = this.episode.worsen(
      frame,
      p,
      checkState,
      Recovery.relapse * greater(0.25, size / state[State.size]),
    );
    if (episode[Slot.phase] === Phase.recovering) return;
    const records = episode[Slot.affected];
    const change = clamp(size - state[State.size], Drift.suspectAtOnce * this.deviationOver(1));
    const moved = state[State.size] + change / lesser(records, greater(gravePeriods, Drift.mostSmoothed));
    if (moved / state[State.size] > 0) state[State.size] = moved;
    if (episode[Slot.phase] !== Phase.suspect) return;
    const magnitude = Math.abs(state[State.size]);
    const deviations = magnitude / this.deviationOver(records);
    // A suspect is sent to the monitor anew whenever its numbers change, so they change in steps.
    const ratio = Math.exp(state[State.size]);
    if (!(Math.abs(episode[Slot.observed] / ratio - 1) < Drift.restated)) episode[Slot.observed] = ratio;
    episode[Slot.expected] = 1;
    episode[Slot.runEvidence] = Math.floor(2 * deviations) / 2;
    const lasting = this.lastingSize(Math.sign(state[State.size]), records);
    const isExtreme =
      deviations >= Drift.extreme && magnitude >= lasting + Drift.leastExtreme && records >= gravePeriods / 10;
    const isLasting = records >= gravePeriods && magnitude >= lasting;
    // Some amounts stray far again and again, much further than their spread suggests.
    const habit = (state[State.size] < 0 ? LOWEST : HIGHEST).of(checkState.model) / 100;
    const isExcused = this.news ? this.isNews(frame, p, checkState) : magnitude < Drift.beyondHabit * habit;
    if (isExcused || !this.warm) episode[Slot.runEvidence] = 0;
    if (!isExcused && (isExtreme || isLasting)) {
      confirm(episode);
      episode[Slot.observed] = ratio;
      this.flag(frame, p, size, deviations, records);
    }
  }

  /** Whether a surge has come with a moving level, as news does and a fault of the amount alone does not. */
  private isNews(frame: EntityFrame, p: number, { state, episode }: CheckState): boolean {
    const { news } = this;
    if (!news || this.levelAt < 0 || state[State.size] < 0) return false;
    const at = p * frame.width + this.levelAt;
    const [size, records] = [state[State.size], episode[Slot.affected]];
    const { gravePeriods } = this.tuning;
    state[State.turbulence] +=
      ((frame.rangeRatio[at] || 0) - state[State.turbulence]) / Math.min(records, gravePeriods / 2);
    const moved = Math.abs(Math.log(frame.values[at] / state[State.levelBefore])) >= news.move * size;
    const isTurbulent = Math.log(state[State.turbulence]) >= news.turbulent * size;
    if (records >= gravePeriods / 10 && (moved || isTurbulent)) state[State.isNews] = 1;
    return state[State.isNews] === 1 && !(episode[Slot.traits] & Trait.runningTotal);
  }

  /** Flags the fault unless its drift has been flagged, which takes more records than a daily feed has. */
  private flag(frame: EntityFrame, p: number, size: number, deviations: number, records: number): void {
    const { name: field, index } = this.field;
    if (Number.isNaN(frame.excess[p * frame.width + index])) return;
    const observed = frame.values[p * frame.width + index];
    const detail = `${factorText(Math.exp(size))} the usual ${field}${records > 1 ? ` for ${records} periods` : ''}`;
    const found = { score: Math.max(deviations, this.tuning.flagScore), observed, expected: observed / Math.exp(size) };
    frame.flag(p, { type: 3, check: `${field}-${size < 0 ? 'dip' : 'surge'}`, field, ...found, detail });
  }
}
