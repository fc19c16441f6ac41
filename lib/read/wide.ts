import { normalise } from './names.js';
import { type Cell, HEAD_ROWS, isBlank, most, type Row, type RowVisitor, type Table, textOf } from './table.js';

/**
 * yfinance heads its columns with a `Price` row and a `Ticker` row, and puts the stocks side by side.
 * This gives each stock rows of its own, and leaves any other table as it is.
 */
export function unstacked(table: Table): Table {
  const top = table.head.slice(0, 10);
  const find = (label: string) => top.find(({ cells }) => normalise(textOf(cells[0])) === label);
  const prices = find('price');
  const tickers = prices && find('ticker');
  if (!prices || !tickers || prices.cells.length !== tickers.cells.length) return table;

  const labels = (row: Row) => row.cells.map((cell, at) => (at === 0 ? '' : textOf(cell)));
  const [fieldAt, stockAt] = [labels(prices), labels(tickers)];
  const fields = [...new Set(fieldAt)].filter(Boolean);
  const places = new Map(stockAt.map((stock, at) => [`${stock}\n${fieldAt[at]}`, at]));
  const stocks = [...new Set(stockAt)]
    .filter(Boolean)
    .map((stock) => ({ stock, columns: fields.map((field) => places.get(`${stock}\n${field}`) ?? -1) }))
    .filter(({ columns }) => most(columns, (at) => at >= 0));
  const headerEnd = Math.max(prices.line, tickers.line, (find('datetime') ?? find('date'))?.line ?? 0);

  const split =
    (visit: RowVisitor): RowVisitor =>
    (cells, line, fault) => {
      if (line <= headerEnd || isBlank(cells)) return;
      if (fault || cells.length !== fieldAt.length) {
        visit([cells.join()], line, fault ?? `the row does not have ${fieldAt.length} cells`);
        return;
      }
      for (const { stock, columns } of stocks) {
        const values: Cell[] = columns.map((at) => cells[at] ?? '');
        // Beside other stocks, a stock that has no bar has empty cells.
        if (stocks.length === 1 || !isBlank(values)) visit([cells[0], stock, ...values], line);
      }
    };

  const head: Row[] = [];
  const collect = split((cells, line, fault) => fault || head.push({ cells, line }));
  for (const { cells, line } of table.head) collect(cells, line);
  return {
    columns: ['datetime', 'ticker', ...fields],
    delimiter: table.delimiter,
    head: head.slice(0, HEAD_ROWS),
    each: (visit) => table.each(split(visit)),
  };
}
