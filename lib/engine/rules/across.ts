import type { Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import type { Violation } from '../findings.js';
import { checkGroups, type Relation } from '../monitor/divergence.js';
import type { Signal } from '../monitor/signal.js';
import type { Carried } from '../tally.js';

/** What the rules across entities remember. Plain JSON. */
export interface AcrossState {
  relations: Record<string, Relation>;
}

export const newAcrossState = (): AcrossState => ({ relations: {} });

/** The rules across entities, on the values that the entity layer carried for them. `carried` is in no set order. */
export function checkAcross(
  feed: Feed,
  state: AcrossState,
  session: Session,
  period: number,
  carried: readonly Carried[],
): { violations: Violation[]; signals: Signal[] } {
  return checkGroups(feed, state.relations, session.starts[period], session.due, period < session.due ? carried : []);
}
