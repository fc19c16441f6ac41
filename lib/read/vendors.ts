import type { DateOrder } from './dates.js';
import { PRICES } from './names.js';
import { looseNumber } from './numbers.js';
import { type Cell, filledWidth, most, type Row, textOf } from './table.js';
import { isClock, isDate, isEpoch, isStamp, isTime } from './time-shapes.js';

/** What is known of a vendor's files beyond what they say themselves. */
export interface Vendor {
  readonly name: string;
  readonly timezone?: string;
  readonly dateOrder?: DateOrder;
  /** Applies where prices are written as large whole numbers. */
  readonly priceScale?: number;
  /** The time of day is in milliseconds, and the date is in the path. */
  readonly millisecondClock?: boolean;
  readonly symbolOf?: (written: string) => string;
  readonly remark?: string;
}

const HEADERS: [header: RegExp, vendor: Vendor][] = [
  [
    /^ticker,per,date,time,open,high,low,close,vol,openint$/,
    { name: 'Stooq', timezone: 'Europe/Warsaw', symbolOf: (symbol) => symbol.replace(/\.US$/i, '') },
  ],
  [/^(?=.*\bmnemonic\b)(?=.*\bstartprice\b)(?=.*\bsecurityid\b)/, { name: 'Xetra', timezone: 'UTC' }],
  [/^(?=.*\btsevent\b)(?=.*\brtype\b)/, { name: 'Databento', priceScale: 1e9 }],
  [/^date,close(last)?,volume,open,high,low$/, { name: 'Nasdaq', dateOrder: 'month-first' }],
];

/** The vendor whose header this is, given as normalised names with commas between. */
export const vendorOfHeader = (header: string): Vendor | undefined =>
  HEADERS.find(([pattern]) => pattern.test(header))?.[1];

export interface Headerless extends Vendor {
  readonly columns: readonly string[];
  /** Whether a row of the right width, trimmed, looks like this layout. */
  readonly fits: (cells: string[], path: string) => boolean;
  /** A shape so common that it is believed only where the highs and lows bear it out. */
  readonly needsProof?: boolean;
}

const BAR = [...PRICES, 'volume'];

const isSymbol = (text: string): boolean => /^[A-Z^]/i.test(text);

const PAPER: Headerless = {
  name: "The paper's layout",
  columns: ['timestamp', 'type', ...BAR],
  fits: ([time, type]) => isStamp(time) && /^\d*(\.0)?$/.test(type),
};

function plain(columns: string[], fits: Headerless['fits'], needsProof = true): Headerless {
  const remark = `the columns are ${columns.join(', ')} (\`input.columns\`)`;
  return { name: 'No header', columns, fits, needsProof, remark };
}

const WITH_COUNT = plain(['timestamp', ...BAR, 'trades'], ([time]) => isTime(time));

const HEADERLESS: Headerless[] = [
  PAPER,
  {
    name: 'Kibot',
    columns: ['date', 'time', ...BAR],
    fits: ([date, time]) => /^\d\d?\/\d\d?\/\d{4}$/.test(date) && isClock(time),
    dateOrder: 'month-first',
  },
  {
    name: 'MetaTrader',
    columns: ['date', 'time', ...BAR],
    fits: ([date, time]) => /^\d{4}\.\d\d\.\d\d$/.test(date) && isClock(time),
    remark: "the broker's clock is taken to be the feed's (`input.timezone`)",
  },
  {
    name: 'HistData',
    columns: ['timestamp', ...BAR],
    fits: (cells) => /^\d{8} \d{6}$/.test(cells[0]) && cells[5] === '0',
    timezone: 'Etc/GMT+5',
  },
  {
    name: 'Binance',
    columns: ['opentime', ...BAR, 'closetime', 'quotevolume', 'count', 'takerbase', 'takerquote', 'ignore'],
    fits: (cells) => isEpoch(cells[0]) && isEpoch(cells[6]),
  },
  {
    name: 'Lean',
    columns: ['time', ...BAR],
    fits: ([time], path) => /^(0|\d{1,5}000)$/.test(time) && /\d{8}_[^\\/]*trade/i.test(path),
    millisecondClock: true,
    priceScale: 10_000,
    symbolOf: (symbol) => symbol.toUpperCase(),
    remark: 'times are milliseconds since midnight, and the date and symbol are in the path',
  },
  plain(['timestamp', ...BAR], ([time]) => isStamp(time) && /:\d\d:\d\d/.test(time), false),
  plain(['timestamp', ...BAR], ([time]) => isTime(time)),
  plain(['date', 'time', ...BAR], ([date, time]) => isDate(date) && isClock(time)),
  plain(['symbol', 'timestamp', ...BAR], ([symbol, time]) => isSymbol(symbol) && isTime(time)),
  plain(['timestamp', 'symbol', ...BAR], ([time, symbol]) => isSymbol(symbol) && isTime(time)),
  plain(
    ['symbol', 'date', 'time', ...BAR],
    ([symbol, date, time]) => isSymbol(symbol) && isDate(date) && isClock(time),
  ),
  WITH_COUNT,
];

function makesBars({ columns }: Headerless, rows: string[][]): boolean {
  return most(rows, (cells) => {
    const [open, high, low, close] = PRICES.map((name) => looseNumber(cells[columns.indexOf(name)] ?? ''));
    return low <= Math.min(open, close) && high >= Math.max(open, close);
  });
}

const ROWS_TO_JUDGE = 12;

/** The known layout of rows that have no header. */
export function headerlessLayout(sample: readonly Row[], path: string): Headerless | undefined {
  const rows = sample.slice(0, ROWS_TO_JUDGE).map(({ cells }) => cells.map((cell: Cell) => textOf(cell)));
  const matches = (layout: Headerless) => {
    const { length } = layout.columns;
    const fitting = rows.filter((row) => row.length >= length && filledWidth(row) <= length && layout.fits(row, path));
    return fitting.length * 2 >= rows.length && (!layout.needsProof || makesBars(layout, fitting));
  };
  const found = HEADERLESS.find(matches);
  // An open that is a whole number looks like the paper's second column.
  if (found === PAPER && rows.length > 2 && !makesBars(PAPER, rows) && matches(WITH_COUNT)) return WITH_COUNT;
  // The paper's files may hold one row each, and one that is cut short is still the paper's.
  return found ?? (rows.length === 1 && PAPER.fits([...rows[0], ''], path) ? PAPER : undefined);
}
