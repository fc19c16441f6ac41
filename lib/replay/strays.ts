import { median, sum } from '../feed/lists.js';

/** Rows after a gap of `far` days may be a feed's return. After one of `year` days, a mistyped year is likelier. */
const GAP = { far: 30, year: 330 };
/** Strays are no more than these shares of all rows and of a usual day's, though a few rows are always few. */
const FEW = { ofAll: 0.01, ofDay: 0.1, rows: 3 };

/** The rows of earlier runs: how many in all, and in each of their latest sessions. */
export interface Past {
  total: number;
  byDay: ReadonlyMap<number, number>;
}

/**
 * The days of a few rows that lie far before or after all the others, as a mistyped date leaves them.
 * Every day between would otherwise be replayed as an outage.
 */
export function strayDays(read: ReadonlyMap<number, number>, past?: Past): number[] {
  const rowsByDay = new Map(read);
  for (const [day, rows] of past?.byDay ?? []) if (rows > 0) rowsByDay.set(day, rows + (read.get(day) ?? 0));
  const counts = [...rowsByDay.values()];
  const usual = median(counts);
  const most = Math.min(
    FEW.ofAll * (sum([...read.values()]) + (past?.total ?? 0)),
    Math.max(FEW.rows, FEW.ofDay * usual),
  );
  const leading = (days: number[]) => {
    let strays = 0;
    for (let i = 0, rows = 0; i + 1 < days.length; i++) {
      rows += rowsByDay.get(days[i]) ?? 0;
      if (rows > most) break;
      const gap = Math.abs(days[i + 1] - days[i]);
      // A feed that returns sends more than a row or two, unless that is all that it sends in a day.
      if (gap > GAP.year || (gap > GAP.far && rows <= FEW.rows && rows <= FEW.ofDay * usual)) strays = i + 1;
    }
    return days.slice(0, strays);
  };
  const days = [...rowsByDay.keys()].sort((a, b) => a - b);
  return [...leading(days), ...leading(days.toReversed())].filter((day) => !past?.byDay.has(day));
}
