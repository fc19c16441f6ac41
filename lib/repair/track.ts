import type { Violation } from '../engine/findings.js';
import type { Feed } from '../feed/feed.js';
import type { Policy } from '../feed/settings/repair.js';
import { fill } from './fill.js';
import { followRun, type GlitchInterval, intervalOf, type TimedRunEnd } from './intervals.js';
import { orderRows } from './keys.js';
import { isAboutKey, type PolicyOf } from './policies.js';
import { CONTEXT_ROWS, pull } from './pull.js';
import { rescale } from './rescale.js';
import { change, flag, type Proposal, placeOf, type Row, rowsWithin } from './row.js';
import type { Validator } from './validity.js';

const CORRECTIONS: Partial<Record<Policy, typeof pull>> = { rescale, pull, fill };

/** What all of a feed's tracks go by. */
export interface Workshop {
  readonly feed: Feed;
  readonly policyOf: PolicyOf;
  readonly isValid: Validator;
}

/** One entity's share of a session. */
export interface EntityRows {
  /** By file and line. */
  rows: Row[];
  glitches: Violation[];
  runEnds: TimedRunEnd[];
}

export interface Finished {
  /** In order, the removed ones included. */
  rows: Row[];
  /** The glitches that were flagged, with the reason where their policy asked for more. */
  flagged: { glitch: Violation; declined?: string }[];
}

interface Task {
  readonly interval: GlitchInterval;
  policy: Policy;
  sessionsWaited: number;
}

/** One entity's rows, held for as long as a repair needs to look ahead, and no longer. */
export class Track {
  private rows: Row[] = [];
  private tasks: Task[] = [];

  constructor(
    private readonly entity: string,
    private readonly workshop: Workshop,
  ) {}

  /** Takes the entity's next session, or nothing at the end of the input, and gives up the rows that are done. */
  advance(entityRows?: EntityRows): Finished {
    const flagged: Finished['flagged'] = [];
    if (entityRows) this.take(entityRows, flagged);
    let holdFrom = Infinity;
    this.tasks = this.tasks.filter((task) => {
      const { interval } = task;
      const proposal = this.propose(task, !entityRows);
      if (proposal === 'wait') {
        holdFrom = Math.min(holdFrom, interval.from);
        return true;
      }
      if (proposal && 'edits' in proposal) {
        this.apply(task, proposal.edits);
        return false;
      }
      if (proposal) {
        flagged.push({ glitch: interval, declined: proposal.declined });
        task.policy = 'flag';
      }
      for (const row of rowsWithin(this.rows, interval.from, interval.to)) {
        if (task.policy === 'drop') change(row, 'drop', interval.check);
        else flag(row, interval.check);
      }
      return interval.to === Infinity;
    });
    const done = entityRows ? placeOf(this.rows, holdFrom) - CONTEXT_ROWS : this.rows.length;
    return { rows: this.rows.splice(0, done), flagged };
  }

  private take({ rows, glitches, runEnds }: EntityRows, flagged: Finished['flagged']): void {
    const { policyOf } = this.workshop;
    this.rows = this.rows.concat(orderRows(rows, policyOf));
    for (const glitch of glitches) {
      if (isAboutKey(glitch.check)) continue;
      if (glitch.type <= 2) for (const row of rowsWithin(this.rows, glitch.time, glitch.time + 1)) row.invalid = true;
      const policy = policyOf(glitch.check);
      if (policy === 'flag') flagged.push({ glitch });
      if (policy !== 'keep') this.tasks.push({ interval: intervalOf(glitch), policy, sessionsWaited: 0 });
    }
    for (const { interval } of this.tasks) followRun(interval, runEnds);
    // A spike within a run of wrong units is measured once the run is right.
    this.tasks.sort((a, b) => Number(b.policy === 'rescale') - Number(a.policy === 'rescale'));
  }

  /** Nothing is proposed where the policy corrects nothing. */
  private propose(task: Task, final: boolean): Proposal | undefined {
    const { feed, isValid } = this.workshop;
    const proposal = CORRECTIONS[task.policy]?.(feed, this.rows, task.interval);
    if (proposal === 'wait') {
      const patient = !final && task.sessionsWaited++ < feed.settings.incidents.newNormalAfterSessions;
      return patient ? 'wait' : { declined: 'nothing after it shows that it ended' };
    }
    if (!proposal || !('edits' in proposal)) return proposal;
    const edits: typeof proposal.edits = [];
    let breaks = false;
    for (const edit of proposal.edits) {
      if (isValid(this.entity, edit.row, edit.values)) edits.push(edit);
      // A row that broke a rule to begin with keeps its own flag, and does not hold up the rest of its run.
      else if (!edit.row.invalid) breaks = true;
    }
    return breaks || edits.length === 0 ? { declined: 'the result would break a rule' } : { edits };
  }

  private apply({ interval, policy }: Task, edits: { row: Row; values: number[] }[]): void {
    for (const { row, values } of edits) {
      if (row.values.length === 0) this.rows.splice(placeOf(this.rows, row.time + 1), 0, row);
      change(row, policy, interval.check, values);
    }
  }
}
