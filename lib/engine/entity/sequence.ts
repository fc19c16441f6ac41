import type { Feed } from '../../feed/feed.js';
import { Column } from '../tally.js';
import type { Check, CheckState } from './check.js';
import { type EntityFrame, Presence } from './frame.js';

enum State {
  hasRecord,
  sinceRow,
  lastValues,
}

/** Links each valid record to the one before it, for the checks that follow. It runs after the hard rules. */
export class Sequence implements Check {
  readonly id: string;
  readonly sizes;
  private readonly neverCloses: boolean;

  constructor(feed: Feed) {
    this.id = `sequence:${feed.fields.map(({ name }) => name)}`;
    this.sizes = { state: State.lastValues + feed.width };
    this.neverCloses = feed.calendar.neverCloses;
  }

  resume({ state }: CheckState): void {
    state.fill(0);
  }

  scan(frame: EntityFrame, { state }: CheckState): void {
    const { from, to, width, values, presence, previous, lag, row, session } = frame;
    const carried = session.periods * width;
    for (let i = 0; i < width; i++) values[carried + i] = state[State.lastValues + i];
    let last = state[State.hasRecord] ? carried : -1;
    // With one period a day, a night is the ordinary step between records.
    let since = from === 0 && !this.neverCloses && session.due > 1 ? 0 : state[State.sinceRow] | 0;
    for (let p = from; p < to; p++) {
      previous[p] = last;
      lag[p] = since;
      if (row[p] >= 0) frame.tally(p, Column.records, 1);
      if (presence[p] === Presence.valid) last = p * width;
      if (presence[p] !== Presence.absent) since = 1;
      else if (since > 0) since++;
    }
    state[State.sinceRow] = since;
    if (last < 0) return;
    state[State.hasRecord] = 1;
    for (let i = 0; i < width; i++) state[State.lastValues + i] = values[last + i];
  }
}
