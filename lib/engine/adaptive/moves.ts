import { MOST_PERIODS } from '../../feed/calendar.js';
import type { Check, CheckState } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import type { TrainingWindow } from '../entity/training.js';
import { histogramOf } from '../tally.js';
import { JUMP_STATE_SIZE, Jumps } from './jumps.js';
import type { Level } from './level.js';
import { greater, lesser, quickLog } from './quick-math.js';
import { unitOf } from './ratios.js';
import { Seasonal } from './seasonal.js';
import { Tail, tailsFrom } from './tail.js';
import { Move, Share } from './thresholds.js';
import { blankFaulty, winsorize } from './traces.js';
import type { Tuning } from './tuning.js';

/** Recent ranges over usual ones, less 1, at two speeds; and the periods for which the level has stood still. */
const [FAST, SLOW, STILL] = [JUMP_STATE_SIZE, JUMP_STATE_SIZE + 1, JUMP_STATE_SIZE + 2];
enum Trace {
  range,
  jump,
  move,
  wick,
  width,
}

/** One record's distances. The jump and the move are in units of `stepScale`, and the wick in units of `scale`. */
interface Measured {
  /** Whether the jump or the move is past its limit. */
  steps: boolean;
  anchor: number;
  jump: number;
  move: number;
  wick: number;
  scale: number;
  stepScale: number;
}

/**
 * Watches a level, such as a price. Three distances are measured against the range expected at this time of day and
 * at today's pace: the jump from the last close to the open, the move to the close, and the wick beyond both.
 */
export class MoveCheck implements Check {
  readonly id: string;
  readonly sizes;
  readonly fieldName: string;
  private readonly ranges: Seasonal;
  private readonly tails: Tail[];
  private readonly jumps: Jumps;
  /** By period, or NaN: the turbulence that is tallied, first as a ratio and then as its log. */
  private readonly tallied = new Float64Array(MOST_PERIODS);

  constructor(
    private readonly tuning: Tuning,
    private readonly level: Level,
    /** Whether it is the level that goes with an amount. */
    private readonly paired: boolean,
  ) {
    const slots = tuning.slots.count;
    this.id = `moves:${level.name}:${level.relative}:${tuning.shape}`;
    this.fieldName = level.name;
    this.ranges = new Seasonal(tuning, 0);
    this.jumps = new Jumps(tuning, level);
    const alone = level.first === level.last;
    this.tails = tailsFrom(tuning, slots, this.ranges.end, [
      [Share.jump, 0.3],
      [alone ? Share.move + Share.jump : Share.move, 0.22],
      [Share.wick, 0.3],
    ]);
    const sizes = { model: slots + 3 * Tail.MODEL_SIZE, memory: this.ranges.end + 3 * Tail.MEMORY_SIZE };
    this.sizes = { ...sizes, state: STILL + 1, trace: Trace.width };
  }

  /** The largest ordinary move, in expected ranges, where a session has some periods. */
  limit(checkState: CheckState, periods: number): number {
    const learned = this.tails[1].limit(checkState);
    const isBlind = learned === Infinity && checkState.learned > 0;
    return isBlind && periods >= Move.periodsWhileWarming ? Move.limitWhileWarming : learned;
  }

  /** The usual range of a period, over all times of day. */
  usualRange({ model }: CheckState): number {
    const { count } = this.tuning.slots;
    return model.subarray(0, count).reduce((sum, range) => sum + range, 0) / count;
  }

  resume({ state }: CheckState): void {
    this.jumps.dropPending(state);
  }

  scan(frame: EntityFrame, checkState: CheckState): void {
    const { to, session } = frame;
    this.tallied.fill(Number.NaN, frame.from, to);
    this.measure(frame, checkState);
    this.shareTurbulence(frame);
    if (frame.final || (to === session.periods && session.due < to)) this.jumps.flush(frame, to - 1, checkState.state);
  }

  private measure(frame: EntityFrame, checkState: CheckState): void {
    const {
      from,
      to,
      values,
      width,
      presence,
      previous,
      lag,
      activity,
      turbulence,
      rangeRatio,
      expectedRange,
      session,
    } = frame;
    const { state, model, trace } = checkState;
    const { level, jumps, paired, tallied } = this;
    const { relative, first, last: closing, highest, lowest } = level;
    const activityPower = paired ? Move.activityPower : 0;
    const halfTick = level.tick / 2;
    const slots = this.tuning.slots.of(session);
    const warm = checkState.learned >= this.tuning.warmUp;
    const fastest = warm ? Move.fastest : Infinity;
    const jumpLimit = first === closing ? Infinity : this.tails[0].limit(checkState);
    const moveLimit = this.tails[1].limit(checkState);
    const wickLimit = this.tails[2].limit(checkState);
    const drawn = frame.band !== undefined && warm;
    trace.fill(Number.NaN, 0, (to - from) * Trace.width);
    let fast = state[FAST];
    let slow = state[SLOW];
    let still = state[STILL];

    for (let p = from; p < to; p++) {
      const at = p * width;
      rangeRatio[at + closing] = Number.NaN;
      const returned = jumps.isBusy(state) && jumps.follow(frame, p, state);
      const open = values[at + first];
      const close = values[at + closing];
      const high = values[at + highest];
      const low = values[at + lowest];
      if (presence[p] !== Presence.valid || Number.isNaN(open + close + high + low)) continue;
      const before = previous[p];
      const last = before >= 0 ? values[before + closing] : Number.NaN;
      const elapsed = lag[p];
      const overnight = elapsed === 0 || Number.isNaN(last);
      if (overnight && relative && !returned) this.checkNight(frame, p, state, warm);
      const anchor = overnight || returned ? open : last;
      // Distances are shares of the anchor, or of the lower end of a steep fall, so that a halving is as far as a doubling.
      const steep = open < 0.9 * anchor || close < 0.9 * anchor;
      const perUnit = relative ? 1 / (steep ? lesser(open, close) : anchor) : 1;
      const usual = model[slots[p]];
      const floor = relative ? lesser(halfTick * perUnit, usual) : halfTick;
      const paced = usual * (1 + (fast + slow) / 2);
      const within = (high - low) * perUnit;
      // One test and not three, each of which the processor would often guess wrong.
      const change = overnight
        ? 1
        : Math.abs(close - last) + Math.abs(high - values[before + highest]) + Math.abs(low - values[before + lowest]);
      if (change === 0) {
        // A frozen feed must not make its thaw look like a jump.
        still += elapsed;
        if (paired && usual > 0) turbulence[p] = quickLog(turbulenceOf(within, usual, paced, floor));
        continue;
      }
      const waited = overnight || elapsed + still === 1 ? 1 : Math.sqrt(elapsed + still);
      still = !overnight && within === 0 && close === last ? still + elapsed : 0;
      const jump = Math.abs(open - anchor) * perUnit;
      const move = Math.abs(close - anchor) * perUnit;
      const range = (within + jump) / waited;
      const row = (p - from) * Trace.width;
      const expected = greater(paced, floor);
      const busy = (activityPower * (activity[p] + Math.abs(activity[p]))) / 2;
      const scale = expected * (1 + busy + (busy * busy) / 2);
      const stepScale = scale * waited;
      expectedRange[at + closing] = scale;
      if (relative && move > Move.unitStep && this.takeUnit(frame, p, state, anchor, moveLimit * stepScale)) continue;
      if (usual === 0) {
        trace[row + Trace.range] = range;
        continue;
      }

      rangeRatio[at + closing] = range / greater(usual, floor);
      const perScale = 1 / stepScale;
      // The longer wick, without a branch that the processor would guess wrong half the time.
      const longer = (high - low + Math.abs(high + low - open - close) - Math.abs(open - close)) / 2;
      const wick = longer * perUnit * perScale * waited;
      trace[row + Trace.range] = lesser(range, Move.mostTaught * lesser(usual, expected));
      trace[row + Trace.jump] = jump * perScale;
      trace[row + Trace.move] = move * perScale;
      trace[row + Trace.wick] = wick;
      const steps = jump * perScale > jumpLimit || move * perScale > moveLimit;
      if (steps || wick > wickLimit || drawn) {
        this.report(frame, p, checkState, {
          steps,
          anchor,
          jump: jump * perScale,
          move: move * perScale,
          wick,
          scale,
          stepScale,
        });
      }
      // The range within the period, so that a step in the whole feed does not pass for a moving market.
      tallied[p] = turbulenceOf(highest === lowest ? range : within, usual, paced, floor);
      const ratio = lesser(lesser(range, Move.mostTaught * expected) / usual, fastest) - 1;
      fast += Move.fastRate * (ratio - fast);
      slow += Move.slowRate * (ratio - slow);
    }
    state[FAST] = fast;
    state[SLOW] = slow;
    state[STILL] = still;
  }

  learn(training: TrainingWindow, checkState: CheckState): void {
    const { next, from, to } = training;
    const { model, memory, trace } = checkState;
    const { ranges } = this;
    blankFaulty(trace, Trace.width, training);
    if (model[0] === 0)
      winsorize(trace, Trace.range, Trace.width, to - from, (median) => [0, Move.mostTaughtAtFirst * median]);
    ranges.learn(memory, training, trace, Trace.range, Trace.width);
    const overall = ranges.overall(memory);
    for (let slot = 0; slot < this.tuning.slots.count; slot++) {
      model[slot] = ranges.estimate(memory, next.weekday, slot, overall, 0.3);
    }
    this.tuning.slots.floorEnds(model);
    for (const [i, tail] of this.tails.entries()) tail.learn(checkState, Trace.jump + i, Trace.width, to - from);
  }

  private shareTurbulence(frame: EntityFrame): void {
    const { from, to, turbulence } = frame;
    const { tallied } = this;
    for (let p = from; p < to; p++) {
      if (Number.isNaN(tallied[p])) continue;
      const logRatio = quickLog(tallied[p]);
      tallied[p] = logRatio;
      if (this.paired) turbulence[p] = lesser(logRatio, Move.mostTurbulence);
    }
    frame.tallyLogs(histogramOf(this.level.last), tallied);
  }

  private report(frame: EntityFrame, p: number, checkState: CheckState, measured: Measured): void {
    const { steps, anchor, wick, scale, stepScale } = measured;
    const wickLimit = this.tails[2].limit(checkState);
    if (steps) this.flagStep(frame, p, checkState, measured);
    else if (wick > wickLimit) this.flagWick(frame, p, checkState.model, wick, wickLimit * scale);
    if (!frame.band) return;
    const { low, high } = this.jumps.range(anchor, this.tails[1].limit(checkState) * stepScale);
    frame.band(p, this.level.name, anchor, low, high);
  }

  private takeUnit(frame: EntityFrame, p: number, state: Float64Array, anchor: number, limit: number): boolean {
    const close = frame.values[p * frame.width + this.level.last];
    if (unitOf(close / anchor) === undefined) return false;
    this.jumps.take(frame, p, state, anchor, close, Move.certainScore, Math.min(1, limit) || 1);
    return true;
  }

  private flagWick(frame: EntityFrame, p: number, model: Float32Array, wick: number, limit: number): void {
    const { first, last, highest, lowest } = this.level;
    const [open, close, high, low] = [first, last, highest, lowest].map(
      (field) => frame.values[p * frame.width + field],
    );
    const [top, bottom] = [Math.max(open, close), Math.min(open, close)];
    const score = this.tails[2].score(model, wick);
    if (high - top > bottom - low) this.flagTick(frame, p, highest, top, score, limit);
    else this.flagTick(frame, p, lowest, bottom, score, limit);
  }

  private checkNight(frame: EntityFrame, p: number, state: Float64Array, warm: boolean): void {
    if (frame.previous[p] < 0) return;
    const last = frame.values[frame.previous[p] + this.level.last];
    const open = frame.values[p * frame.width + this.level.first];
    const step = Math.abs(open - last) / Math.min(open, last);
    if (!(step > Move.overnight)) return;
    const certain = unitOf(open / last) !== undefined || this.tuning.preset.splitOf?.(open / last) !== undefined;
    const score = certain ? Move.certainScore : this.tuning.flagScore * (1 + Math.log(step / Move.overnight));
    if (certain || warm) this.jumps.take(frame, p, state, last, open, score, Move.overnight);
  }

  private flagStep(
    frame: EntityFrame,
    p: number,
    checkState: CheckState,
    { anchor, jump, move, stepScale }: Measured,
  ): void {
    const { level, tails } = this;
    const byJump = level.first === level.last ? 0 : tails[0].score(checkState.model, jump);
    const byMove = tails[1].score(checkState.model, move);
    const score = Math.max(byJump, byMove);
    const limit = tails[byJump > byMove ? 0 : 1].limit(checkState) * stepScale;
    // The open strayed and the close is back already.
    if (move < jump / 2) this.flagTick(frame, p, level.first, anchor, score, limit);
    else {
      const value = frame.values[p * frame.width + (byJump > byMove ? level.first : level.last)];
      this.jumps.take(frame, p, checkState.state, anchor, value, score, limit);
    }
  }

  private flagTick(frame: EntityFrame, p: number, field: number, expected: number, score: number, limit: number): void {
    const observed = frame.values[p * frame.width + field];
    const detail = this.jumps.describe(expected, observed);
    const found = { score, observed, expected, ...this.jumps.range(expected, limit), detail };
    frame.flag(p, { type: 3, check: 'bad-tick', field: this.tuning.feed.fields[field].name, ...found });
  }
}

/** A range over the one expected. A range of zero is common, and must not give an infinite log. */
const turbulenceOf = (range: number, usual: number, paced: number, floor: number): number =>
  (range + floor + 0.05 * usual) / (paced + floor);
