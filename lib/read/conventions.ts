import type { InputSettings } from '../feed/settings/input.js';
import { type DateOrder, readingsOf, splitStamp } from './dates.js';
import type { FileLayout } from './layout.js';
import { type DecimalMark, markShownBy } from './numbers.js';
import { Ambiguous, excerpt } from './refusal.js';
import { type Cell, type Table, textOf } from './table.js';

const ORDERS: DateOrder[] = ['day-first', 'month-first', 'year-first'];

/**
 * How one file writes its dates and numbers. Each question is put off until a cell raises it, and is then answered by
 * a setting or by the file's other cells. Where neither settles it, the file is refused.
 */
export class Conventions {
  dateOrder?: DateOrder;
  decimal?: DecimalMark;
  private clockDigits?: number;

  constructor(
    input: InputSettings,
    private readonly assume: (text: string) => void,
  ) {
    this.dateOrder = input.dateOrder;
    this.decimal = input.decimal;
  }

  /** The day that a date means, or NaN. */
  dayOf(date: string, table: Table, layout: FileLayout): number {
    const readings = readingsOf(date);
    if (ORDERS.every((order) => Object.is(readings[order], readings['day-first']))) return readings['day-first'];
    this.dateOrder ??= this.findDateOrder(date, table, layout);
    return readings[this.dateOrder];
  }

  /** Settles the decimal mark, given a cell that has a point or a comma. */
  findDecimal(text: string, table: Table, layout: FileLayout): DecimalMark {
    const votes = { point: 0, comma: 0 };
    const vote = (cells: readonly Cell[]) => {
      for (const at of layout.numberColumns) {
        const mark = typeof cells[at] === 'string' ? markShownBy(cells[at]) : undefined;
        if (mark) votes[mark]++;
      }
    };
    for (const { cells } of layout.sample.slice(0, 20)) vote(cells);
    if (votes.point === votes.comma) table.each((cells, line) => line > layout.headerLine && vote(cells));
    if (votes.point !== votes.comma) this.decimal = votes.point > votes.comma ? 'point' : 'comma';
    // Only where semicolons stand in for commas may 1.234 be a thousand; only in dollars is 1,234 surely one.
    else if (text.includes(',') ? text.includes('$') : table.delimiter !== ';') this.decimal = 'point';
    else {
      throw new Ambiguous(
        `the number "${excerpt(text)}" may have a decimal mark or a thousands mark, and no other number settles it; ` +
          'set `input.decimal` to point or comma',
      );
    }
    return this.decimal;
  }

  /** The most digits in a time of day written as a bare number: 930 is 09:30 beside 1559, but 00:09:30 beside 155900. */
  digitsOfClock(table: Table, layout: FileLayout): number {
    if (this.clockDigits === undefined) {
      let digits = 0;
      table.each((cells) => {
        const text = textOf(cells[layout.clockAt]);
        if (/^\d{1,6}$/.test(text)) digits = Math.max(digits, text.length);
      });
      this.clockDigits = digits;
    }
    return this.clockDigits;
  }

  private findDateOrder(example: string, table: Table, layout: FileLayout): DateOrder {
    const dates = new Set([example]);
    table.each((cells, line) => {
      const stamp = line > layout.headerLine ? splitStamp(textOf(cells[layout.dateAt])) : undefined;
      if (stamp) dates.add(stamp.date);
    });
    const readings = [...dates].map(readingsOf);
    const possible = readings.filter((days) => ORDERS.some((order) => !Number.isNaN(days[order])));
    const fitting = ORDERS.filter((order) => possible.every((days) => !Number.isNaN(days[order])));
    const agree = fitting.every((order) => possible.every((days) => days[order] === days[fitting[0]]));
    if (fitting.length > 0 && agree) return fitting[0];

    const { vendor } = layout;
    if (vendor?.dateOrder && fitting.includes(vendor.dateOrder)) {
      this.assume(`${vendor.name}: dates are ${vendor.dateOrder} (\`input.dateOrder\`).`);
      return vendor.dateOrder;
    }
    if (example.includes('.') && fitting.includes('day-first')) {
      this.assume('Dates with dots are day-first (`input.dateOrder`).');
      return 'day-first';
    }
    throw new Ambiguous(
      fitting.length > 0
        ? `dates such as "${example}" may be ${fitting.join(' or ')}; set \`input.dateOrder\` to one of these`
        : `its dates, such as "${example}", mix day-first and month-first; set \`input.dateOrder\` to the right one`,
    );
  }
}
