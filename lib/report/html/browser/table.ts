import { type Child, el, nodesOf } from './dom.js';
import { countText } from './format.js';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => Child;
  /** Makes the column sortable. */
  by?: (row: Row) => number | string;
  numeric?: boolean;
  /** Long text, which may wrap. */
  wraps?: boolean;
}

export interface TableOptions<Row> {
  /** Adds a search box over this text. */
  search?: (row: Row) => string;
  /** Rows shown at first. */
  page?: number;
}

const MORE = 100;
const collator = new Intl.Collator('en', { numeric: true });
const compare = (a: number | string, b: number | string): number =>
  typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(String(a), String(b));

/** A table that sorts, searches, and draws only the rows that have been asked for. */
export function table<Row>(
  label: string,
  rows: readonly Row[],
  all: (Column<Row> | false)[],
  options: TableOptions<Row> = {},
) {
  const { search, page = 25 } = options;
  const columns = all.filter((column) => column !== false);
  const classOf = ({ numeric, wraps }: Column<Row>) => (numeric ? 'numeric' : wraps && 'wraps');
  const body = el('tbody', {});
  const status = el('span', { role: 'status' });
  const more = el('button', { type: 'button', click: () => draw(shown + MORE) }, 'Show more');
  const box = el('input', {
    type: 'search',
    placeholder: 'Search',
    'aria-label': `Search ${label}`,
    input: () => draw(),
  });
  let sorted = rows;
  let shown = page;

  function draw(most = page) {
    const query = box.value.trim().toLowerCase();
    const found = search && query ? sorted.filter((row) => search(row).toLowerCase().includes(query)) : sorted;
    shown = Math.min(most, found.length);
    const cells = (row: Row) =>
      columns.map((column) => el('td', { class: classOf(column), 'data-title': column.title }, column.cell(row)));
    body.replaceChildren(...found.slice(0, shown).map((row) => el('tr', {}, cells(row))));
    more.hidden = shown === found.length;
    const count = found.length === 0 ? 'Nothing matches.' : `${countText(shown)} of ${countText(found.length)}`;
    status.textContent = query || rows.length > page ? count : '';
  }

  function sortBy(header: HTMLElement, { by, numeric }: Column<Row>) {
    const descending = header.ariaSort ? header.ariaSort === 'ascending' : numeric;
    for (const other of headers) other.removeAttribute('aria-sort');
    header.ariaSort = descending ? 'descending' : 'ascending';
    if (by) sorted = [...rows].sort((a, b) => (descending ? -1 : 1) * compare(by(a), by(b)));
    draw(Math.max(page, shown));
  }

  const headers = columns.map((column) => {
    const header = el('th', { scope: 'col', class: classOf(column) });
    const button = column.by && el('button', { type: 'button', click: () => sortBy(header, column) }, column.title);
    header.append(...nodesOf([button ?? column.title]));
    return header;
  });
  draw();
  const grid = el('table', {}, el('thead', {}, el('tr', {}, headers)), body);
  return el(
    'div',
    { class: 'table' },
    search && box,
    el('div', { class: 'scroll', role: 'region', 'aria-label': label, tabindex: '0' }, grid),
    el('footer', {}, status, more),
  );
}
