import { isDateText, isSerial } from './dates.js';
import type { Header } from './header.js';
import { most, type Row, textOf } from './table.js';
import { isClock, isDate, isStamp, isTime } from './time-shapes.js';

/** A whole time is in `dateAt` alone. A time of day with no `dateAt` takes its date from the path. */
export interface TimeColumns {
  readonly dateAt: number;
  readonly clockAt: number;
}

/** Chooses the time columns by their names and, where names leave a choice, by what they hold. */
export function timeColumns(header: Header, sample: readonly Row[]): TimeColumns | undefined {
  const rows = sample.slice(0, 9);
  const holds = (test: (text: string) => boolean) => (at: number) => most(rows, ({ cells }) => test(textOf(cells[at])));
  const single = (at: number) => (holds(isClock)(at) ? { dateAt: -1, clockAt: at } : { dateAt: at, clockAt: -1 });

  if (header.time) {
    const [dateAt, clockAt] = header.time;
    if (header.time.includes(-1)) return undefined;
    return clockAt === undefined ? single(dateAt) : { dateAt, clockAt };
  }

  const { stamps, dates, clocks, indexes } = header;
  const isWhole = holds((text) => isTime(text) && !isDate(text));
  const stamp = stamps.find(isWhole);
  if (stamp !== undefined) return { dateAt: stamp, clockAt: -1 };

  const dateAt = dates.find(holds((text) => isSerial(text) || isTime(text))) ?? stamps.find(holds(isDate));
  const whole = clocks.find(isWhole);
  if (whole !== undefined) return { dateAt: whole, clockAt: -1 };
  if (dateAt !== undefined) {
    // Beside a whole time, a column such as `hour` only repeats a part of it.
    const clockAt = [...clocks, ...stamps].find(holds(isClock)) ?? (isWhole(dateAt) ? -1 : (clocks[0] ?? -1));
    return { dateAt, clockAt };
  }

  const index = indexes.find(holds(isTime));
  if (index !== undefined) return { dateAt: index, clockAt: -1 };
  const others = header.names.map((_, at) => at).filter((at) => !header.fields.includes(at));
  const written = others.filter(holds(isDateText));
  const dated = written.length > 0 ? written : others.filter(holds(isStamp));
  if (dated.length === 1) {
    const clocked = holds(isDate)(dated[0]) ? others.filter(holds(isClock)) : [];
    if (clocked.length <= 1) return { dateAt: dated[0], clockAt: clocked[0] ?? -1 };
  }

  // Nothing holds a readable time, so the names decide, and the rows are rejected one by one.
  if (dates.length > 0 && clocks.length > 0) return { dateAt: dates[0], clockAt: clocks[0] };
  const [named] = [...stamps, ...dates, ...clocks];
  return named === undefined ? undefined : single(named);
}
