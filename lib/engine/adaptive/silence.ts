import type { Own } from '../entity/check.js';
import { Presence, type Span } from '../entity/span.js';
import { Column } from '../tally.js';
import { Mark, RUN_STATE_SIZE, RunCheck } from './runs.js';
import { SHARES, type Tuning } from './tuning.js';

/** The periods with a row, and those without one before the latest row. */
const [REPORTED, SKIPPED, SINCE_ROW] = [RUN_STATE_SIZE, RUN_STATE_SIZE + 1, RUN_STATE_SIZE + 2];

/** While it warms up, an entity is taken to be liquid if it has skipped no more than this share of its periods. */
const LIQUID_SKIPS = 0.05;
/** A listed entity that has never reported is given this many times the grave length, or its first session. */
const UNSEEN_PATIENCE = 4;

/** Runs of periods without a record. Unlike other runs, they count from the first minute. */
export class SilenceCheck extends RunCheck {
  /** By period: whether the entity had been liquid so far, or had never reported. */
  private readonly history = new Uint8Array(1501);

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

  protected override markPeriods(span: Span, { state }: Own, marks: Uint8Array): void {
    const { from, to, presence, row, tally, listed, session } = span;
    for (let p = from; p < to; p++) {
      const known = listed || state[REPORTED] > 0 || row[p] >= 0;
      if (!known || (presence[p] === Presence.absent && p >= session.due)) marks[p] = Mark.unknown;
      else marks[p] = presence[p] === Presence.absent ? Mark.yes : Mark.no;
      if (marks[p] === Mark.no) {
        if (state[REPORTED]++ > 0) state[SKIPPED] += state[SINCE_ROW];
        state[SINCE_ROW] = 0;
      } else if (marks[p] === Mark.yes) {
        state[SINCE_ROW]++;
        const liquid = state[REPORTED] >= this.tuning.gravePeriods && state[SKIPPED] <= LIQUID_SKIPS * state[REPORTED];
        this.history[p] = state[REPORTED] === 0 ? History.unseen : liquid ? History.liquid : History.thin;
      }
      if (known) tally[span.tallyAt(p) + Column.live]++;
    }
  }

  protected override isGraveWhileWarming(span: Span, p: number, _own: Own, length: number): boolean {
    const { gravePeriods } = this.tuning;
    if (length < gravePeriods || this.history[p] === History.thin) return false;
    return this.history[p] === History.liquid || length >= UNSEEN_PATIENCE * gravePeriods || p === span.session.due - 1;
  }
}

const History = { thin: 0, liquid: 1, unseen: 2 } as const;
