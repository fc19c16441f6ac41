import type { Feed } from '../feed/feed.js';
import type { Conventions } from './conventions.js';
import type { FileAccount } from './file-account.js';
import { entityOf, faultOfLabel, isMissingLabel, labelOf } from './labels.js';
import type { FileLayout } from './layout.js';
import { PRICES } from './names.js';
import { isMissing, looseNumber, MARK_CODES, numberOf, plainNumber } from './numbers.js';
import { type Cell, filledWidth, isBlank, isTrimming, type Table, textOf } from './table.js';
import { TimeReader } from './times.js';

/** Turns the rows under one header into records. */
export class RowReader {
  private readonly times: TimeReader;
  /** Each field's column if a plain number there is its value, or else -1. */
  private readonly plainColumns: Int32Array;
  private readonly scales: Float64Array;
  private readonly width: number;
  private readonly entityAt: number;
  /** The character code of the decimal mark, or -1 until the file has shown it. */
  private mark: number;
  private entityCell: Cell | undefined;
  private entity = '';
  private entityFault: string | undefined;
  private readonly entities = new Map<Cell, string>();

  constructor(
    private readonly feed: Feed,
    private readonly table: Table,
    private readonly layout: FileLayout,
    private readonly conventions: Conventions,
    private readonly account: FileAccount,
  ) {
    const { header, priceScale } = layout;
    this.times = new TimeReader(feed, table, layout, conventions, account);
    this.scales = new Float64Array(feed.fields.map(({ name }) => (PRICES.includes(name) ? priceScale : 1)));
    this.plainColumns = Int32Array.from(header.fields, (column, field) =>
      feed.fields[field].type === 'category' || this.scales[field] !== 1 ? -1 : column,
    );
    this.width = header.names.length;
    this.entityAt = header.entity;
    this.mark = conventions.decimal ? MARK_CODES[conventions.decimal] : -1;
    if (layout.entity !== undefined) this.setEntity(layout.entity);
  }

  /** Accepts or rejects a row that has a time, and returns true. A row without one is left to `rejectTimeless`. */
  read(cells: readonly Cell[], line: number): boolean {
    if (cells.length !== this.width && !this.hasOnlySpareCells(cells)) return false;
    if (this.entityAt >= 0 && cells[this.entityAt] !== this.entityCell) this.setEntity(cells[this.entityAt]);
    const time = this.times.read(cells, this.entity);
    if (Number.isNaN(time)) return false;
    if (this.entityFault) return this.reject(line, time, '', textOf(this.entityCell), this.entityFault);

    const { plainColumns, mark, account } = this;
    const { values, offset } = account.batch;
    for (let field = 0; field < plainColumns.length; field++) {
      const column = plainColumns[field];
      const cell = column < 0 ? 0 : cells[column];
      const value = typeof cell === 'string' ? plainNumber(cell, mark) : Number.NaN;
      values[offset + field] = value;
      if (Number.isNaN(value) && !this.readField(cells, field, line, time)) return true;
    }
    account.accept(this.entity, time, line);
    return true;
  }

  /** Writes a field's value to the batch, or rejects the row and returns false. */
  private readField(cells: readonly Cell[], field: number, line: number, time: number): boolean {
    const column = this.layout.header.fields[field];
    const cell = column < 0 ? '' : cells[column];
    const { name, type } = this.feed.fields[field];
    const value = type === 'category' ? this.category(cell) : this.number(cell);
    if (typeof value === 'string') {
      this.reject(line, time, name, textOf(cell), `${name} ${value}`);
      return false;
    }
    const { batch } = this.account;
    batch.values[batch.offset + field] = value / this.scales[field];
    return true;
  }

  /** Rejects a row that `read` left, or a line that could not be split, with as much as can be told of it. */
  rejectTimeless(cells: readonly Cell[], line: number, fault?: string): void {
    if (!fault && isBlank(cells)) return;
    if (isTrimming(cells) || (!fault && this.isUnits(cells, line))) {
      this.account.assume('A row of totals or units, or a code fence, is not a record.');
      return;
    }
    const { dateAt, clockAt } = this.layout;
    const { entityAt, account } = this;
    const ofFile = entityAt < 0 ? this.entity : '';
    if (!fault && (cells.length === this.width || this.hasOnlySpareCells(cells))) {
      const observed = [cells[dateAt], cells[clockAt]].map(textOf).join(' ').trim();
      // A row that is no record, such as a footnote, must not bring an entity into being.
      const entity = /\d/.test(observed) ? this.entity : ofFile;
      account.reject({ line, entity, time: Number.NaN, field: '', observed, reason: this.times.problem });
      return;
    }
    // The last cell may be cut short, and cells after the time may have moved.
    const timeEnd = Math.max(dateAt, clockAt);
    const time = !fault && timeEnd < cells.length - 1 ? this.times.read(cells, ofFile) : Number.NaN;
    const isNamed = !Number.isNaN(time) && entityAt >= 0 && entityAt <= timeEnd + 1 && entityAt < cells.length - 1;
    if (isNamed) this.setEntity(cells[entityAt]);
    const reason = fault ?? `the row has ${cells.length} ${cells.length === 1 ? 'cell' : 'cells'}, not ${this.width}`;
    const observed = cells.join(this.table.delimiter);
    account.reject({ line, entity: isNamed ? this.entity : ofFile, time, field: '', observed, reason });
  }

  /** Words right below the header, with nothing under the time. */
  private isUnits(cells: readonly Cell[], line: number): boolean {
    const { headerLine, dateAt } = this.layout;
    if (headerLine === 0 || line !== headerLine + 1 || cells.length !== this.width) return false;
    return isMissing(textOf(cells[dateAt])) && cells.every((cell) => Number.isNaN(looseNumber(textOf(cell))));
  }

  private hasOnlySpareCells(cells: readonly Cell[]): boolean {
    return cells.length > this.width && filledWidth(cells) <= this.width;
  }

  private setEntity(cell: Cell): void {
    this.entityCell = cell;
    this.entityFault = undefined;
    const known = this.entities.get(cell);
    if (known !== undefined) {
      this.entity = known;
      return;
    }
    const label = entityOf(cell);
    const fault = label === '' ? 'is empty' : faultOfLabel(label);
    if (fault) {
      this.entity = '';
      this.entityFault = `the name of the ${this.feed.settings.words.entity} ${fault}`;
      return;
    }
    this.entity = this.feed.idOf(this.layout.vendor?.symbolOf?.(label) || label);
    this.account.admit(this.entity);
    this.entities.set(cell, this.entity);
  }

  /** The value, NaN for an empty cell, or what is wrong with it. */
  private number(cell: Cell): number | string {
    if (typeof cell === 'number') return Number.isFinite(cell) ? cell : 'is not a finite number';
    const text = cell.trim();
    const { conventions } = this;
    let value = plainNumber(text, this.mark);
    if (!Number.isNaN(value)) return value;
    if (!conventions.decimal && /[.,]/.test(text) && !Number.isNaN(looseNumber(text))) {
      this.mark = MARK_CODES[conventions.findDecimal(text, this.table, this.layout)];
    }
    value = numberOf(text, conventions.decimal ?? 'point');
    if (Number.isFinite(value) || isMissing(text)) return value;
    return Number.isFinite(looseNumber(text)) ? 'has another decimal mark; see `input.decimal`' : 'is not a number';
  }

  private category(cell: Cell): number | string {
    const label = labelOf(cell);
    return isMissingLabel(label) ? Number.NaN : (faultOfLabel(label) ?? this.account.batch.codeOf(label));
  }

  private reject(line: number, time: number, field: string, observed: string, reason: string): true {
    this.account.reject({ line, entity: this.entity, time, field, observed, reason });
    return true;
  }
}
