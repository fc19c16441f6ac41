import type { Feed } from '../feed/feed.js';
import { median } from '../feed/lists.js';
import { isDateText } from './dates.js';
import { type Header, headerOf, looksLikeData } from './header.js';
import { looseNumber } from './numbers.js';
import { filledWidth, type Row, type Table, textOf } from './table.js';
import { headerlessLayout, type Vendor } from './vendors.js';

/** A table's header, whether it is written in the file or supplied. */
export interface Heading {
  readonly header: Header;
  /** Rows up to this line are titles or the header. */
  readonly headerLine: number;
  /** The first rows of data. */
  readonly sample: readonly Row[];
  /** What stands in for a header that the file does not have. */
  readonly supplied?: string;
  readonly vendor?: Vendor;
}

const hasDate = ({ cells }: Row): boolean => cells.some((cell) => isDateText(textOf(cell)));
const hasNumber = ({ cells }: Row): boolean => cells.some((cell) => !Number.isNaN(looseNumber(textOf(cell))));

function written(head: readonly Row[], at: number, header: Header): Heading {
  return { header, headerLine: head[at].line, sample: head.slice(at + 1), vendor: header.vendor };
}

/** Finds the header below any titles, or else what the columns of a file without one are. */
export function findHeader(table: Table, path: string, feed: Feed): Heading {
  const { head, columns } = table;
  if (columns) {
    const header = headerOf(columns, feed);
    return { header, headerLine: 0, sample: head, vendor: header.vendor };
  }

  let best: { at: number; header: Header } | undefined;
  let dataAt = 0;
  for (; dataAt < head.length && !looksLikeData(head[dataAt].cells); dataAt++) {
    if (hasDate(head[dataAt])) continue;
    const header = headerOf(head[dataAt].cells, feed);
    if (header.score > feed.width) return written(head, dataAt, header);
    // A value such as the ticker V may happen to be a column's name.
    if (dataAt > 0 && header.score < 2 && hasNumber(head[dataAt])) continue;
    const fitsBetter = header.score === best?.header.score && header.names.length > best.header.names.length;
    if (header.score > (best?.header.score ?? 0) || fitsBetter) best = { at: dataAt, header };
  }
  // A note above the header may have a date and a number too, but it is narrower than the table.
  for (let at = dataAt + 1, widest = 0; at < head.length; at++) {
    widest = Math.max(widest, filledWidth(head[at - 1].cells));
    const header = filledWidth(head[at].cells) > widest ? headerOf(head[at].cells, feed) : undefined;
    if (header && header.score > feed.width) return written(head, at, header);
  }
  const width = filledWidth((head[dataAt] ?? head.at(-1))?.cells ?? []);
  const { input } = feed.settings;
  if (best && !input.columns && best.header.names.length * 2 > width) return written(head, best.at, best.header);

  // Above the first sound row, a row as wide as the data is damaged data if it has a number, and else a header.
  const isWide = (row: Row) => filledWidth(row.cells) * 2 > width;
  const start = head.findIndex(
    (row, at) => at >= dataAt || isDateText(textOf(row.cells[0])) || (isWide(row) && (hasNumber(row) || hasDate(row))),
  );
  const sample = start < 0 ? [] : head.slice(start);
  const supply = (names: readonly string[], supplied: string, vendor?: Vendor): Heading => ({
    header: headerOf(names, feed),
    headerLine: head[(start < 0 ? head.length : start) - 1]?.line ?? 0,
    sample,
    supplied,
    vendor,
  });
  if (input.columns) return supply(input.columns, input.columns.join());
  const above = start < 0 ? head.filter(isWide).slice(0, 1) : head.slice(0, start).filter(isWide);
  if (above.length > 0) {
    // Rows of group names or units have gaps, or repeat themselves.
    const variety = ({ cells }: Row) => new Set(cells.map(textOf).filter(Boolean)).size;
    const at = head.indexOf(above.reduce((most, row) => (variety(row) >= variety(most) ? row : most)));
    return written(head, at, headerOf(head[at].cells, feed));
  }
  const known = feed.fields.some(({ column }) => column === undefined) && sample.length > 0;
  const layout = known ? headerlessLayout(sample, path) : undefined;
  if (layout && headerOf(layout.columns, feed).score > 1) {
    return supply(layout.columns, layout.needsProof === undefined ? layout.name : layout.columns.join(), layout);
  }
  const widths = sample.map(({ cells }) => cells.length);
  return supply(
    Array.from({ length: median(widths, 'upper') || 0 }, (_, at) => `column ${at + 1}`),
    'no header',
  );
}
