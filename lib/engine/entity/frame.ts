import type { Session } from '../../feed/calendar.js';
import type { Violation } from '../findings.js';
import type { Records } from '../records.js';
import { binOf, Column, type PeriodResult, tallyWidth } from '../tally.js';
import type { Check, CheckState } from './check.js';

/** What a period holds for the entity. */
export enum Presence {
  absent = 0,
  /** A row came, but it is unreadable or breaks a hard rule, so learned checks pass over it. */
  invalid = 1,
  valid = 2,
}

export type Finding = Omit<Violation, 'entity' | 'time' | 'detected'> & { time?: number };
export type BandListener = (period: number, field: string, expected: number, low: number, high: number) => void;

/** Some periods of one session, as the checks see them: filled for one entity after another. Arrays are by period. */
export class EntityFrame {
  entity = '';
  /** Whether the entity table lists it. */
  listed = false;
  readonly presence: Uint8Array;
  /** A period's values start at `period * width`. The last valid record before the frame follows the session's. */
  readonly values: Float64Array;
  /** For a valid record, where the valid one before it starts in `values`, or -1. */
  readonly previous: Int32Array;
  /** For a valid record, the periods since a row last came, or 0 if none has since the feed opened for the day. */
  readonly lag: Int32Array;
  /** Where one amount goes with one level: the log of that amount over what was expected, once its check has run. */
  readonly activity: Float64Array;
  /** The log of its recent level over its usual one, before the period. */
  readonly pace: Float64Array;
  /** The log of that level's range over what was expected, once its check has run. */
  readonly turbulence: Float64Array;
  /** Laid out as `values`: each amount's `activity`, or NaN where it is not known or another fault explains it. */
  readonly excess: Float64Array;
  /** Laid out as `values`, or NaN: an amount's log ratio to its baseline, and a level's range over its baseline's. */
  readonly amountRatio: Float64Array;
  readonly rangeRatio: Float64Array;
  /** Laid out as `values`, or NaN: a level's value less its usual one for the time. */
  readonly departure: Float64Array;
  /** Laid out as `values`: a level's expected range in one period at today's pace, or an amount's deviation. */
  readonly expectedRange: Float64Array;
  /** Laid out as `values`: 1 where an earlier check holds the cell as part of a run, so that it is not named twice. */
  readonly claimed: Uint8Array;
  /** Laid out as `values`: 1 where a level's steps belong to another fault, such as a replay or noise. */
  readonly stepsExplained: Uint8Array;
  /** By field: the place of its usual last digit, such as 0.01, or NaN until that is learned. */
  readonly resolution: Float64Array;
  /** The entity's, in the order of `checks`. */
  checkStates: readonly CheckState[] = [];
  /** The winning row's place in `records`, or -1. */
  readonly row: Int32Array;
  /** Where the entity's last valid record before the frame came from. */
  lastSource = { file: '', line: 0 };
  /** Column after column, since an entity adds to the same few in period after period. */
  private readonly tallies: Float64Array;
  private readonly tallySteps: Float64Array;
  /** The entities that have missed a record, each with its first live period. */
  readonly absentees: [entity: string, liveFrom: number][] = [];
  readonly results: PeriodResult[];

  constructor(
    readonly session: Session,
    readonly from: number,
    readonly to: number,
    readonly records: Records,
    readonly width: number,
    private readonly checks: readonly Check[],
    /** Whether the input ends with this frame, so that nothing can wait for a later record. */
    readonly final: boolean,
    /** Told the expected range of each record, when someone wants to draw it. */
    readonly band?: BandListener,
  ) {
    const { periods } = session;
    this.presence = new Uint8Array(periods);
    this.values = new Float64Array((periods + 1) * width);
    this.previous = new Int32Array(periods);
    this.lag = new Int32Array(periods);
    this.activity = new Float64Array(periods);
    this.pace = new Float64Array(periods);
    this.excess = new Float64Array(periods * width);
    this.turbulence = new Float64Array(periods);
    this.amountRatio = new Float64Array(periods * width).fill(Number.NaN);
    this.rangeRatio = new Float64Array(periods * width).fill(Number.NaN);
    this.departure = new Float64Array(periods * width).fill(Number.NaN);
    this.expectedRange = new Float64Array(periods * width);
    this.claimed = new Uint8Array(periods * width);
    this.stepsExplained = new Uint8Array(periods * width);
    this.resolution = new Float64Array(width).fill(Number.NaN);
    this.row = new Int32Array(periods);
    this.tallies = new Float64Array((to - from + 1) * tallyWidth(this));
    this.tallySteps = new Float64Array((to - from + 1) * Column.histograms);
    this.results = Array.from({ length: to - from }, () => ({
      tally: [],
      violations: [],
      episodes: [],
      runEnds: [],
      carried: [],
      fingerprints: { entities: [], numbers: [] },
      silent: [],
    }));
  }

  /** Another check's numbers for this entity. Only its model is the same whether or not that check has run yet. */
  stateOf(check: Check): CheckState {
    return this.checkStates[this.checks.indexOf(check)];
  }

  /** Adds to a period's column. */
  tally(period: number, column: number, amount: number): void {
    this.tallies[this.tallyAt(period, column)] += amount;
  }

  /** Counts each period's log ratio in the histogram that starts at `column`. NaN is none. */
  tallyLogs(column: number, logRatios: Float64Array): void {
    const { from, to } = this;
    for (let p = from; p < to; p++) if (!Number.isNaN(logRatios[p])) this.tally(p, column + binOf(logRatios[p]), 1);
  }

  /** Adds to a column in every period from `first` up to `end`, at the cost of adding to one. */
  tallyThrough(first: number, end: number, column: number, amount: number): void {
    this.tallySteps[this.tallyAt(first, column)] += amount;
    this.tallySteps[this.tallyAt(end, column)] -= amount;
  }

  /** The results with their tallies, once every entity has been scanned. */
  finish(): PeriodResult[] {
    const { tallies, tallySteps: steps, results, from } = this;
    const columns = tallyWidth(this);
    let silent: string[] = [];
    for (let p = from; p < this.to; p++) {
      const result = results[p - from];
      const tally = new Array<number>(columns);
      for (let column = 0; column < columns; column++) tally[column] = tallies[this.tallyAt(p, column)];
      for (let column = 0; column < Column.histograms; column++) {
        const at = this.tallyAt(p, column);
        steps[at + 1] += steps[at];
        tally[column] += steps[at];
      }
      result.tally = tally;
      if (tally[Column.records] > 0 || p >= this.session.due) continue;
      // Periods share one list, which is then sent between threads once.
      const count = this.absentees.reduce((sum, [, liveFrom]) => sum + +(liveFrom <= p), 0);
      if (count > silent.length) silent = this.absentees.flatMap(([entity, liveFrom]) => (liveFrom <= p ? entity : []));
      result.silent = silent;
    }
    return results;
  }

  /** The file and line of the entity's record in a period or, failing that, of its latest one. */
  sourceAt(period: number): { file: string; line: number } {
    const { files, file, line } = this.records;
    for (let p = period; p >= this.from; p--) {
      const row = this.row[p];
      if (row >= 0 && (p === period || this.presence[p] === Presence.valid)) {
        return { file: files[file[row]], line: line[row] };
      }
    }
    return this.lastSource;
  }

  /** The same, for the latest valid record before a period. */
  sourceBefore(period: number): { file: string; line: number } {
    let p = period - 1;
    while (p >= this.from && this.presence[p] !== Presence.valid) p--;
    return p >= this.from ? this.sourceAt(p) : this.lastSource;
  }

  /** Reports a violation that a period reveals. */
  flag(period: number, finding: Finding): void {
    const detected = this.session.starts[period];
    const violation = { entity: this.entity, time: detected, detected, ...this.sourceAt(period), ...finding };
    this.results[period - this.from].violations.push(violation);
  }

  /** Says that a period is the first after a run of glitches. */
  endRun(period: number, run: string): void {
    this.results[period - this.from].runEnds.push({ entity: this.entity, run });
  }

  carry(period: number, key: string, values: (number | string)[]): void {
    this.results[period - this.from].carried.push({ key, entity: this.entity, values, ...this.sourceAt(period) });
  }

  private tallyAt(period: number, column: number): number {
    return column * (this.to - this.from + 1) + period - this.from;
  }
}
