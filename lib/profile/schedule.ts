import { sum } from '../feed/lists.js';
import { DAY, dateOf, MINUTE, minuteOf, weekdayOf } from '../feed/time.js';
import { counted } from '../feed/words.js';
import { Zone } from '../feed/zone.js';
import { durationText } from '../read/durations.js';
import { repeatedHourIn, zoneBySkippedHour } from './clock-changes.js';
import { type Setting, share } from './draft.js';
import type { Evidence } from './evidence.js';
import { clockText, Hours } from './hours.js';

const NEW_YORK = 'America/New_York';

/** Minutes by which a feed's first and last bars may miss an exchange's hours. */
const SLACK = 5;

const EXCHANGES = [
  [NEW_YORK, '09:30', '16:00'],
  [NEW_YORK, '04:00', '20:00'],
  ['Asia/Kolkata', '09:15', '15:30'],
  ['Europe/London', '08:00', '16:30'],
  ['Europe/Berlin', '09:00', '17:30'],
  ['Asia/Tokyo', '09:00', '15:30'],
  ['Asia/Shanghai', '09:30', '15:00'],
  ['Australia/Sydney', '10:00', '16:00'],
].map(([zone, open, close]) => ({ zone, open: minuteOf(open), close: minuteOf(close) }));

/** What is known of a sample's times before its schedule is worked out. */
export interface Timing {
  readonly isBars: boolean;
  /** Whether times say their own offset or zone. If not, the evidence has them on the wall clock. */
  readonly areInstants: boolean;
  readonly period: number;
  readonly timezone?: string;
}

/** The commonest step between an entity's rows. */
export function periodOf({ steps }: Evidence): { period: number; setting: Setting } {
  const total = sum([...steps.values()]);
  const [step = 1, times = 0] =
    [...steps].filter(([step]) => step > 0).sort((a, b) => b[1] - a[1] || a[0] - b[0])[0] ?? [];
  const period = Math.min(step * MINUTE, DAY);
  const crowded = (steps.get(0) ?? 0) > 0.2 * total;
  const why =
    (times === 0
      ? 'No entity has rows in two different minutes, so this is a guess.'
      : `${durationText(step * MINUTE)} is the step from one row to the next in ${share(times, total, 'case')}.`) +
    (crowded ? ' Many rows share a minute with another of their entity, and only the last of them is kept.' : '');
  return { period, setting: { key: 'period', value: durationText(period), why } };
}

function chooseZone(evidence: Evidence, timing: Timing, hoursIn: (zone: string) => Hours): [string, string] {
  const { isBars, areInstants, period, timezone } = timing;
  if (timezone) return [timezone, 'As given.'];
  if (isBars) {
    const step = period / MINUTE;
    const exchange = EXCHANGES.find(({ zone, open, close }) => {
      const { first, last } = hoursIn(zone);
      const opens = Math.abs(first - open) <= SLACK || first === open - (open % step);
      return period < DAY && opens && Math.abs(last - close) <= Math.max(SLACK, step);
    });
    if (exchange) return [exchange.zone, 'The bars keep the hours of the exchange there.'];
    const { days, first, last, weekendRows } = hoursIn(NEW_YORK);
    const couldBe = period === DAY || (days.size < 3 && first >= 4 * 60 && last <= 20 * 60 + SLACK);
    if (couldBe && weekendRows === 0) return [NEW_YORK, 'The default for bars. The sample does not show its zone.'];
  }
  const skipped = areInstants ? undefined : zoneBySkippedHour(evidence, hoursIn('UTC').span());
  if (skipped) {
    const why = `On ${skipped.date} the sample lacks the hour that clocks skip there.`;
    return [skipped.zone, `${why} Name your own zone if it is another that changes with it.`];
  }
  return [
    'UTC',
    areInstants
      ? 'The times name their offset, but not their zone. With --timezone, the hours are learned on the local clock.'
      : 'The times show no zone and no change of the clocks, so they are taken as they are written.',
  ];
}

function hoursSettings(hours: Hours, rows: number, period: number): Setting[] {
  const step = period / MINUTE;
  // A row on the half hour that ends the day is stamped at the close, and needs no period of its own.
  const endsAtClose = step < 30 && hours.last % 30 === 0 && hours.last > hours.first;
  const close = Math.min(1440, endsAtClose ? hours.last : hours.last + step);
  if (period === DAY || hours.days.size < 2 || (hours.first < step && hours.last + step >= 1440)) return [];
  const why = `${share(hours.rowsWithin(hours.first, hours.last), rows)} lie within these hours.`;
  return [
    { key: 'open', value: clockText(hours.first), why },
    { key: 'close', value: clockText(close) },
  ];
}

function calendarOf(hours: Hours, rows: number, zone: string, { isBars, period }: Timing): Setting {
  const span = hours.span();
  const isWeekend = (day: number) => weekdayOf(day) % 6 === 0;
  const restsAtWeekends = hours.weekendRows <= 0.002 * rows && (isBars || span.some(isWeekend));
  if (isBars && zone === NEW_YORK && restsAtWeekends) {
    const regular = period === DAY ? rows : hours.rowsWithin(minuteOf('09:30'), minuteOf('16:00'));
    if (regular === 0) {
      return { key: 'calendar', value: { extendedHours: true }, why: "No row lies within the NYSE's regular hours." };
    }
    const others = regular < rows ? ' To check the others too, write `calendar: { extendedHours: true }`.' : '';
    return { key: 'calendar', value: 'nyse', why: `${share(regular, rows)} lie within the NYSE's hours.${others}` };
  }
  const open = span.filter((day) => !restsAtWeekends || !isWeekend(day));
  const empty = open.filter((day) => !hours.days.has(day));
  const seen = `The sample has rows on ${share(open.length - empty.length, open.length, restsAtWeekends ? 'weekday' : 'day')}`;
  const name = restsAtWeekends ? 'weekdays' : 'always';
  const why = restsAtWeekends ? `${seen}, and ${counted(hours.weekendRows, 'row')} at weekends.` : `${seen}.`;
  const keys = hoursSettings(hours, rows, period);
  if (restsAtWeekends && empty.length > 0 && empty.length <= 0.1 * open.length) {
    const why = 'Weekdays with no rows, taken for holidays. Remove any that was an outage, and add those to come.';
    keys.push({ key: 'closed', value: empty.map(dateOf), why });
  }
  return {
    key: 'calendar',
    why,
    ...(keys.length > 0 ? { keys: [{ key: 'name', value: name }, ...keys] } : { value: name }),
  };
}

/** The feed's zone and calendar, and what `input` needs to say about a change of the clocks. */
export function scheduleOf(
  evidence: Evidence,
  timing: Timing,
): { settings: Setting[]; input: Setting[]; hours: Hours } {
  const onWall = timing.areInstants ? undefined : new Hours(evidence.minutes);
  const hoursIn = (zone: string) => onWall ?? new Hours(evidence.minutes, new Zone(zone));
  const [zone, why] = chooseZone(evidence, timing, hoursIn);
  const hours = hoursIn(zone);
  const repeated = onWall && timing.period < DAY ? repeatedHourIn(evidence, hours.span(), zone) : undefined;
  const input = repeated && {
    key: 'repeatedHour',
    value: repeated.twice ? 'both' : 'first',
    why: `The hour that repeats on ${repeated.date} is there ${repeated.twice ? 'twice' : 'once. Write `second` if it is the later one'}.`,
  };
  return {
    settings: [{ key: 'timezone', value: zone, why }, calendarOf(hours, evidence.rows, zone, timing)],
    input: input ? [input] : [],
    hours,
  };
}
