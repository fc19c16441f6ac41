import { median, sum } from '../feed/lists.js';

const FAR_DAYS = 30;
/** Strays are no more than these shares of all rows and of a usual day's, though a few rows are always few. */
const FEW = { ofAll: 0.01, ofDay: 0.1, rows: 3 };

/**
 * The days of a few rows that lie far before or after all the others, as a mistyped date leaves them.
 * Every day between would otherwise be replayed as an outage.
 */
export function strayDays(rowsByDay: ReadonlyMap<number, number>): number[] {
  const counts = [...rowsByDay.values()];
  const most = Math.min(FEW.ofAll * sum(counts), Math.max(FEW.rows, FEW.ofDay * median(counts)));
  const leading = (days: number[]) => {
    let strays = 0;
    for (let i = 0, rows = 0; i + 1 < days.length; i++) {
      rows += rowsByDay.get(days[i]) ?? 0;
      if (rows > most) break;
      if (Math.abs(days[i + 1] - days[i]) > FAR_DAYS) strays = i + 1;
    }
    return days.slice(0, strays);
  };
  const days = [...rowsByDay.keys()].sort((a, b) => a - b);
  return [...leading(days), ...leading(days.toReversed())];
}
