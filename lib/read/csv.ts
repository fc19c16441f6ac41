import { dsvFormat } from 'd3-dsv';
import { initParser, type Schema } from 'udsv';
import { memo } from './memo.js';
import { HEAD_ROWS, isBlank, type Row, type RowVisitor, type Slice, type Table } from './table.js';
import { blocksOf, countLines, escapeRegExp, linesOf } from './text.js';

/** In order of preference: a file with semicolons may well have commas in its numbers. */
const DELIMITERS = ['\t', ';', '|', ','];

/** A quote that stays open for longer is a mistake, and must not swallow the rows after it. */
const MAX_LINES_IN_ROW = 20;
const MAX_JOINED_LENGTH = 2 ** 14;
const HEAD_BLOCK_BYTES = 2 ** 12;
const MAX_FAST_WIDTH = 200;

const dialectOf = memo((delimiter: string) => {
  const mark = escapeRegExp(delimiter);
  const gap = delimiter === ' ' ? '' : ' *';
  const quoted = '"[^"]*(?:""[^"]*)*"';
  const cell = `(?:${gap}${quoted}${gap}|(?!${gap}")[^${mark}\\n]*)`;
  return {
    format: dsvFormat(delimiter),
    wellQuoted: new RegExp(`^${cell}(?:${mark}${cell})*$`),
    paddedQuote: new RegExp(`(?<=^|${mark})${gap}(${quoted})${gap}(?=$|${mark})`, 'g'),
    /** uDSV is the faster library, but it trusts each line to have `width` cells, so a block has to prove that first. */
    grid: memo((width: number) => {
      const cols = Array.from({ length: width }, () => ({}));
      return {
        shape: new RegExp(`^(?:${`[^${mark}\\n]*${mark}`.repeat(width - 1)}[^${mark}\\n]*\\n)*$`),
        schema: { skip: 0, col: delimiter, row: '\n', encl: '', cols } as unknown as Schema,
      };
    }),
  };
});

/** Splits blocks of lines into rows, and knows the line on which each row starts. */
class Splitter {
  /** Lines from an open quote on, which the next block may close. */
  private held: string[] = [];
  private readonly dialect;

  constructor(
    private readonly delimiter: string,
    private readonly visit: RowVisitor,
    private line = 1,
  ) {
    this.dialect = dialectOf(delimiter);
  }

  add(block: string): void {
    if (this.held.length > 0 || block.includes('"')) {
      this.splitQuoted([...this.held, ...linesOf(block)], MAX_LINES_IN_ROW);
      return;
    }
    const each = (cells: string[]): undefined => {
      this.visit(cells, this.line++);
    };
    const width =
      block.length > HEAD_BLOCK_BYTES ? block.slice(0, block.indexOf('\n')).split(this.delimiter).length : 0;
    const grid = width > 1 && width <= MAX_FAST_WIDTH ? this.dialect.grid(width) : undefined;
    if (grid?.shape.test(block)) initParser(grid.schema).stringArrs<string[]>(block, each);
    else this.dialect.format.parseRows(block, each);
  }

  end(): void {
    this.splitQuoted(this.held, 0);
  }

  /** An open quote waits for more lines if fewer than `lookAhead` are left. */
  private splitQuoted(lines: string[], lookAhead: number): void {
    const { format, wellQuoted, paddedQuote } = this.dialect;
    this.held = [];
    for (let at = 0; at < lines.length; ) {
      let text = lines[at];
      let taken = 1;
      let closed = wellQuoted.test(text);
      while (!closed && taken < MAX_LINES_IN_ROW && text.length < MAX_JOINED_LENGTH && at + taken < lines.length) {
        const next = lines[at + taken++];
        text += `\n${next}`;
        closed = next.includes('"') && wellQuoted.test(text);
      }
      if (closed) {
        const tight = text.includes(' "') || text.includes('" ') ? text.replace(paddedQuote, '$1') : text;
        this.visit(format.parseRows(tight)[0] ?? [], this.line);
      } else if (lines.length - at < lookAhead && text.length < MAX_JOINED_LENGTH) {
        this.held = lines.slice(at);
        return;
      } else {
        taken = 1;
        this.visit([lines[at]], this.line, 'a quote is not closed');
      }
      at += taken;
      this.line += taken;
    }
  }
}

function headOf(bytes: Buffer, delimiter: string): Row[] {
  const head: Row[] = [];
  const splitter = new Splitter(delimiter, (cells, line) => {
    if (head.length < HEAD_ROWS && !isBlank(cells)) head.push({ cells, line });
  });
  for (const block of blocksOf(bytes, HEAD_BLOCK_BYTES)) {
    splitter.add(block);
    if (head.length === HEAD_ROWS) return head;
  }
  splitter.end();
  return head;
}

/** How many delimiters lie in rows that agree on their width. */
function regularity(head: readonly Row[]): number {
  const marks = new Map<number, number>();
  for (const { cells } of head) marks.set(cells.length, (marks.get(cells.length) ?? 0) + cells.length - 1);
  return Math.max(0, ...marks.values());
}

/** Delimited text as a table. Without a `given` delimiter, it takes the one that makes the top most regular. */
export function csvTable(bytes: Buffer, given?: string): Table {
  const top = bytes.toString('latin1', 0, 4 * HEAD_BLOCK_BYTES);
  const present = given ? [given] : DELIMITERS.filter((delimiter) => top.includes(delimiter));
  const { delimiter, head } = (present.length > 0 ? present : [','])
    .map((delimiter) => ({ delimiter, head: headOf(bytes, delimiter) }))
    .reduce((best, other) => (regularity(other.head) > regularity(best.head) ? other : best));
  const eachIn = ([index, count]: Slice, visit: RowVisitor) => {
    const [start, end] = [index, index + 1].map(
      (i) => (i && bytes.indexOf('\n', Math.floor((i * bytes.length) / count)) + 1) || (i && bytes.length),
    );
    const splitter = new Splitter(delimiter, visit, 1 + countLines(bytes.subarray(0, start)));
    for (const block of blocksOf(bytes.subarray(start, end))) splitter.add(block);
    splitter.end();
  };
  return {
    delimiter,
    head,
    each: (visit) => eachIn([0, 1], visit),
    // A line end may lie within quotes.
    get eachIn() {
      return bytes.includes('"') ? undefined : eachIn;
    },
  };
}
