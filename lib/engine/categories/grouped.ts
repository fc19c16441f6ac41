import type { Field } from '../../feed/feed.js';
import { pushTo } from '../../feed/lists.js';
import { Seasonal } from '../adaptive/seasonal.js';
import { Tail } from '../adaptive/tail.js';
import { blankFaulty } from '../adaptive/traces.js';
import type { Tuning } from '../adaptive/tuning.js';
import type { Check, CheckState } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import type { TrainingWindow } from '../entity/training.js';
import { textOf } from './texts.js';

/** The values of the category that one entity has baselines for. */
const MOST_GROUPS = 32;
/**
 * A group's place in the model and in the memory. Both start with its tag. Its swing is how far it strays from its
 * mean, and its deviation how far from what the time of day suggests. That is learned for all groups, in swings.
 */
const [MEAN, SWING, DEVIATION, MODEL_WIDTH] = [1, 2, 3, 4];
const [SUM, WEIGHT, SWINGS, DEVIATIONS, STRAYED, MEMORY_WIDTH] = [1, 2, 3, 4, 5, 6];
const [TAG, LOG, Z, FLAGGED, TRACE_WIDTH] = [0, 1, 2, 3, 4];
const SLOTS_AT = MOST_GROUPS * MODEL_WIDTH;

const FEWEST_RECORDS = 10;
const LEAST_LIMIT = 4;
/** A deviation is at least this share of the value, so that a group that never varies may still do so a little. */
const LEAST_DEVIATION = 0.02;
const FLAG_SHARE = 0.2;

/** Logarithmic for large values, and defined for zero and below. */
const squeeze = (value: number): number => Math.sign(value) * Math.log1p(Math.abs(value));
const stretch = (log: number): number => Math.sign(log) * Math.expm1(Math.min(Math.abs(log), 700));

/** As much of a category's code as a 32-bit float holds, and never 0. */
const tagOf = (code: number): number => (code % 0xffffff) + 1;

function placeOf(numbers: Float32Array, width: number, tag: number): number {
  for (let at = 0; at < MOST_GROUPS * width; at += width) if (numbers[at] === tag) return at;
  return -1;
}

/** Type 4: a field against what the entity usually reports for the record's category, at that time of day. */
export class GroupedCheck implements Check {
  readonly id: string;
  readonly sizes;
  private readonly effects: Seasonal;
  private readonly tail: Tail;

  constructor(
    private readonly tuning: Tuning,
    private readonly field: Field,
    private readonly group: Field,
  ) {
    const tailAt = SLOTS_AT + tuning.slots.count;
    this.id = `grouped:${field.name}:${group.name}:${tuning.shape}`;
    this.effects = new Seasonal(tuning, MOST_GROUPS * MEMORY_WIDTH);
    this.tail = new Tail(tuning, tailAt, this.effects.end, FLAG_SHARE, 0.17);
    this.sizes = { model: tailAt + Tail.MODEL_SIZE, memory: this.effects.end + Tail.MEMORY_SIZE, trace: TRACE_WIDTH };
  }

  scan(frame: EntityFrame, checkState: CheckState): void {
    const { model, trace, learned } = checkState;
    const { from, to, values, width, presence } = frame;
    const { name: field, index } = this.field;
    const slots = this.tuning.slots.of(frame.session);
    const limit = Math.max(LEAST_LIMIT, this.tail.limit(checkState));
    trace.fill(Number.NaN, 0, (to - from) * TRACE_WIDTH);
    for (let p = from; p < to; p++) {
      const observed = values[p * width + index];
      const code = values[p * width + this.group.index];
      if (presence[p] !== Presence.valid || Number.isNaN(observed + code)) continue;
      const row = (p - from) * TRACE_WIDTH;
      const log = squeeze(observed);
      trace[row + TAG] = tagOf(code);
      trace[row + LOG] = log;
      const at = placeOf(model, MODEL_WIDTH, trace[row + TAG]);
      if (at < 0) continue;
      const centre = model[at + MEAN] + model[at + SWING] * model[SLOTS_AT + slots[p]];
      const reach = limit * model[at + DEVIATION];
      const z = Math.abs(log - centre) / model[at + DEVIATION];
      // The first sessions' deviations are guesses, and would teach the tail a wrong scale.
      if (learned >= 2) trace[row + Z] = z;
      if (z <= limit && !(frame.band && limit < Infinity)) continue;
      const [expected, low, high] = [centre, centre - reach, centre + reach].map(stretch);
      frame.band?.(p, field, expected, low, high);
      if (z <= limit) continue;
      trace[row + FLAGGED] = 1;
      const score = Math.max(this.tuning.flagScore, this.tail.score(model, z));
      const detail = `an unusual ${field} for ${this.group.name} ${textOf(frame, code)}`;
      frame.flag(p, { type: 4, check: `${field}-outlier`, field, score, observed, expected, low, high, detail });
    }
  }

  learn(training: TrainingWindow, checkState: CheckState): void {
    const { session, next, from, to } = training;
    const { model, memory, trace } = checkState;
    const { effects, tuning } = this;
    const slots = tuning.slots.of(session);
    blankFaulty(trace, TRACE_WIDTH, training);
    const rowsByTag = new Map<number, number[]>();
    for (let row = 0; row < (to - from) * TRACE_WIDTH; row += TRACE_WIDTH) {
      const tag = trace[row + TAG];
      if (!Number.isNaN(tag)) pushTo(rowsByTag, tag, row);
    }
    if (rowsByTag.size === 0) return;
    effects.fade(memory);
    for (let at = 0; at < MOST_GROUPS * MEMORY_WIDTH; at += MEMORY_WIDTH) {
      for (const part of [SUM, WEIGHT, SWINGS, DEVIATIONS]) memory[at + part] *= tuning.retention;
    }
    const slotOf = (row: number) => slots[from + row / TRACE_WIDTH];
    for (const [tag, all] of rowsByTag) {
      const at = admit(memory, tag);
      if (at < 0) continue;
      let rows = all.filter((row) => trace[row + FLAGGED] !== 1);
      memory[at + STRAYED] = rows.length < all.length / 2 ? memory[at + STRAYED] + 1 : 0;
      // A lasting change is no tail of the old baseline, and in the end it is the new one.
      if (memory[at + STRAYED] > 0) for (const row of all) trace[row + Z] = Number.NaN;
      if (memory[at + STRAYED] >= tuning.feed.settings.incidents.newNormalAfterSessions) {
        memory.fill(0, at + SUM, at + MEMORY_WIDTH);
        rows = all;
      }
      for (const row of rows) memory[at + SUM] += trace[row + LOG];
      memory[at + WEIGHT] += rows.length;
      const mean = memory[at + SUM] / memory[at + WEIGHT];
      for (const row of rows) memory[at + SWINGS] += Math.abs(trace[row + LOG] - mean);
      const swing = memory[at + SWINGS] / memory[at + WEIGHT];
      for (const row of rows) {
        const off = trace[row + LOG] - mean;
        memory[at + DEVIATIONS] += Math.abs(off - swing * model[SLOTS_AT + slotOf(row)]);
        if (swing > 0) effects.add(memory, effects.dayAt(session.weekday), slotOf(row), off / swing);
      }
    }
    this.tail.learn(checkState, Z, TRACE_WIDTH, to - from);
    this.publish(model, memory, next.weekday);
  }

  private publish(model: Float32Array, memory: Float32Array, weekday: number): void {
    const tick = this.field.tick ?? (this.field.type === 'integer' ? 1 : 0);
    model.fill(0, 0, SLOTS_AT);
    for (let group = 0; group < MOST_GROUPS; group++) {
      const [tag, sum, weight, swings, deviations] = memory.subarray(group * MEMORY_WIDTH);
      if (weight < FEWEST_RECORDS) continue;
      const size = Math.abs(stretch(sum / weight));
      const least = Math.max(LEAST_DEVIATION * size, tick / 3, 1e-9) / (1 + size);
      const deviation = Math.max(least, (1.25 * deviations) / (weight - 1));
      model.set([tag, sum / weight, swings / weight, deviation], group * MODEL_WIDTH);
    }
    for (let slot = 0; slot < this.tuning.slots.count; slot++) {
      model[SLOTS_AT + slot] = this.effects.estimate(memory, weekday, slot, 0, 1);
    }
  }
}

/** A group's place in the memory. A new one takes the place of one that is all but forgotten, if there is any. */
function admit(memory: Float32Array, tag: number): number {
  const known = placeOf(memory, MEMORY_WIDTH, tag);
  if (known >= 0) return known;
  for (let at = 0; at < MOST_GROUPS * MEMORY_WIDTH; at += MEMORY_WIDTH) {
    if (memory[at + WEIGHT] >= 0.5) continue;
    memory.fill(0, at, at + MEMORY_WIDTH);
    memory[at] = tag;
    return at;
  }
  return -1;
}
