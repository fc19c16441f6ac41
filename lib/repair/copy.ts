import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Feed } from '../feed/feed.js';
import { categoryCode } from '../feed/hash.js';
import { pushTo } from '../feed/lists.js';
import type { Settings } from '../feed/settings/schema.js';
import { csvCell, csvLine } from '../report/tables.js';
import type { Row } from './row.js';

const BUFFERED_CHARACTERS = 2 ** 23;
const CACHED_TIMES = 10_000;

/** A name that could leave the folder, or that some file system refuses, is replaced. The rows still hold it. */
const fileNameOf = (entity: string): string =>
  `${/^[A-Za-z0-9][\w.-]{0,99}$/.test(entity) ? entity : `entity-${categoryCode(entity).toString(36)}`}.csv`;

/** Turns a record's values into CSV cells. */
export function cellWriter(feed: Feed, categories: ReadonlyMap<number, string>): (values: readonly number[]) => string {
  const isCategory = feed.fields.map(({ type }) => type === 'category');
  return (values) => {
    let cells = '';
    for (let i = 0; i < values.length; i++)
      cells += `,${csvCell(isCategory[i] ? categories.get(values[i]) : values[i])}`;
    return cells;
  };
}

/** The settings under which the copy reads as the same feed. */
export function settingsOfCopy({ settings, fields }: Feed): Settings {
  return {
    ...settings,
    preset: 'none',
    input: { entity: { column: 1 }, time: 2, stamp: 'start', decimal: 'point', reference: settings.input.reference },
    fields: Object.fromEntries(
      fields.map(({ name, index }) => [name, { ...settings.fields[name], column: index + 3 }]),
    ),
  };
}

/** The cleaned copy: a CSV file for each entity. */
export class Copy {
  rows = 0;
  private readonly header: string;
  private readonly pending = new Map<string, Buffer[]>();
  private readonly times = new Map<number, string>();
  private buffered = 0;

  constructor(
    private readonly feed: Feed,
    private readonly folder: string,
    private readonly cellsOf: ReturnType<typeof cellWriter>,
  ) {
    this.header = csvLine(['entity', 'time', ...feed.fields.map(({ name }) => name), 'dq_repair', 'dq_flags']);
    mkdirSync(folder);
  }

  add(entity: string, rows: readonly Row[]): void {
    const lead = `${csvCell(entity)},`;
    let text = '';
    for (const { stamp, values, changes, flags, dropped } of rows) {
      if (dropped) continue;
      const marks = `,${changes?.map(({ policy }) => policy).join(' ') ?? ''},${csvCell(flags?.join(' '))}\n`;
      text += lead + this.timeOf(stamp) + this.cellsOf(values) + marks;
      this.rows++;
    }
    if (text === '') return;
    const chunk = Buffer.from(text);
    pushTo(this.pending, entity, chunk);
    this.buffered += text.length;
    if (this.buffered > BUFFERED_CHARACTERS) this.flush();
  }

  flush(): void {
    for (const [entity, chunks] of this.pending) {
      const path = join(this.folder, fileNameOf(entity));
      appendFileSync(path, Buffer.concat(existsSync(path) ? chunks : [Buffer.from(this.header), ...chunks]));
    }
    this.pending.clear();
    this.buffered = 0;
  }

  private timeOf(stamp: number): string {
    let text = this.times.get(stamp);
    if (text === undefined) {
      if (this.times.size >= CACHED_TIMES) this.times.clear();
      text = this.feed.zone.format(stamp);
      this.times.set(stamp, text);
    }
    return text;
  }
}
