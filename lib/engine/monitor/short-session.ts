import type { Session } from '../../feed/calendar.js';

/** A day that closes early is a quiet one, and its hours are not like those of other days. */
export const shortSessionExcuse = ({ isShort }: Session): string | undefined =>
  isShort ? 'the calendar: an early close' : undefined;
