import { periodAt, type Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { pushTo } from '../../feed/lists.js';
import { acceptLasting } from '../episodes/new-normal.js';
import type { Records } from '../records.js';
import { Column } from '../tally.js';
import type { Check } from './check.js';
import type { Entity } from './entity.js';
import { fillFrame, rowsByEntity, unreadable } from './fill.js';
import { type BandListener, EntityFrame, Presence } from './frame.js';

/** Some periods of a session, `from` up to `to`, with their records. */
export interface Stretch {
  session: Session;
  from: number;
  to: number;
  records: Records;
  /** Whether the input ends with it. */
  final: boolean;
}

const NO_ROWS = new Uint32Array(0);
const NO_PERIODS: number[] = [];

/** Runs the checks over a stretch, for one entity after another, and gathers what they find. */
export class Pass {
  readonly frame: EntityFrame;
  private readonly unreadablePeriods = new Map<string, number[]>();

  constructor(
    private readonly feed: Feed,
    private readonly checks: readonly Check[],
    private readonly stretch: Stretch,
    readonly rows = rowsByEntity(stretch.records),
    band?: BandListener,
  ) {
    const { session, from, to, records, final } = stretch;
    this.frame = new EntityFrame(session, from, to, records, feed.width, checks, final, band);
    for (const rejection of records.rejections) {
      const period = Math.max(from, Math.min(to - 1, periodAt(session, rejection.time ?? Number.NaN)));
      const time = session.starts[period];
      this.frame.results[period - from].violations.push({ ...unreadable(rejection), time, detected: time });
      if (rejection.ownTime) pushTo(this.unreadablePeriods, rejection.entity, period);
    }
  }

  /** Another pass over the same records, whose findings stay apart from this one's. */
  again(band?: BandListener): Pass {
    return new Pass(this.feed, this.checks, this.stretch, this.rows, band);
  }

  scan(entity: Entity): void {
    const { frame, checks } = this;
    frame.entity = entity.id;
    frame.listed = this.feed.rowOf(entity.id) !== undefined;
    frame.lastSource = entity.lastSource;
    fillFrame(frame, this.rows.get(entity.id) ?? NO_ROWS);
    for (const period of this.unreadablePeriods.get(entity.id) ?? NO_PERIODS) {
      if (frame.presence[period] !== Presence.absent) continue;
      frame.presence[period] = Presence.invalid;
      frame.tally(period, Column.unreadable, 1);
    }
    frame.checkStates = entity.checkStates;
    if (frame.from === 0) acceptLasting(frame, checks, this.feed.settings.incidents.newNormalAfterSessions);
    for (let i = 0; i < checks.length; i++) {
      checks[i].scan(frame, entity.checkStates[i]);
      checks[i].episode?.finish(frame, entity.checkStates[i]);
    }
    entity.lastSource = frame.sourceBefore(frame.to);
  }
}
