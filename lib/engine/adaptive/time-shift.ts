import { HOUR, MINUTE } from '../../feed/time.js';
import type { Check, CheckState } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import type { Tuning } from './tuning.js';

/** The session's first and latest records: how busy each was, and the period after the latest. */
enum State {
  firstActivity,
  lastActivity,
  afterLast,
}

/** The log of the least factor by which an open or a close is busier than the middle of the day. */
const BURST = 0.9;
const LEEWAY = 2 * MINUTE;

/**
 * Finds a session whose stamps are whole hours off, as a wrong time zone leaves it: the opening burst comes that
 * much late after a silence, or the day starts without one and the closing burst comes that much early.
 */
export class TimeShiftCheck implements Check {
  readonly id = 'time-shift';
  readonly sizes = { state: 3 };

  constructor(private readonly tuning: Tuning) {}

  resume({ state }: CheckState): void {
    state.fill(0);
  }

  scan(frame: EntityFrame, { state }: CheckState): void {
    const { from, to, presence, activity, claimed } = frame;
    const { starts, due } = frame.session;
    if (from === 0) state.fill(0);
    for (let p = from; p < Math.min(to, due); p++) {
      if (presence[p] === Presence.valid) {
        if (state[State.afterLast] <= 0) state[State.firstActivity] = activity[p];
        if (state[State.afterLast] < 0 && activity[p] >= BURST) this.flag(frame, p, starts[p] - starts[0], 'late');
        state[State.lastActivity] = activity[p];
        state[State.afterLast] = p + 1;
      } else if (claimed[p] && state[State.afterLast] === 0) {
        // The silence since the open has been flagged.
        state[State.afterLast] = -1;
      } else if (
        p === due - 1 &&
        claimed[p] &&
        state[State.lastActivity] >= BURST &&
        state[State.firstActivity] <= -BURST
      ) {
        this.flag(frame, p, starts[due] - starts[state[State.afterLast]], 'early');
      }
    }
  }

  private flag(frame: EntityFrame, p: number, shift: number, direction: 'late' | 'early'): void {
    const hours = Math.round(shift / HOUR);
    if (hours === 0 || Math.abs(shift - hours * HOUR) > LEEWAY) return;
    const detail = `timestamps look ${hours} h ${direction}: probably a wrong time zone`;
    const observed = direction === 'late' ? hours : -hours;
    frame.flag(p, {
      type: 3,
      check: this.id,
      field: '',
      score: this.tuning.flagScore + 2,
      observed,
      expected: 0,
      detail,
    });
  }
}
