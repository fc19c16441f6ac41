import { DAY, HOUR, MINUTE, SECOND } from '../feed/time.js';

/** A length of time as settings write it, such as `15m`. */
export function durationText(length: number): string {
  if (length % DAY === 0) return `${length / DAY}d`;
  if (length % HOUR === 0) return `${length / HOUR}h`;
  return length >= MINUTE ? `${Math.round(length / MINUTE)}m` : `${length / SECOND}s`;
}
