import type { Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { MINUTE } from '../../feed/time.js';

/** A day that closes early is a quiet one, and its hours are not like those of other days. */
export function shortSessionExcuse({ calendar, period }: Feed, { minutes, due }: Session): string | undefined {
  return minutes[due - 1] + period / MINUTE < calendar.close ? 'the calendar: an early close' : undefined;
}
