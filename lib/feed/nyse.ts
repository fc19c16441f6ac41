import { DAY, dayOf, weekdayOf } from './time.js';

export type Exception = 'closed' | 'early';

const [SUNDAY, MONDAY, THURSDAY, SATURDAY] = [0, 1, 4, 6];

/** Closures that no rule predicts: September 11, days of mourning and Hurricane Sandy. */
const UNSCHEDULED = [
  ...['2001-09-11', '2001-09-12', '2001-09-13', '2001-09-14', '2004-06-11', '2007-01-02'],
  ...['2012-10-29', '2012-10-30', '2018-12-05', '2025-01-09'],
].map(dayOf);

const on = (year: number, month: number, dayOfMonth: number): number => Date.UTC(year, month - 1, dayOfMonth) / DAY;

const firstFrom = (day: number, weekday: number): number => day + ((weekday - weekdayOf(day) + 7) % 7);

function observed(day: number): number {
  if (weekdayOf(day) === SATURDAY) return day - 1;
  return weekdayOf(day) === SUNDAY ? day + 1 : day;
}

/** The Sunday after the paschal full moon, by the Gregorian epact. */
function easter(year: number): number {
  const golden = (year % 19) + 1;
  const century = Math.floor(year / 100) + 1;
  const droppedLeapDays = Math.floor((3 * century) / 4) - 12;
  const lunarCorrection = Math.floor((8 * century + 5) / 25) - 5;
  let epact = (11 * golden + 20 + lunarCorrection - droppedLeapDays) % 30;
  if (epact === 24 || (epact === 25 && golden > 11)) epact += 1;
  const fullMoonInMarch = 44 - epact < 21 ? 74 - epact : 44 - epact;
  return firstFrom(on(year, 3, fullMoonInMarch) + 1, SUNDAY);
}

/** The days of a year on which the New York Stock Exchange is closed or closes at 13:00. */
export function nyseExceptions(year: number): Map<number, Exception> {
  const newYear = on(year, 1, 1);
  const thanksgiving = firstFrom(on(year, 11, 22), THURSDAY);
  const closed = [
    // A Saturday New Year is not made up, since the Friday before ends the accounting year.
    weekdayOf(newYear) === SATURDAY ? newYear : observed(newYear),
    firstFrom(on(year, 1, 15), MONDAY),
    firstFrom(on(year, 2, 15), MONDAY),
    easter(year) - 2,
    firstFrom(on(year, 5, 25), MONDAY),
    ...(year >= 2022 ? [observed(on(year, 6, 19))] : []),
    observed(on(year, 7, 4)),
    firstFrom(on(year, 9, 1), MONDAY),
    thanksgiving,
    observed(on(year, 12, 25)),
    ...UNSCHEDULED,
  ];
  const exceptions = new Map<number, Exception>();
  for (const day of [on(year, 7, 3), thanksgiving + 1, on(year, 12, 24)]) exceptions.set(day, 'early');
  for (const day of closed) exceptions.set(day, 'closed');
  return exceptions;
}
