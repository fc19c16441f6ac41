import type { Feed } from '../../feed/feed.js';
import { MINUTE } from '../../feed/time.js';
import type { Check, CheckState } from '../entity/check.js';
import type { EntityFrame } from '../entity/frame.js';

const [COUNT, SAW_OPEN] = [0, 1];

/** The paper's rule of thumb that a blue chip has 390 bars a day. */
export class MinimumRecords implements Check {
  readonly id = 'minimum-records';
  readonly sizes = { state: 2 };
  private readonly minimums: Map<string, number>;
  private readonly fullSession: number;

  constructor(feed: Feed) {
    this.minimums = new Map(Object.entries(feed.settings.minimumRecords).map(([name, n]) => [feed.idOf(name), n]));
    this.fullSession = Math.ceil(((feed.calendar.close - feed.calendar.open) * MINUTE) / feed.period);
  }

  resume({ state }: CheckState): void {
    state.fill(0);
  }

  scan(frame: EntityFrame, { state }: CheckState): void {
    const minimum = this.minimums.get(frame.entity);
    if (minimum === undefined) return;
    const { from, to, session } = frame;
    if (from === 0) state.set([0, 1]);
    for (let p = from; p < to; p++) if (frame.row[p] >= 0) state[COUNT]++;
    const count = state[COUNT];
    const over = to === session.periods || (frame.final && to === session.due);
    if (!over || count >= minimum || !state[SAW_OPEN]) return;
    const fitsShortDay = count >= Math.floor((minimum * session.due) / this.fullSession);
    const explanation = fitsShortDay ? 'the calendar: a short session' : undefined;
    frame.flag(to - 1, { type: 1, check: this.id, field: '', observed: count, low: minimum, explanation });
  }
}
