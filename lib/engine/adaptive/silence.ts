import { MOST_PERIODS } from '../../feed/calendar.js';
import type { CheckState } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import { Slot } from '../episodes/machine.js';
import { Silence } from '../episodes/thresholds.js';
import { Column, TALLY_UNIT } from '../tally.js';
import { Mark, RunCheck, RunState, Stage } from './runs.js';
import { Share } from './thresholds.js';
import type { Tuning } from './tuning.js';

/** The periods with a row, those without one before the latest row, and those since. */
const [REPORTED, SKIPPED, SINCE_ROW] = [RunState.size, RunState.size + 1, RunState.size + 2];

/** Runs of periods without a record. Unlike other runs, they count from the first minute. */
export class SilenceCheck extends RunCheck {
  /** By period: how many records the entity had sent before it, and how many it had skipped. */
  private readonly reported = new Uint32Array(MOST_PERIODS);
  private readonly skipped = new Uint32Array(MOST_PERIODS);

  constructor(tuning: Tuning, flags: boolean) {
    const { record } = tuning.feed.settings.words;
    const describe = (periods: number) => (periods === 1 ? `no ${record}` : `no ${record} for ${periods} periods`);
    const kind = { id: 'gap', check: 'gap', field: '', symptom: 'missing', share: Share.gap } as const;
    const cells = tuning.feed.fields.map(({ index }) => index);
    super(tuning, { ...kind, cells, flags, describe, mark: () => {} }, 3);
  }

  protected override markPeriods(frame: EntityFrame, checkState: CheckState, marks: Uint8Array): void {
    const { state } = checkState;
    const { to, presence, row, listed } = frame;
    const { due } = frame.session;
    let reported = state[REPORTED];
    let sinceRow = state[SINCE_ROW];
    let p = frame.from;
    // Nothing is expected of an entity before its first record, unless the table lists it.
    if (!listed && reported === 0) while (p < to && row[p] < 0) marks[p++] = Mark.unknown;
    const live = this.countLive(frame, checkState, p);
    let absent = 0;
    for (; p < to; p++) {
      if (presence[p] !== Presence.absent) {
        marks[p] = Mark.no;
        // A silence that was a fault says nothing of how regular the entity is.
        if (reported++ > 0 && sinceRow > 0) state[SKIPPED] += Math.min(sinceRow, this.tuning.gravePeriods);
        sinceRow = 0;
      } else if (p >= due) marks[p] = Mark.unknown;
      else {
        marks[p] = Mark.yes;
        sinceRow++;
        absent++;
        this.reported[p] = reported;
        this.skipped[p] = state[SKIPPED];
      }
    }
    if (absent > 0) frame.absentees.push([frame.entity, live]);
    state[REPORTED] = reported;
    state[SINCE_ROW] = sinceRow;
  }

  /** An entity is retired once it has missed whole sessions in which others reported. */
  protected override canBeRight(checkState: CheckState): boolean {
    return this.isGone(checkState) || super.canBeRight(checkState);
  }

  protected override accept(frame: EntityFrame, checkState: CheckState): 'retired' | undefined {
    if (!this.isGone(checkState)) return super.accept(frame, checkState);
    checkState.state[RunState.stage] = Stage.accepted;
    frame.endRun(0, 'gap');
    return 'retired';
  }

  protected override chanceWhileWarming(p: number): number {
    if (this.reported[p] === 0) return 1;
    return (this.skipped[p] + 1) / (this.skipped[p] + this.reported[p] + 2);
  }

  protected override isFaultWhileWarming(frame: EntityFrame, p: number, length: number): boolean {
    const { gravePeriods } = this.tuning;
    const reported = this.reported[p];
    if (length < gravePeriods) return false;
    if (reported === 0) return length >= Silence.unseen * gravePeriods || p === frame.session.due - 1;
    return reported >= gravePeriods && this.skipped[p] <= Silence.regularSkips * reported;
  }

  protected override observe(frame: EntityFrame, p: number, checkState: CheckState, evidence: number, start: number) {
    checkState.episode[Slot.expected] = 1 - start;
    if (checkState.state[RunState.acceptedShare] > start)
      frame.tally(p, Column.retired, Math.round(TALLY_UNIT * (1 - start)));
    frame.tally(p, Column.absence, Math.round(TALLY_UNIT * evidence));
  }

  private isGone({ model }: CheckState): boolean {
    return model[this.chances.sessionsAt] >= this.tuning.feed.settings.incidents.newNormalAfterSessions;
  }

  /** Tallies the entity as retired or as live from a period on, and returns the first period in which it is live. */
  private countLive(frame: EntityFrame, { state, model, learned }: CheckState, first: number): number {
    const { to, presence } = frame;
    const slots = this.tuning.slots.of(frame.session);
    let p = first;
    for (; state[RunState.stage] === Stage.accepted && p < to && presence[p] === Presence.absent; p++) {
      if (learned > 0) frame.tally(p, Column.retired, Math.round(TALLY_UNIT * (1 - model[2 * slots[p]])));
    }
    frame.tallyThrough(p, to, Column.live, 1);
    if (learned >= this.tuning.warmUp) frame.tallyThrough(p, to, Column.warm, 1);
    return p;
  }
}
