import type { Check, Lesson, Own } from '../entity/check.js';
import type { Span } from '../entity/span.js';
import type { Condition } from '../findings.js';
import { Column, FAULT_SHARES, Spread, type SpreadName, TALLY_UNIT } from '../tally.js';
import { RunChances, Step } from './run-chances.js';
import type { Tuning } from './tuning.js';

/** Whether a period shows a symptom. */
export const Mark = { no: 0, yes: 1, unknown: 2 } as const;

export interface Symptom {
  /** Tells apart the symptoms that share a check's name. */
  id: string;
  check: string;
  field: string;
  condition: Condition;
  share: number;
  /** Where it counts towards a feed-wide fault. Of symptoms that overlap, one does. */
  spread?: SpreadName;
  /** Whether a run is reported as a violation, besides being told to the feed layer. */
  flags: boolean;
  /** Writes a `Mark` for each of the span's periods. */
  mark(span: Span, marks: Uint8Array): void;
  describe(periods: number): string;
  /** A better name for the run, given the period at which it is flagged. */
  rename?(span: Span, period: number): { check: string; detail: string } | undefined;
}

const [LENGTH, SCORE, SINCE, STAGE, PACE] = [0, 1, 2, 3, 4];
export const RUN_STATE_SIZE = 5;
const Stage = { open: 0, flagged: 1, grave: 2, accepted: 3 } as const;

/** A run is grave only if it is this much more surprising than a flag needs. */
const GRAVE_MARGIN = 5;
/** Entities fail together more often than their own chances say, so no one of them counts for too much. */
const LEAST_CHANCE = 0.002;
/** Recent runs beyond those expected make the next one likelier. This is how fast that is forgotten. */
const PACE_RETENTION = 0.985;
const PACE_PRIOR = 3;
/** Where runs start this often they come of thin trading, and are the more surprising the busier the last periods were. */
const THIN = 0.001;
const BUSY_POWER = 0.25;

/** Flags a run of periods with some symptom as soon as it is too long for this entity at this time of day. */
export class RunCheck implements Check {
  readonly id: string;
  readonly sizes;
  private readonly chances: RunChances;
  private readonly marks = new Uint8Array(1501);

  constructor(
    protected readonly tuning: Tuning,
    private readonly symptom: Symptom,
    extraState = 0,
  ) {
    this.id = `run:${symptom.id}:${tuning.shape}`;
    this.chances = new RunChances(tuning);
    this.sizes = { ...this.chances.sizes, state: RUN_STATE_SIZE + extraState, trace: 1 };
  }

  scan(span: Span, own: Own): void {
    const { state, model, trace } = own;
    const { from, to, claimed, tally } = span;
    const { marks, symptom } = this;
    const slots = this.tuning.slots.of(span.session);
    const warm = own.learned >= this.tuning.warmUp;
    const column = warm && symptom.spread ? Column[symptom.spread] : -1;
    this.markPeriods(span, own, marks);
    if (from === 0) this.acceptIfLasting(span, own);
    let pace = state[PACE];
    for (let p = from; p < to; p++) {
      if (marks[p] === Mark.unknown) {
        trace[p - from] = Step.unseen;
        continue;
      }
      const start = model[2 * slots[p]];
      if (column >= 0 && state[STAGE] < Stage.grave) {
        const goesOn = model[2 * slots[p] + 1];
        const chance = state[LENGTH] > 0 && state[STAGE] === Stage.open ? goesOn : start;
        const at = span.tallyAt(p) + column;
        tally[at + Spread.watched]++;
        tally[at + Spread.expected] += Math.floor(chance * TALLY_UNIT + 0.5);
        if (marks[p] === Mark.yes) tallyAffected(tally, at, chance);
      }
      if (marks[p] === Mark.yes) {
        const starting = state[LENGTH] === 0;
        const likelier = starting ? 1 + Math.max(0, pace) / (PACE_PRIOR + start / (1 - PACE_RETENTION)) : 1;
        let surprise = -Math.log10((starting ? start : model[2 * slots[p] + 1]) * likelier);
        if (start > THIN) surprise *= Math.exp(BUSY_POWER * Math.max(-1, Math.min(1, span.pace[p])));
        trace[p - from] = this.extend(span, p, own, warm ? surprise + (starting ? Math.log10(symptom.share) : 0) : 0);
        if (state[STAGE] !== Stage.open) claimed[p] = 1;
      } else if (state[LENGTH] === 0) {
        trace[p - from] = Step.clear;
        pace = pace * PACE_RETENTION - start;
      } else {
        if (state[STAGE] === Stage.open && warm) pace++;
        trace[p - from] = state[STAGE] === Stage.open ? Step.ended : Step.clear;
        this.end(span, p, state, 'ended');
        state.fill(0, LENGTH, STAGE + 1);
      }
    }
    state[PACE] = pace;
  }

  learn(lesson: Lesson, own: Own): void {
    this.chances.learn(lesson, own);
  }

  protected markPeriods(span: Span, _own: Own, marks: Uint8Array): void {
    this.symptom.mark(span, marks);
  }

  /** Whether a run is plainly grave although nothing has been learned yet. */
  protected isGraveWhileWarming(_span: Span, _period: number, _own: Own, _length: number): boolean {
    return false;
  }

  private extend(span: Span, p: number, own: Own, surprise: number): number {
    const { state } = own;
    const { flagScore, gravePeriods, warmUp } = this.tuning;
    if (state[LENGTH]++ === 0) state[SINCE] = span.session.starts[p];
    state[SCORE] += surprise;
    const length = state[LENGTH];
    const stage = state[STAGE];
    if (stage >= Stage.grave) return Step.held;
    const plain = own.learned < warmUp && this.isGraveWhileWarming(span, p, own, length);
    if (stage === Stage.open) {
      if (!plain && state[SCORE] < flagScore) return length === 1 ? Step.started : Step.continued;
      const { check, field, flags, describe, rename } = this.symptom;
      const named = rename?.(span, p) ?? { check, detail: describe(length) };
      const score = Math.max(state[SCORE], flagScore);
      if (flags && !span.claimed[p]) span.flag(p, { type: 3, field, score, observed: length, ...named });
      this.announce(span, p, state, 'began');
      state[STAGE] = Stage.flagged;
    }
    if (plain || (length >= gravePeriods && state[SCORE] >= flagScore + GRAVE_MARGIN)) {
      this.announce(span, p, state, 'grave');
      state[STAGE] = Stage.grave;
    }
    return stage === Stage.open ? Step.flagged : Step.held;
  }

  private acceptIfLasting(span: Span, { state, model, learned }: Own): void {
    if (state[LENGTH] === 0 || state[STAGE] === Stage.accepted) return;
    const sessions = model[this.chances.sessionsAt];
    // An entity that has been this way since it was first seen, such as an index without volume, is just like that.
    const always = state[STAGE] === Stage.open && learned > 0 && sessions >= learned && span.session.due > 1;
    if (!always && sessions < this.tuning.feed.settings.incidents.newNormalAfterSessions) return;
    this.end(span, 0, state, 'normal');
    state[STAGE] = Stage.accepted;
  }

  private end(span: Span, p: number, state: Float64Array, phase: 'ended' | 'normal'): void {
    if (state[STAGE] === Stage.flagged || state[STAGE] === Stage.grave) this.announce(span, p, state, phase);
  }

  private announce(span: Span, p: number, state: Float64Array, phase: 'began' | 'grave' | 'ended' | 'normal'): void {
    const { condition, field, id, check } = this.symptom;
    span.notify(p, { source: id, check, condition, phase, field, since: state[SINCE] });
  }
}

function tallyAffected(tally: Float64Array, at: number, chance: number): void {
  const usual = Math.max(chance, LEAST_CHANCE);
  tally[at + Spread.affected]++;
  for (let i = 0; i < FAULT_SHARES.length; i++) {
    tally[at + Spread.evidence + i] += Math.round(TALLY_UNIT * Math.log(1 + (FAULT_SHARES[i] * (1 - usual)) / usual));
  }
}
