import type { Finding, Span } from '../entity/span.js';
import type { Level } from './level.js';
import { factorText, splitOf, unitOf } from './ratios.js';
import type { Tuning } from './tuning.js';

/** A jump that waits for the next record to show what it is. */
const [PENDING_TIME, PENDING_SCORE, PENDING_FROM, PENDING_TO, PENDING_LIMIT] = [0, 1, 2, 3, 4];
/** The latest lasting jump: its size, when it was, and for a wrong unit how long it has held. */
const [SHIFT, SHIFT_TIME, UNIT_PERIODS] = [5, 6, 7];
export const JUMP_STATE_SIZE = 8;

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
    return state[PENDING_TIME] !== 0 || state[UNIT_PERIODS] !== 0;
  }

  /** Takes a surprising step. `limit` is the largest ordinary one. */
  take(span: Span, p: number, state: Float64Array, from: number, to: number, score: number, limit: number): void {
    const { name: field, relative } = this.level;
    const found = { type: 3, field, score, observed: to, expected: from, ...this.range(from, limit) } as const;
    const step = this.stepOf(from, to);
    const unit = relative ? unitOf(to / from) : undefined;
    const undone = Math.abs(step + state[SHIFT]) <= (state[UNIT_PERIODS] ? 0.1 : UNDONE) * Math.abs(state[SHIFT]);
    if (undone) {
      const check = state[UNIT_PERIODS] ? 'wrong-unit' : 'level-shift';
      span.flag(p, { ...found, check, explanation: this.returnOf(state[SHIFT_TIME]) });
      this.endUnit(span, p, state, 'ended');
      state[SHIFT] = 0;
      return;
    }
    const overnight = span.lag[p] === 0 || span.session.due === 1;
    const split = relative && overnight && !this.tuning.feed.calendar.neverCloses ? splitOf(to / from) : undefined;
    if (unit) this.beginUnit(span, p, state, found, unit, overnight);
    else if (split) span.flag(p, { ...found, check: 'split', detail: `probable ${split} split` });
    else state.set([span.session.starts[p], score, from, to, limit], PENDING_TIME);
  }

  /** Settles a waiting jump by a period's record, if it has one. Returns whether that record is the jump's return. */
  follow(span: Span, p: number, state: Float64Array, value: number): boolean {
    const { starts, due, periods } = span.session;
    if (state[UNIT_PERIODS] && p < due) this.ageUnit(span, p, state);
    const time = state[PENDING_TIME];
    if (time === 0) return false;
    const waited = starts[p] - time >= PATIENCE * this.tuning.feed.period || p === periods - 1;
    if (Number.isNaN(value) && !waited) return false;
    const [from, to] = [state[PENDING_FROM], state[PENDING_TO]];
    const returned = Math.abs(this.stepOf(from, value)) <= UNDONE * Math.abs(this.stepOf(from, to));
    const finding = this.settle(span, p, state, returned ? 'bad-tick' : 'level-shift', span.sourceBefore(p));
    if (returned) {
      const back = { observed: value, expected: to, ...this.range(to, state[PENDING_LIMIT]) };
      span.flag(p, { ...finding, ...back, detail: undefined, explanation: this.returnOf(time) });
    }
    return returned;
  }

  /** Reports a jump that no record will follow. */
  flush(span: Span, p: number, state: Float64Array): void {
    if (state[PENDING_TIME] !== 0) this.settle(span, p, state, 'level-shift', span.sourceBefore(p + 1));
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

  private settle(span: Span, p: number, state: Float64Array, check: string, source: object): Finding {
    const [time, from, to, limit] = [PENDING_TIME, PENDING_FROM, PENDING_TO, PENDING_LIMIT].map((at) => state[at]);
    const score = state[PENDING_SCORE];
    const finding: Finding = { type: 3, check, field: this.level.name, score, detail: this.describe(from, to) };
    span.flag(p, { ...finding, time, observed: to, expected: from, ...this.range(from, limit), ...source });
    state[PENDING_TIME] = 0;
    if (check === 'level-shift' && !state[UNIT_PERIODS]) state.set([this.stepOf(from, to), time], SHIFT);
    return finding;
  }

  private beginUnit(
    span: Span,
    p: number,
    state: Float64Array,
    found: Omit<Finding, 'check'>,
    unit: number,
    overnight: boolean,
  ) {
    const maybeSplit =
      overnight && (unit === 10 || unit === 0.1) ? `, or a ${unit < 1 ? '10-for-1' : '1-for-10'} split` : '';
    span.flag(p, { ...found, check: 'wrong-unit', detail: `${factorText(unit)} the last value${maybeSplit}` });
    const [total, since] = state[UNIT_PERIODS] ? [state[SHIFT], state[SHIFT_TIME]] : [0, span.session.starts[p]];
    state.set([total + Math.log(unit), since, 1], SHIFT);
    this.announce(span, p, state, 'grave');
  }

  private ageUnit(span: Span, p: number, state: Float64Array): void {
    const { newNormalAfterSessions } = this.tuning.feed.settings.incidents;
    if (++state[UNIT_PERIODS] > newNormalAfterSessions * span.session.due && p === 0)
      this.endUnit(span, p, state, 'normal');
  }

  private endUnit(span: Span, p: number, state: Float64Array, phase: 'ended' | 'normal'): void {
    if (state[UNIT_PERIODS] === 0) return;
    this.announce(span, p, state, phase);
    state.fill(0, SHIFT, UNIT_PERIODS + 1);
  }

  private announce(span: Span, p: number, state: Float64Array, phase: 'grave' | 'ended' | 'normal'): void {
    const { name: field } = this.level;
    const ratio = Number(Math.exp(state[SHIFT]).toPrecision(1));
    span.notify(p, {
      source: `unit:${field}`,
      check: 'wrong-unit',
      condition: 'unit',
      phase,
      field,
      since: state[SHIFT_TIME],
      ratio,
    });
  }

  private stepOf(from: number, to: number): number {
    return this.level.relative ? Math.log(to / from) : to - from;
  }

  private returnOf(time: number): string {
    return `the return from the jump at ${this.tuning.feed.zone.format(time)}`;
  }
}
