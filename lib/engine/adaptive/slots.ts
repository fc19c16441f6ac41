import { MOST_PERIODS, type Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { MINUTE } from '../../feed/time.js';

const SLOT_MINUTES = 30;
/** Activity changes fast at both ends of a session, so slots are narrow there. These are their edges, in minutes. */
const AFTER_OPEN = [1, 2, 4, 8, 15];
const BEFORE_CLOSE = [1, 2, 5, 9, 10, 15];

/** Groups a session's periods into the time slots that baselines are learned for. */
export class Slots {
  readonly count: number;
  /** The slot of a session's first minute, or -1 where that is like any other. */
  readonly opening: number;
  /** Of an ordinary slot, in minutes. */
  readonly width: number;
  private readonly middle: number;
  private laidOut: Session | undefined = undefined;
  private readonly slots = new Uint8Array(MOST_PERIODS);
  private readonly ends = new Uint16Array(MOST_PERIODS);

  constructor(private readonly feed: Feed) {
    const { open, close, neverCloses } = feed.calendar;
    this.width = Math.max(SLOT_MINUTES, feed.period / MINUTE);
    this.middle = Math.ceil((close - open) / this.width);
    this.opening = neverCloses || feed.period > MINUTE ? -1 : this.middle;
    this.count = this.middle + (neverCloses ? 0 : AFTER_OPEN.length + BEFORE_CLOSE.length + 1);
  }

  /** Each period's slot. The end of a short session falls in the slots of an ordinary close. Another session reuses the array. */
  of(session: Session): Uint8Array {
    if (session !== this.laidOut) this.layOut(session);
    return this.slots;
  }

  /** For each period, the first later one that is in another slot. */
  endsIn(session: Session): Uint16Array {
    if (session !== this.laidOut) this.layOut(session);
    return this.ends;
  }

  /** A session's first and last records may be one auction print or a busy minute, so each scale covers its neighbour's. */
  floorEnds(bySlot: Float32Array): void {
    if (this.feed.calendar.neverCloses) return;
    bySlot[this.middle] = Math.max(bySlot[this.middle], bySlot[this.middle + 1]);
    bySlot[this.count - 1] = Math.max(bySlot[this.count - 1], bySlot[this.middle + AFTER_OPEN.length]);
  }

  private layOut(session: Session): void {
    const { slots, ends } = this;
    for (let p = session.periods - 1; p >= 0; p--) {
      slots[p] = this.slotOf(session, p);
      ends[p] = p + 1 < session.periods && slots[p + 1] === slots[p] ? ends[p + 1] : p + 1;
    }
    this.laidOut = session;
  }

  private slotOf({ minutes, starts, due }: Session, period: number): number {
    const sinceOpen = minutes[period] - this.feed.calendar.open;
    if (!this.feed.calendar.neverCloses) {
      if (period >= due) return this.count - 1;
      const early = AFTER_OPEN.findIndex((edge) => sinceOpen < edge);
      if (early >= 0) return this.middle + early;
      const untilClose = (starts[due] - starts[period + 1]) / MINUTE;
      const late = BEFORE_CLOSE.findIndex((edge) => untilClose < edge);
      if (late >= 0) return this.middle + AFTER_OPEN.length + late;
    }
    return Math.floor(sinceOpen / this.width);
  }
}
