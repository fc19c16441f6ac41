import type { Hour, Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { hoursEnding, sessionOn } from '../../feed/schedule.js';
import type { Progress, SealState } from '../store/state.js';

export interface HourlyWork {
  session: Session;
  /** The hours that are fully sealed and not yet scored. */
  hours: Hour[];
  closing: boolean;
}

/** Seal never runs ahead of a session that is not closed, so all the work lies in its own. */
export function hourlyWorkIn(feed: Feed, sealed: SealState, progress: Progress | undefined): HourlyWork {
  const session = sessionOn(feed, sealed.day);
  return {
    session,
    hours: hoursEnding(session, progress?.hoursTo ?? sealed.since, sealed.sealedTo),
    closing: sealed.training !== undefined && (progress?.baseline?.through ?? -Infinity) < sealed.day,
  };
}
