/** Text as it was written, or a number from a format that has numbers. */
export type Cell = string | number;

export interface Row {
  readonly cells: readonly Cell[];
  readonly line: number;
}

/** `fault` says why a line could not be split into cells; its one cell is then the line itself. */
export type RowVisitor = (cells: readonly Cell[], line: number, fault?: string) => void;

/** Rows of cells, whatever the format. A file gives one table, or several in a row when it is read in parts. */
export interface Table {
  /** The column names, in formats that hold them apart from the rows. */
  readonly columns?: readonly string[];
  /** Whether columns are keys, which have no order and may be absent from a record. */
  readonly keyed?: boolean;
  readonly delimiter?: string;
  /** The first rows that are not blank. */
  readonly head: readonly Row[];
  /** Visits every row, from the top. It may be called again, even by a visitor. */
  each(visit: RowVisitor): void;
  /** Visits one of several stretches of the rows, where the format lets them be found without reading those before. */
  eachIn?(slice: Slice, visit: RowVisitor): void;
}

/** One of `count` parts of a file, for one thread to read. */
export type Slice = [index: number, count: number];

/** Enough for titles and notes above a header, and a sample below it. */
export const HEAD_ROWS = 100;

export const textOf = (cell: Cell | undefined): string => String(cell ?? '').trim();

export const isBlank = (cells: readonly Cell[]): boolean => cells.every((cell) => textOf(cell) === '');

/** Whether a row is one that people add around a table: its totals, or a code fence. */
export const isTrimming = (cells: readonly Cell[]): boolean =>
  /^((grand )?totals?|sum):?$|^```\w*$/i.test(textOf(cells.find((cell) => textOf(cell) !== '')));

/** How many cells a row has, not counting empty ones at its end. */
export const filledWidth = (cells: readonly Cell[]): number => cells.findLastIndex((cell) => textOf(cell) !== '') + 1;

/** Whether more than half of the items pass a test. */
export const most = <Item>(items: readonly Item[], test: (item: Item) => boolean): boolean =>
  items.filter(test).length * 2 > items.length;

/** A value of a typed format, as a cell. */
export function cellOf(value: unknown): Cell {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return Number.isNaN(value) ? '' : value;
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value === null || value === undefined) return '';
  return typeof value === 'object' ? '(a nested value)' : String(value);
}

/** A table over rows that can be made in any order. */
export function indexedTable(
  count: number,
  cellsAt: (index: number) => readonly Cell[],
  lineAt: (index: number) => number,
): Table {
  return {
    head: Array.from({ length: Math.min(count, HEAD_ROWS) }, (_, at) => ({ cells: cellsAt(at), line: lineAt(at) })),
    each(visit) {
      for (let at = 0; at < count; at++) visit(cellsAt(at), lineAt(at));
    },
  };
}
