import type { Check, Lesson, Own } from '../entity/check.js';
import { Presence, type Span } from '../entity/span.js';
import { binOf, Column } from '../tally.js';
import { JUMP_STATE_SIZE, Jumps } from './jumps.js';
import type { Level } from './level.js';
import { splitOf, unitOf } from './ratios.js';
import { Seasonal } from './seasonal.js';
import { blankFaulty, Tail, tailsFrom } from './tail.js';
import { SHARES, type Tuning } from './tuning.js';

/** Recent ranges over usual ones, less 1, at two speeds; and the periods for which the level has stood still. */
const [FAST, SLOW, STILL] = [JUMP_STATE_SIZE, JUMP_STATE_SIZE + 1, JUMP_STATE_SIZE + 2];
const [RANGE, JUMP, MOVE, WICK, TRACE_WIDTH] = [0, 1, 2, 3, 4];

const FAST_RATE = 0.15;
const SLOW_RATE = 0.02;
/** One record lifts the pace and the baseline by no more than this many times its expected range. */
const MOST_TAUGHT = 4;
/** A busy period moves further: its range grows with this power of its amount. */
const ACTIVITY_POWER = 0.25;
const MOST_TURBULENCE = 2.5;
/** News moves a price overnight by far more than its minutes suggest, so only a ratio this large is flagged. */
const OVERNIGHT_LIMIT = 0.4;
/** A wrong unit or a split is certain enough to flag before anything is learned. */
const CERTAIN_SCORE = 12;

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
    this.sizes = { ...sizes, state: STILL + 1, trace: TRACE_WIDTH };
  }

  scan(span: Span, own: Own): void {
    const { from, to, values, width, presence, previous, lag, activity, session } = span;
    const { state, model, trace } = own;
    const { level, jumps } = this;
    const { relative } = level;
    const slots = this.tuning.slots.of(session);
    const warm = own.learned >= this.tuning.warmUp;
    const jumpLimit = warm && level.first !== level.last ? this.tails[0].limit(model) : Infinity;
    const moveLimit = warm ? this.tails[1].limit(model) : Infinity;
    const wickLimit = warm ? this.tails[2].limit(model) : Infinity;
    trace.fill(Number.NaN, 0, (to - from) * TRACE_WIDTH);

    for (let p = from; p < to; p++) {
      const at = p * width;
      const open = presence[p] === Presence.valid ? values[at + level.first] : Number.NaN;
      const returned = jumps.isBusy(state) && jumps.follow(span, p, state, open);
      const close = values[at + level.last];
      const high = values[at + level.highest];
      const low = values[at + level.lowest];
      if (Number.isNaN(open + close + high + low)) continue;
      const before = previous[p];
      const last = before >= 0 ? values[before + level.last] : Number.NaN;
      const overnight = lag[p] === 0 || Number.isNaN(last);
      if (overnight && relative && !returned && !Number.isNaN(last)) this.checkNight(span, p, state, last, open, warm);
      if (overnight) state[STILL] = 0;
      else if (close === last && high === values[before + level.highest] && low === values[before + level.lowest]) {
        // A frozen feed must not make its thaw look like a jump.
        state[STILL] += lag[p];
        if (this.main && high === low && model[slots[p]] > 0)
          span.turbulence[p] = this.stillness(model[slots[p]], close);
        continue;
      }

      const anchor = overnight || returned ? open : last;
      const waited = Math.sqrt(overnight ? 1 : lag[p] + state[STILL]);
      state[STILL] = high === low && close === last ? state[STILL] + lag[p] : 0;
      const top = Math.max(open, close);
      const bottom = Math.min(open, close);
      const jump = distance(anchor, open, relative);
      const move = distance(anchor, close, relative);
      const upper = distance(top, high, relative);
      const lower = distance(low, bottom, relative);
      const usual = model[slots[p]];
      const pace = 1 + (state[FAST] + state[SLOW]) / 2;
      const floor = relative ? Math.min(level.tick / 2 / close, usual) : level.tick / 2;
      const busy = activity[p] > 0 ? Math.exp(ACTIVITY_POWER * activity[p]) : 1;
      const scale = Math.max(usual * pace, floor) * busy;
      const stepScale = scale * waited;
      const wick = Math.max(upper, lower);
      let range = (distance(low, high, relative) + jump) / waited;
      const row = (p - from) * TRACE_WIDTH;

      const unit = relative && move > 5 && unitOf(close / anchor) !== undefined;
      if (unit) jumps.take(span, p, state, anchor, close, CERTAIN_SCORE, Math.min(1, moveLimit * stepScale) || 1);
      if (usual > 0 && !unit) {
        trace[row + JUMP] = jump / stepScale;
        trace[row + MOVE] = move / stepScale;
        trace[row + WICK] = wick / scale;
        if (jump > jumpLimit * stepScale || move > moveLimit * stepScale) {
          this.flagStep(span, p, own, anchor, jump / stepScale, move / stepScale, stepScale);
        } else if (wick > wickLimit * scale) {
          const [field, from] = upper > lower ? [level.highest, top] : [level.lowest, bottom];
          this.flagTick(span, p, field, from, this.tails[2].score(model, wick / scale), wickLimit * scale);
        }
        if (warm && span.band) {
          const { low, high } = jumps.range(anchor, moveLimit * stepScale);
          span.band(p, level.name, anchor, low, high);
        }
        if (this.main) {
          // A range within the period, so that a step in the whole feed does not pass for a moving market.
          const within = level.highest === level.lowest ? range : distance(low, high, relative);
          const turbulence = Math.log((within + floor + usual / 20) / (usual * pace + floor));
          span.turbulence[p] = Math.min(turbulence, MOST_TURBULENCE);
          span.tally[span.tallyAt(p) + Column.moves + binOf(turbulence)]++;
        }
        range = Math.min(range, MOST_TAUGHT * Math.max(usual * pace, floor));
        state[FAST] += FAST_RATE * (range / usual - 1 - state[FAST]);
        state[SLOW] += SLOW_RATE * (range / usual - 1 - state[SLOW]);
      }
      if (!unit) trace[row + RANGE] = usual > 0 ? Math.min(range, MOST_TAUGHT * usual) : range;
    }
    if (span.final || (to === session.periods && session.due < to)) jumps.flush(span, to - 1, state);
  }

  learn({ session, next, from, to, faulty }: Lesson, own: Own): void {
    const { model, memory, trace } = own;
    const { ranges } = this;
    const slots = this.tuning.slots.of(session);
    const dayAt = ranges.dayAt(session.weekday);
    blankFaulty(trace, TRACE_WIDTH, faulty, from, to);
    ranges.fade(memory);
    for (let p = from; p < to; p++) {
      const range = trace[(p - from) * TRACE_WIDTH + RANGE];
      if (!Number.isNaN(range)) ranges.add(memory, dayAt, slots[p], range);
    }
    const overall = ranges.overall(memory);
    for (let slot = 0; slot < this.tuning.slots.count; slot++) {
      model[slot] = ranges.estimate(memory, next.weekday, slot, overall, 0.3);
    }
    this.tuning.slots.floorEnds(model);
    for (const [i, tail] of this.tails.entries()) tail.learn(own, JUMP + i, TRACE_WIDTH, to - from);
  }

  private stillness(usual: number, close: number): number {
    const floor = this.level.relative ? Math.min(this.level.tick / 2 / close, usual) : this.level.tick / 2;
    return Math.log((floor + usual / 20) / (usual + floor));
  }

  private checkNight(span: Span, p: number, state: Float64Array, last: number, open: number, warm: boolean): void {
    const step = distance(last, open, true);
    if (step <= OVERNIGHT_LIMIT) return;
    const certain = unitOf(open / last) !== undefined || splitOf(open / last) !== undefined;
    const score = certain ? CERTAIN_SCORE : this.tuning.flagScore * (1 + Math.log(step / OVERNIGHT_LIMIT));
    if (certain || warm) this.jumps.take(span, p, state, last, open, score, OVERNIGHT_LIMIT);
  }

  private flagStep(span: Span, p: number, own: Own, anchor: number, jump: number, move: number, scale: number): void {
    const { level, tails } = this;
    const byJump = level.first === level.last ? 0 : tails[0].score(own.model, jump);
    const byMove = tails[1].score(own.model, move);
    const score = Math.max(byJump, byMove);
    const limit = tails[byJump > byMove ? 0 : 1].limit(own.model) * scale;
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

/** How far apart two values are: as a share of the smaller, or plainly. */
const distance = (a: number, b: number, relative: boolean): number =>
  relative ? Math.abs(a - b) / Math.min(a, b) : Math.abs(a - b);
