import { DAY, dateOf, MINUTE } from '../feed/time.js';
import { wallClockOf } from '../read/wall-clock.js';
import type { Evidence } from './evidence.js';

/** One zone for each set of rules by which many places change their clocks. */
const ZONES = ['Europe/Berlin', 'Europe/London', 'Europe/Helsinki', 'America/New_York', 'Australia/Sydney'];

/** The sample's rows in an hour that is skipped or repeated, and in the quieter of the hours on either side. */
interface Change {
  readonly date: string;
  readonly rows: number;
  readonly beside: number;
}

/** `times` is how often a wall clock shows the hour: 0 or 2. The sample's times must be on the wall clock. */
function changesIn({ minutes }: Evidence, days: Iterable<number>, zone: string, times: number): Change[] {
  const clock = wallClockOf(zone);
  return [...days]
    .filter((day) => Number.isNaN(clock.offsetOn(day)))
    .flatMap((day) => {
      const all = Array.from({ length: 1440 }, (_, minute) => (day * DAY) / MINUTE + minute);
      const odd = all.filter((minute) => clock.instantsOf(minute * MINUTE).length === times);
      const rowsAt = (shift: number) => odd.reduce((sum, minute) => sum + (minutes.get(minute + shift) ?? 0), 0);
      const beside = Math.min(rowsAt(-odd.length), rowsAt(odd.length));
      return odd.length > 0 ? [{ date: dateOf(day), rows: rowsAt(0), beside }] : [];
    });
}

/** A zone whose clocks skip just the hour that the sample lacks. */
export function zoneBySkippedHour(evidence: Evidence, days: number[]): { zone: string; date: string } | undefined {
  for (const zone of ZONES) {
    const changes = changesIn(evidence, days, zone, 0).filter(({ beside }) => beside > 0);
    if (changes.length > 0 && changes.every(({ rows }) => rows === 0)) return { zone, date: changes[0].date };
  }
  return undefined;
}

/** Whether the sample holds the hour that a zone repeats, and if so whether twice. */
export function repeatedHourIn(evidence: Evidence, days: number[], zone: string) {
  const change = changesIn(evidence, days, zone, 2).find(({ rows }) => rows > 0);
  return change && { date: change.date, twice: change.beside > 0 && change.rows > 1.5 * change.beside };
}
