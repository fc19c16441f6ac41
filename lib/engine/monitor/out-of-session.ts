import type { Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { sum } from '../../feed/lists.js';
import type { OutOfSession } from '../../feed/out-of-session.js';
import { counted, withCommas } from '../../feed/words.js';
import { formatEntities } from '../diagnose/format-entities.js';
import type { EntityDay } from '../entity/day.js';
import type { FeedFault } from '../incidents/feed-fault.js';

/** Fewer rows than this are strays. */
const FEWEST_ROWS = 10;
/** Extended hours are at most this many times as long as the session, and no fuller. */
const EXTENDED_RATIO = 1.5;
/** With more than this share of rows beyond extended hours, the rows within them are no extended hours either. */
const BEYOND_SHARE = 0.1;

/**
 * The fault of a session in which most rows, or most of an entity's, lay outside the calendar and so went unchecked.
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
  const inside = sum([...records.values()]);
  const [extended, beyond] = [sum(outside.map((one) => one.extended)), sum(outside.map((one) => one.beyond))];
  const isUsual = beyond <= BEYOND_SHARE * extended && extended <= EXTENDED_RATIO * inside;
  const isMost = !isUsual && extended + beyond > Math.max(inside, FEWEST_ROWS);
  const astray = outside.filter(({ entity, extended, beyond }) => {
    const own = records.get(entity) ?? 0;
    const unchecked =
      isMost || beyond > BEYOND_SHARE * extended || (own === 0 && !hasReported(entity)) ? extended + beyond : 0;
    return unchecked > own && (isMost || unchecked >= FEWEST_ROWS);
  });
  if (astray.length === 0) return undefined;
  const entities = astray.map(({ entity }) => entity);
  const rows = sum(astray.map((one) => one.extended + one.beyond));
  const checked = sum(entities.map((entity) => records.get(entity) ?? 0));
  return {
    kind: 'out-of-session',
    cause: 'clock',
    severity: isMost ? 'critical' : 'warning',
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
