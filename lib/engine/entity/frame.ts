import type { Session } from '../../feed/calendar.js';
import type { Notice, Violation } from '../findings.js';
import type { Records } from '../records.js';
import { binOf, Column, emptyTally, type PeriodResult } from '../tally.js';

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
  /** The log of the main amount over what was expected, once its check has run. */
  readonly activity: Float64Array;
  /** The log of the main amount's recent level over its usual one, before the period, once its check has run. */
  readonly pace: Float64Array;
  /** Laid out as `values`: the same for each amount, or NaN where it is not known or another fault explains it. */
  readonly excess: Float64Array;
  /** The log of the main level's range over what was expected, once its check has run. */
  readonly turbulence: Float64Array;
  /** 1 where an earlier check holds the period as part of a run, so that one fault is not named twice. */
  readonly claimed: Uint8Array;
  /** The winning row's place in `records`, or -1. */
  readonly row: Int32Array;
  /** Where the entity's last valid record before the frame came from. */
  lastSource = { file: '', line: 0 };
  /** Column after column, since an entity adds to the same few in period after period. */
  private readonly tallies: Float64Array;
  private readonly tallySteps: Float64Array;
  readonly results: PeriodResult[];

  constructor(
    readonly session: Session,
    readonly from: number,
    readonly to: number,
    readonly records: Records,
    readonly width: number,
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
    this.claimed = new Uint8Array(periods);
    this.row = new Int32Array(periods);
    this.tallies = new Float64Array((to - from + 1) * Column.width);
    this.tallySteps = new Float64Array((to - from + 1) * Column.width);
    this.results = Array.from({ length: to - from }, () => ({
      tally: emptyTally(),
      violations: [],
      notices: [],
      carried: [],
    }));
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
    for (let p = from; p < this.to; p++) {
      const { tally } = results[p - from];
      for (let column = 0; column < Column.width; column++) {
        const at = this.tallyAt(p, column);
        steps[at + 1] += steps[at];
        tally[column] = tallies[at] + steps[at];
      }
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

  notify(period: number, notice: Omit<Notice, 'entity' | 'file'>): void {
    this.results[period - this.from].notices.push({ entity: this.entity, file: this.sourceAt(period).file, ...notice });
  }

  carry(period: number, key: string, values: (number | string)[]): void {
    this.results[period - this.from].carried.push({ key, entity: this.entity, values, ...this.sourceAt(period) });
  }

  private tallyAt(period: number, column: number): number {
    return column * (this.to - this.from + 1) + period - this.from;
  }
}
