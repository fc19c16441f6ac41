import { MOST_PERIODS } from '../../feed/calendar.js';
import type { Check, Lesson, Own } from '../entity/check.js';
import { Presence, type Span } from '../entity/span.js';
import { Column } from '../tally.js';
import { JUMP_STATE_SIZE, Jumps } from './jumps.js';
import type { Level } from './level.js';
import { greater, lesser, quickLog } from './quick-math.js';
import { splitOf, unitOf } from './ratios.js';
import { Seasonal } from './seasonal.js';
import { Tail, tailsFrom } from './tail.js';
import { blankFaulty, tame } from './traces.js';
import { SHARES, type Tuning } from './tuning.js';

/** Recent ranges over usual ones, less 1, at two speeds; and the periods for which the level has stood still. */
const [FAST, SLOW, STILL] = [JUMP_STATE_SIZE, JUMP_STATE_SIZE + 1, JUMP_STATE_SIZE + 2];
enum Trace {
  range,
  jump,
  move,
  wick,
  width,
}

enum Rate {
  fast = 0.15,
  slow = 0.02,
}
/** How far one record lifts the pace and the baseline. */
enum MostTaught {
  expectedRanges = 4,
  /** In a first session. */
  medianRanges = 12,
}
enum Move {
  /** A busy period moves further: its range grows with about this power of its amount. */
  activityPower = 0.25,
  mostTurbulence = 2.5,
  /** No smaller step can be a change of unit. */
  unitStep = 5,
}
/** News moves a price overnight by far more than its minutes suggest, so only a ratio this large is flagged. */
const OVERNIGHT_LIMIT = 0.4;
/** A wrong unit or a split is certain enough to flag before anything is learned. */
const CERTAIN_SCORE = 12;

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
  private readonly ranges: Seasonal;
  private readonly tails: Tail[];
  private readonly jumps: Jumps;
  /** By period, or NaN: the turbulence that the feed layer counts, first as a ratio and then as its log. */
  private readonly tallied = new Float64Array(MOST_PERIODS);

  constructor(
    private readonly tuning: Tuning,
    private readonly level: Level,
    /** The main level is the one that other checks and the feed layer go by. */
    private readonly main: boolean,
  ) {
    const slots = tuning.slots.count;
    this.id = `moves:${level.name}:${level.relative}:${tuning.shape}`;
    this.ranges = new Seasonal(tuning, 0);
    this.jumps = new Jumps(tuning, level);
    const alone = level.first === level.last;
    this.tails = tailsFrom(tuning, slots, this.ranges.end, [
      [SHARES.jump, 0.3],
      [alone ? SHARES.move + SHARES.jump : SHARES.move, 0.22],
      [SHARES.wick, 0.3],
    ]);
    const sizes = { model: slots + 3 * Tail.MODEL_SIZE, memory: this.ranges.end + 3 * Tail.MEMORY_SIZE };
    this.sizes = { ...sizes, state: STILL + 1, trace: Trace.width };
  }

  resume({ state }: Own): void {
    this.jumps.dropPending(state);
  }

  scan(span: Span, own: Own): void {
    const { to, session } = span;
    this.tallied.fill(Number.NaN, span.from, to);
    this.measure(span, own);
    if (this.main) this.shareTurbulence(span);
    if (span.final || (to === session.periods && session.due < to)) this.jumps.flush(span, to - 1, own.state);
  }

  private measure(span: Span, own: Own): void {
    const { from, to, values, width, presence, previous, lag, activity, turbulence, session } = span;
    const { state, model, trace } = own;
    const { level, jumps, main, tallied } = this;
    const { relative, first, last: closing, highest, lowest } = level;
    const halfTick = level.tick / 2;
    const slots = this.tuning.slots.of(session);
    const warm = own.learned >= this.tuning.warmUp;
    const jumpLimit = first === closing ? Infinity : this.tails[0].limit(own);
    const moveLimit = this.tails[1].limit(own);
    const wickLimit = this.tails[2].limit(own);
    const drawn = span.band !== undefined && warm;
    trace.fill(Number.NaN, 0, (to - from) * Trace.width);
    let fast = state[FAST];
    let slow = state[SLOW];
    let still = state[STILL];

    for (let p = from; p < to; p++) {
      const at = p * width;
      const returned = jumps.isBusy(state) && jumps.follow(span, p, state);
      const open = values[at + first];
      const close = values[at + closing];
      const high = values[at + highest];
      const low = values[at + lowest];
      if (presence[p] !== Presence.valid || Number.isNaN(open + close + high + low)) continue;
      const before = previous[p];
      const last = before >= 0 ? values[before + closing] : Number.NaN;
      const elapsed = lag[p];
      const overnight = elapsed === 0 || Number.isNaN(last);
      if (overnight && relative && !returned) this.checkNight(span, p, state, warm);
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
        if (main && usual > 0) turbulence[p] = quickLog(turbulenceOf(within, usual, paced, floor));
        continue;
      }
      const waited = overnight || elapsed + still === 1 ? 1 : Math.sqrt(elapsed + still);
      still = !overnight && within === 0 && close === last ? still + elapsed : 0;
      const jump = Math.abs(open - anchor) * perUnit;
      const move = Math.abs(close - anchor) * perUnit;
      const range = (within + jump) / waited;
      const row = (p - from) * Trace.width;
      const expected = greater(paced, floor);
      const busy = (Move.activityPower * (activity[p] + Math.abs(activity[p]))) / 2;
      const scale = expected * (1 + busy + (busy * busy) / 2);
      const stepScale = scale * waited;
      if (relative && move > Move.unitStep && this.takeUnit(span, p, state, anchor, moveLimit * stepScale)) continue;
      if (usual === 0) {
        trace[row + Trace.range] = range;
        continue;
      }

      const perScale = 1 / stepScale;
      // The longer wick, without a branch that the processor would guess wrong half the time.
      const longer = (high - low + Math.abs(high + low - open - close) - Math.abs(open - close)) / 2;
      const wick = longer * perUnit * perScale * waited;
      trace[row + Trace.range] = lesser(range, MostTaught.expectedRanges * lesser(usual, expected));
      trace[row + Trace.jump] = jump * perScale;
      trace[row + Trace.move] = move * perScale;
      trace[row + Trace.wick] = wick;
      const steps = jump * perScale > jumpLimit || move * perScale > moveLimit;
      if (steps || wick > wickLimit || drawn) {
        this.report(span, p, own, {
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
      const ratio = lesser(range, MostTaught.expectedRanges * expected) / usual - 1;
      fast += Rate.fast * (ratio - fast);
      slow += Rate.slow * (ratio - slow);
    }
    state[FAST] = fast;
    state[SLOW] = slow;
    state[STILL] = still;
  }

  learn(lesson: Lesson, own: Own): void {
    const { next, from, to } = lesson;
    const { model, memory, trace } = own;
    const { ranges } = this;
    blankFaulty(trace, Trace.width, lesson);
    if (model[0] === 0)
      tame(trace, Trace.range, Trace.width, to - from, (median) => [0, MostTaught.medianRanges * median]);
    ranges.learn(memory, lesson, trace, Trace.range, Trace.width);
    const overall = ranges.overall(memory);
    for (let slot = 0; slot < this.tuning.slots.count; slot++) {
      model[slot] = ranges.estimate(memory, next.weekday, slot, overall, 0.3);
    }
    this.tuning.slots.floorEnds(model);
    for (const [i, tail] of this.tails.entries()) tail.learn(own, Trace.jump + i, Trace.width, to - from);
  }

  private shareTurbulence(span: Span): void {
    const { from, to, turbulence } = span;
    const { tallied } = this;
    for (let p = from; p < to; p++) {
      if (Number.isNaN(tallied[p])) continue;
      const logRatio = quickLog(tallied[p]);
      tallied[p] = logRatio;
      turbulence[p] = lesser(logRatio, Move.mostTurbulence);
    }
    span.tallyLogs(Column.moves, tallied);
  }

  private report(span: Span, p: number, own: Own, measured: Measured): void {
    const { steps, anchor, wick, scale, stepScale } = measured;
    const wickLimit = this.tails[2].limit(own);
    if (steps) this.flagStep(span, p, own, measured);
    else if (wick > wickLimit) this.flagWick(span, p, own.model, wick, wickLimit * scale);
    if (!span.band) return;
    const { low, high } = this.jumps.range(anchor, this.tails[1].limit(own) * stepScale);
    span.band(p, this.level.name, anchor, low, high);
  }

  private takeUnit(span: Span, p: number, state: Float64Array, anchor: number, limit: number): boolean {
    const close = span.values[p * span.width + this.level.last];
    if (unitOf(close / anchor) === undefined) return false;
    this.jumps.take(span, p, state, anchor, close, CERTAIN_SCORE, Math.min(1, limit) || 1);
    return true;
  }

  private flagWick(span: Span, p: number, model: Float32Array, wick: number, limit: number): void {
    const { first, last, highest, lowest } = this.level;
    const [open, close, high, low] = [first, last, highest, lowest].map((field) => span.values[p * span.width + field]);
    const [top, bottom] = [Math.max(open, close), Math.min(open, close)];
    const score = this.tails[2].score(model, wick);
    if (high - top > bottom - low) this.flagTick(span, p, highest, top, score, limit);
    else this.flagTick(span, p, lowest, bottom, score, limit);
  }

  private checkNight(span: Span, p: number, state: Float64Array, warm: boolean): void {
    if (span.previous[p] < 0) return;
    const last = span.values[span.previous[p] + this.level.last];
    const open = span.values[p * span.width + this.level.first];
    const step = Math.abs(open - last) / Math.min(open, last);
    if (!(step > OVERNIGHT_LIMIT)) return;
    const certain = unitOf(open / last) !== undefined || splitOf(open / last) !== undefined;
    const score = certain ? CERTAIN_SCORE : this.tuning.flagScore * (1 + Math.log(step / OVERNIGHT_LIMIT));
    if (certain || warm) this.jumps.take(span, p, state, last, open, score, OVERNIGHT_LIMIT);
  }

  private flagStep(span: Span, p: number, own: Own, { anchor, jump, move, stepScale }: Measured): void {
    const { level, tails } = this;
    const byJump = level.first === level.last ? 0 : tails[0].score(own.model, jump);
    const byMove = tails[1].score(own.model, move);
    const score = Math.max(byJump, byMove);
    const limit = tails[byJump > byMove ? 0 : 1].limit(own) * stepScale;
    // The open strayed and the close is back already.
    if (move < jump / 2) this.flagTick(span, p, level.first, anchor, score, limit);
    else {
      const value = span.values[p * span.width + (byJump > byMove ? level.first : level.last)];
      this.jumps.take(span, p, own.state, anchor, value, score, limit);
    }
  }

  private flagTick(span: Span, p: number, field: number, expected: number, score: number, limit: number): void {
    const observed = span.values[p * span.width + field];
    const detail = this.jumps.describe(expected, observed);
    const found = { score, observed, expected, ...this.jumps.range(expected, limit), detail };
    span.flag(p, { type: 3, check: 'bad-tick', field: this.tuning.feed.fields[field].name, ...found });
  }
}

/** A range over the one expected. A range of zero is common, and must not give an infinite log. */
const turbulenceOf = (range: number, usual: number, paced: number, floor: number): number =>
  (range + floor + 0.05 * usual) / (paced + floor);
