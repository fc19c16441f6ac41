import { MOST_PERIODS } from '../../feed/calendar.js';
import type { CheckState } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import { Column } from '../tally.js';
import { Mark, RUN_STATE_SIZE, RunCheck } from './runs.js';
import { SHARES, type Tuning } from './tuning.js';

/** The periods with a row, and those without one before the latest row. */
const [REPORTED, SKIPPED, SINCE_ROW] = [RUN_STATE_SIZE, RUN_STATE_SIZE + 1, RUN_STATE_SIZE + 2];

enum History {
  thin,
  liquid,
  unseen,
}

/** While it warms up, an entity is taken to be liquid if it has skipped no more than this share of its periods. */
const LIQUID_SKIPS = 0.05;
/** A listed entity that has never reported is given this many times the grave length, or its first session. */
const UNSEEN_PATIENCE = 4;

/** Runs of periods without a record. Unlike other runs, they count from the first minute. */
export class SilenceCheck extends RunCheck {
  /** By period: whether the entity had been liquid so far, or had never reported. */
  private readonly history = new Uint8Array(MOST_PERIODS);

  constructor(tuning: Tuning, flags: boolean) {
    const { record } = tuning.feed.settings.words;
    const describe = (periods: number) => (periods === 1 ? `no ${record}` : `no ${record} for ${periods} periods`);
    const kind = {
      id: 'gap',
      check: 'gap',
      field: '',
      condition: 'silent',
      share: SHARES.gap,
      spread: 'silent',
    } as const;
    super(tuning, { ...kind, flags, describe, mark: () => {} }, 3);
  }

  protected override markPeriods(frame: EntityFrame, { state }: CheckState, marks: Uint8Array): void {
    const { to, presence, row, listed } = frame;
    const { due } = frame.session;
    let reported = state[REPORTED];
    let sinceRow = state[SINCE_ROW];
    let p = frame.from;
    // Nothing is expected of an entity before its first record, unless the table lists it.
    if (!listed && reported === 0) while (p < to && row[p] < 0) marks[p++] = Mark.unknown;
    frame.tallyThrough(p, to, Column.live, 1);
    for (; p < to; p++) {
      if (presence[p] !== Presence.absent) {
        marks[p] = Mark.no;
        if (reported++ > 0 && sinceRow > 0) state[SKIPPED] += sinceRow;
        sinceRow = 0;
      } else if (p >= due) marks[p] = Mark.unknown;
      else {
        marks[p] = Mark.yes;
        sinceRow++;
        const liquid = reported >= this.tuning.gravePeriods && state[SKIPPED] <= LIQUID_SKIPS * reported;
        this.history[p] = reported === 0 ? History.unseen : liquid ? History.liquid : History.thin;
      }
    }
    state[REPORTED] = reported;
    state[SINCE_ROW] = sinceRow;
  }

  protected override isGraveWhileWarming(frame: EntityFrame, p: number, _own: CheckState, length: number): boolean {
    const { gravePeriods } = this.tuning;
    if (length < gravePeriods || this.history[p] === History.thin) return false;
    return (
      this.history[p] === History.liquid || length >= UNSEEN_PATIENCE * gravePeriods || p === frame.session.due - 1
    );
  }
}
