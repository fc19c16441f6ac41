import { MOST_PERIODS } from '../../feed/calendar.js';
import type { Check, CheckState, TrainingWindow } from '../entity/check.js';
import type { EntityFrame } from '../entity/frame.js';
import type { Condition } from '../findings.js';
import { Column, FAULT_SHARES, Spread, type SpreadName, TALLY_UNIT } from '../tally.js';
import { RunChances, RunStep, TRACE_WIDTH, traceStep } from './run-chances.js';
import type { Tuning } from './tuning.js';

/** Whether a period shows a symptom. */
export enum Mark {
  no = 0,
  yes = 1,
  unknown = 2,
}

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
  /** Writes a `Mark` for each of the frame's periods. */
  mark(frame: EntityFrame, marks: Uint8Array): void;
  describe(periods: number): string;
  /** A better name for the run, given the period at which it is flagged. */
  rename?(frame: EntityFrame, period: number): { check: string; detail: string } | undefined;
}

enum State {
  length,
  score,
  since,
  stage,
  /** A fading count of recent runs, and the periods without one since it was last brought up to date. */
  recentRuns,
  clearPeriods,
  size,
}
export const RUN_STATE_SIZE = State.size;
enum Stage {
  open = 0,
  flagged = 1,
  grave = 2,
  accepted = 3,
}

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
/** An entity that is full of runs would use its whole share, which was set for those that use little of it. */
const SHARE_TAPER = 12;

/** Flags a run of periods with some symptom as soon as it is too long for this entity at this time of day. */
export class RunCheck implements Check {
  readonly id: string;
  readonly sizes;
  private readonly chances: RunChances;
  private readonly column: number;
  private readonly marks = new Uint8Array(MOST_PERIODS);

  constructor(
    protected readonly tuning: Tuning,
    private readonly symptom: Symptom,
    extraState = 0,
  ) {
    this.id = `run:${symptom.id}:${tuning.shape}`;
    this.column = symptom.spread ? Column[symptom.spread] : -1;
    this.chances = new RunChances(tuning);
    this.sizes = { ...this.chances.sizes, state: State.size + extraState, trace: TRACE_WIDTH };
  }

  scan(frame: EntityFrame, checkState: CheckState): void {
    const { marks, column, tuning } = this;
    this.markPeriods(frame, checkState, marks);
    if (frame.from === 0 && checkState.state[State.length] > 0) this.acceptIfLasting(frame, checkState);
    checkState.trace[0] = 0;
    this.follow(frame, checkState, checkState.learned >= tuning.warmUp ? column : -1);
  }

  learn(training: TrainingWindow, checkState: CheckState): void {
    this.chances.learn(training, checkState);
  }

  protected markPeriods(frame: EntityFrame, _own: CheckState, marks: Uint8Array): void {
    this.symptom.mark(frame, marks);
  }

  /** Whether a run is plainly grave although nothing has been learned yet. */
  protected isGraveWhileWarming(_span: EntityFrame, _period: number, _own: CheckState, _length: number): boolean {
    return false;
  }

  private follow(frame: EntityFrame, checkState: CheckState, column: number): void {
    const { state, model, trace } = checkState;
    const { from, to, session } = frame;
    const { marks, tuning } = this;
    const slots = tuning.slots.of(session);
    const ends = tuning.slots.endsIn(session);
    for (let p = from; p < to; ) {
      if (marks[p] === Mark.unknown) traceStep(trace, p++, RunStep.unseen);
      else if (marks[p] === Mark.yes || state[State.length] > 0) this.step(frame, p, checkState, slots[p++], column);
      else {
        // Most periods are clear, and a stretch of them within one slot is taken at once.
        const first = p;
        const stop = Math.min(to, ends[p]);
        while (p < stop && marks[p] === Mark.no) p++;
        state[State.clearPeriods] += p - first;
        if (column >= 0) tallyWatched(frame, first, p, column, model[2 * slots[first]]);
      }
    }
  }

  /** A period that starts, continues or ends a run. */
  private step(frame: EntityFrame, p: number, checkState: CheckState, slot: number, column: number): void {
    const { state, model, trace } = checkState;
    const start = model[2 * slot];
    const running = state[State.length] > 0;
    const open = state[State.stage] === Stage.open;
    const warm = checkState.learned >= this.tuning.warmUp;
    const affected = this.marks[p] === Mark.yes;
    if (column >= 0 && state[State.stage] < Stage.grave) {
      const chance = running && open ? model[2 * slot + 1] : start;
      tallyWatched(frame, p, p + 1, column, chance);
      if (affected) tallyAffected(frame, p, column, chance);
    }
    if (!affected) {
      if (open) traceStep(trace, p, RunStep.ended);
      if (open && warm) state[State.recentRuns]++;
      this.end(frame, p, state, 'ended');
      for (let i = State.length; i <= State.stage; i++) state[i] = 0;
      return;
    }
    let surprise = -Math.log10(running ? model[2 * slot + 1] : start * likelierBy(state, start));
    if (start > THIN) surprise *= Math.exp(BUSY_POWER * Math.max(-1, Math.min(1, frame.pace[p])));
    if (!running) surprise += Math.log10(this.symptom.share / (1 + SHARE_TAPER * start));
    traceStep(trace, p, this.extend(frame, p, checkState, warm ? surprise : 0));
    if (state[State.stage] !== Stage.open) frame.claimed[p] = 1;
  }

  private extend(frame: EntityFrame, p: number, checkState: CheckState, surprise: number): RunStep {
    const { state } = checkState;
    const { flagScore, gravePeriods, warmUp } = this.tuning;
    if (state[State.length]++ === 0) state[State.since] = frame.session.starts[p];
    state[State.score] += surprise;
    const length = state[State.length];
    const stage = state[State.stage];
    if (stage >= Stage.grave) return RunStep.held;
    const plain = checkState.learned < warmUp && this.isGraveWhileWarming(frame, p, checkState, length);
    if (stage === Stage.open) {
      if (!plain && state[State.score] < flagScore) return length === 1 ? RunStep.started : RunStep.continued;
      const { check, field, flags, describe, rename } = this.symptom;
      const named = rename?.(frame, p) ?? { check, detail: describe(length) };
      const score = Math.max(state[State.score], flagScore);
      if (flags && !frame.claimed[p]) frame.flag(p, { type: 3, field, score, observed: length, ...named });
      this.announce(frame, p, state, 'began');
      state[State.stage] = Stage.flagged;
    }
    if (plain || (length >= gravePeriods && state[State.score] >= flagScore + GRAVE_MARGIN)) {
      this.announce(frame, p, state, 'grave');
      state[State.stage] = Stage.grave;
    }
    return stage === Stage.open ? RunStep.flagged : RunStep.held;
  }

  private acceptIfLasting(frame: EntityFrame, { state, model, learned }: CheckState): void {
    if (state[State.stage] === Stage.accepted) return;
    const sessions = model[this.chances.sessionsAt];
    // An entity that has been this way since it was first seen, such as an index without volume, is just like that.
    const always = state[State.stage] === Stage.open && learned > 0 && sessions >= learned && frame.session.due > 1;
    if (!always && sessions < this.tuning.feed.settings.incidents.newNormalAfterSessions) return;
    this.end(frame, 0, state, 'normal');
    state[State.stage] = Stage.accepted;
  }

  private end(frame: EntityFrame, p: number, state: Float64Array, phase: 'ended' | 'normal'): void {
    if (state[State.stage] === Stage.flagged || state[State.stage] === Stage.grave)
      this.announce(frame, p, state, phase);
  }

  private announce(
    frame: EntityFrame,
    p: number,
    state: Float64Array,
    phase: 'began' | 'grave' | 'ended' | 'normal',
  ): void {
    const { condition, field, id, check } = this.symptom;
    frame.notify(p, { source: id, check, condition, phase, field, since: state[State.since] });
  }
}

/** How much likelier recent runs, beyond those expected, make one now. */
function likelierBy(state: Float64Array, start: number): number {
  state[State.recentRuns] *= PACE_RETENTION ** state[State.clearPeriods];
  state[State.clearPeriods] = 0;
  const expected = start / (1 - PACE_RETENTION);
  return 1 + Math.max(0, state[State.recentRuns] - expected) / (PACE_PRIOR + expected);
}

function tallyWatched(frame: EntityFrame, first: number, end: number, column: number, chance: number): void {
  frame.tallyThrough(first, end, column + Spread.watched, 1);
  frame.tallyThrough(first, end, column + Spread.expected, Math.floor(chance * TALLY_UNIT + 0.5));
}

function tallyAffected(frame: EntityFrame, p: number, column: number, chance: number): void {
  // The chance in a lull, when activity halves.
  const usual = Math.max(Math.min(2 * chance, Math.sqrt(chance)), LEAST_CHANCE);
  frame.tally(p, column + Spread.affected, 1);
  for (let i = 0; i < FAULT_SHARES.length; i++) {
    const evidence = Math.log(1 + (FAULT_SHARES[i] * (1 - usual)) / usual);
    frame.tally(p, column + Spread.evidence + i, Math.round(TALLY_UNIT * evidence));
  }
}
