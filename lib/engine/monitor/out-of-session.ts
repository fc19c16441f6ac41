import type { Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { sum } from '../../feed/lists.js';
import { type OutOfSession, rowsIn } from '../../feed/out-of-session.js';
import { counted, withCommas } from '../../feed/words.js';
import { formatEntities } from '../diagnose/format-entities.js';
import type { EntityDay } from '../entity/day.js';
import type { Severity } from '../findings.js';
import type { FeedFault } from '../incidents/feed-fault.js';

/** Fewer rows than this are strays. */
const FEWEST_ROWS = 10;
/** Extended hours are at most this many times as long as the session, and no fuller. */
const EXTENDED_RATIO = 1.5;
/** With more than this share of rows beyond extended hours, the rows within them are no extended hours either. */
const BEYOND_SHARE = 0.1;

const total = (outside: OutOfSession, part: 'extended' | 'beyond'): number => sum(outside.map((one) => one[part]));

/** Whether the rows around a session outnumber the records inside it, and are no exchange's extended hours. */
function isMost({ isShort }: Session, outside: OutOfSession, inside: number): boolean {
  const [extended, beyond] = [total(outside, 'extended'), total(outside, 'beyond')];
  const isUsual = beyond <= BEYOND_SHARE * extended && (isShort || extended <= EXTENDED_RATIO * inside);
  return !isUsual && extended + beyond > Math.max(inside, FEWEST_ROWS);
}

/**
 * At an open, the fault of a feed that sent more rows during the night than in the session before, which had `records`.
 * It accounts for the gaps that those rows leave.
 */
export const nightFault = (
  feed: Feed,
  session: Session,
  outside: OutOfSession,
  records: number,
): FeedFault | undefined =>
  isMost(session, outside, records)
    ? { ...faultOf(feed, session, outside, records, 'critical'), explains: ['missing', 'clock'], biases: true }
    : undefined;

/**
 * At a close, the fault of a session in which most rows, or most of an entity's, lay outside the calendar.
 * `hasReported` says whether an entity has ever had a record in session.
 */
export function outOfSessionFault(
  feed: Feed,
  session: Session,
  outside: OutOfSession,
  days: readonly EntityDay[],
  hasReported: (entity: string) => boolean,
): FeedFault | undefined {
  const records = new Map(days.map((day) => [day.entity, day.records]));
  const isFeeds = isMost(session, outside, sum([...records.values()]));
  const astray = outside.filter(({ entity, extended, beyond }) => {
    const own = records.get(entity) ?? 0;
    const unchecked =
      isFeeds || beyond > BEYOND_SHARE * extended || (own === 0 && !hasReported(entity)) ? extended + beyond : 0;
    return unchecked > own && (isFeeds || unchecked >= FEWEST_ROWS);
  });
  const checked = sum(astray.map(({ entity }) => records.get(entity) ?? 0));
  return astray.length > 0 ? faultOf(feed, session, astray, checked, isFeeds ? 'critical' : 'warning') : undefined;
}

function faultOf(feed: Feed, session: Session, astray: OutOfSession, checked: number, severity: Severity): FeedFault {
  const entities = astray.map(({ entity }) => entity);
  const rows = rowsIn(astray);
  return {
    kind: 'out-of-session',
    cause: 'clock',
    severity,
    since: session.starts[0],
    entities,
    summary: `Most rows of ${formatEntities(feed, entities)} are out of session, and were not checked`,
    observed: `${withCommas(rows)} of ${counted(rows + checked, 'row')} around the session of ${session.date}`,
    explanation: "The files' times are in another zone, or the feed keeps other hours than its calendar.",
    advice: "Set `input.timezone` to the files' zone, or the feed's hours in `calendar`.",
    file: astray[0].file,
    neverNormal: true,
  };
}
