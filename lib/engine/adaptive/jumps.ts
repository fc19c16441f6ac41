import { type EntityFrame, type Finding, Presence } from '../entity/frame.js';
import type { Level } from './level.js';
import { factorText, unitOf } from './ratios.js';
import type { Tuning } from './tuning.js';

enum State {
  /** A jump that waits for the next record to show what it is. */
  pendingTime,
  pendingScore,
  pendingFrom,
  pendingTo,
  pendingLimit,
  /** The latest lasting jump: its size, when it was, and for a wrong unit how long it has held. */
  shift,
  shiftTime,
  unitPeriods,
  size,
}
export const JUMP_STATE_SIZE = State.size;

/** A jump is undone by one that leaves no more than this share of it. */
const UNDONE = 0.35;
/** Periods to wait for the next record before a jump is reported without it. */
const PATIENCE = 5;

/** Names the jumps of a level: wrong unit, split, bad tick or level shift. Each is one glitch, and its return is none. */
export class Jumps {
  constructor(
    private readonly tuning: Tuning,
    private readonly level: Level,
  ) {}

  /** Whether `follow` has anything to do. */
  isBusy(state: Float64Array): boolean {
    return state[State.pendingTime] !== 0 || state[State.unitPeriods] !== 0;
  }

  /** Takes a surprising step. `limit` is the largest ordinary one. */
  take(
    frame: EntityFrame,
    p: number,
    state: Float64Array,
    from: number,
    to: number,
    score: number,
    limit: number,
  ): void {
    const { name: field, relative } = this.level;
    const found = { type: 3, field, score, observed: to, expected: from, ...this.range(from, limit) } as const;
    const step = this.stepOf(from, to);
    const unit = relative ? unitOf(to / from) : undefined;
    const undone =
      Math.abs(step + state[State.shift]) <= (state[State.unitPeriods] ? 0.1 : UNDONE) * Math.abs(state[State.shift]);
    if (undone) {
      const check = state[State.unitPeriods] ? 'wrong-unit' : 'level-shift';
      frame.flag(p, { ...found, check, explanation: this.returnOf(state[State.shiftTime]) });
      this.endUnit(frame, p, state);
      state[State.shift] = 0;
      return;
    }
    const overnight = frame.lag[p] === 0 || frame.session.due === 1;
    const split =
      relative && overnight && !this.tuning.feed.calendar.neverCloses
        ? this.tuning.preset.splitOf?.(to / from)
        : undefined;
    if (unit) this.beginUnit(frame, p, state, found, unit, overnight);
    else if (split) frame.flag(p, { ...found, check: 'split', detail: `probable ${split} split` });
    else state.set([frame.session.starts[p], score, from, to, limit], State.pendingTime);
  }

  /** Settles a waiting jump by a period's record, if it has one. Returns whether that record is the jump's return. */
  follow(frame: EntityFrame, p: number, state: Float64Array): boolean {
    const value = frame.presence[p] === Presence.valid ? frame.values[p * frame.width + this.level.first] : Number.NaN;
    const { starts, due, periods } = frame.session;
    if (state[State.unitPeriods] && p < due) this.ageUnit(frame, p, state);
    const time = state[State.pendingTime];
    if (time === 0) return false;
    const waited = starts[p] - time >= PATIENCE * this.tuning.feed.period || p === periods - 1;
    if (Number.isNaN(value) && !waited) return false;
    const [from, to] = [state[State.pendingFrom], state[State.pendingTo]];
    const returned = Math.abs(this.stepOf(from, value)) <= UNDONE * Math.abs(this.stepOf(from, to));
    const finding = this.settle(frame, p, state, returned ? 'bad-tick' : 'level-shift', frame.sourceBefore(p));
    if (returned) {
      const back = { observed: value, expected: to, ...this.range(to, state[State.pendingLimit]) };
      frame.flag(p, { ...finding, ...back, detail: undefined, explanation: this.returnOf(time) });
    }
    return returned;
  }

  dropPending(state: Float64Array): void {
    state[State.pendingTime] = 0;
  }

  /** Reports a jump that no record will follow. */
  flush(frame: EntityFrame, p: number, state: Float64Array): void {
    if (state[State.pendingTime] !== 0) this.settle(frame, p, state, 'level-shift', frame.sourceBefore(p + 1));
  }

  range(centre: number, limit: number): { low: number; high: number } {
    if (this.level.relative) return { low: centre / (1 + limit), high: centre * (1 + limit) };
    return { low: centre - limit, high: centre + limit };
  }

  describe(from: number, to: number): string {
    if (!this.level.relative) return `${to > from ? '+' : ''}${Number((to - from).toPrecision(3))}`;
    return to > 2 * from || to < from / 2
      ? `${factorText(to / from)} the last value`
      : `${to > from ? '+' : ''}${((to / from - 1) * 100).toFixed(2)}%`;
  }

  private settle(frame: EntityFrame, p: number, state: Float64Array, check: string, source: object): Finding {
    const [time, from, to, limit] = [State.pendingTime, State.pendingFrom, State.pendingTo, State.pendingLimit].map(
      (at) => state[at],
    );
    const score = state[State.pendingScore];
    const finding: Finding = { type: 3, check, field: this.level.name, score, detail: this.describe(from, to) };
    frame.flag(p, { ...finding, time, observed: to, expected: from, ...this.range(from, limit), ...source });
    state[State.pendingTime] = 0;
    if (check === 'level-shift' && !state[State.unitPeriods]) state.set([this.stepOf(from, to), time], State.shift);
    return finding;
  }

  private beginUnit(
    frame: EntityFrame,
    p: number,
    state: Float64Array,
    found: Omit<Finding, 'check'>,
    unit: number,
    overnight: boolean,
  ) {
    const maybeSplit =
      overnight && this.tuning.preset.splitOf && (unit === 10 || unit === 0.1)
        ? `, or a ${unit < 1 ? '10-for-1' : '1-for-10'} split`
        : '';
    const [total, since] = state[State.unitPeriods]
      ? [state[State.shift], state[State.shiftTime]]
      : [0, frame.session.starts[p]];
    const detail = `${factorText(unit)} the last value${maybeSplit}`;
    frame.flag(p, { ...found, check: 'wrong-unit', detail, run: { id: `unit:${this.level.name}`, since } });
    state.set([total + Math.log(unit), since, 1], State.shift);
  }

  private ageUnit(frame: EntityFrame, p: number, state: Float64Array): void {
    const { newNormalAfterSessions } = this.tuning.feed.settings.incidents;
    if (++state[State.unitPeriods] > newNormalAfterSessions * frame.session.due && p === 0)
      this.endUnit(frame, p, state);
  }

  private endUnit(frame: EntityFrame, p: number, state: Float64Array): void {
    if (state[State.unitPeriods] === 0) return;
    frame.endRun(p, `unit:${this.level.name}`);
    state.fill(0, State.shift, State.unitPeriods + 1);
  }

  private stepOf(from: number, to: number): number {
    return this.level.relative ? Math.log(to / from) : to - from;
  }

  private returnOf(time: number): string {
    return `the return from the jump at ${this.tuning.feed.zone.format(time)}`;
  }
}
