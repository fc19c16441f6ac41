import type { Feed } from '../feed/feed.js';
import { categoryCode } from '../feed/hash.js';
import type { Rows } from '../feed/rows.js';
import { memoByObject } from './memo.js';

const MAX_ROWS = 8192;
const MAX_VALUES = 2 ** 17;

/** Files take turns with one set of buffers: a batch is always emitted before the reader next waits. */
const buffersFor = memoByObject((feed: Feed) => {
  const capacity = Math.max(1, Math.min(MAX_ROWS, Math.floor(MAX_VALUES / feed.width)));
  return {
    entity: new Uint32Array(capacity),
    time: new Float64Array(capacity),
    line: new Uint32Array(capacity),
    values: new Float64Array(capacity * feed.width),
  };
});

/** Gathers rows, and emits them when it is full. */
export class Batch {
  /** The next row's values are written here, from `offset` on, before it is added. */
  readonly values: Float64Array;
  offset = 0;
  private columns: string | undefined = undefined;
  private count = 0;
  private readonly buffers;
  private readonly width: number;
  private readonly entities = new Map<string, number>();
  private readonly categories = new Map<string, number>();
  private lastEntity: string | undefined;
  private lastIndex = 0;

  constructor(
    feed: Feed,
    private readonly emit: (rows: Rows) => void,
  ) {
    this.buffers = buffersFor(feed);
    this.values = this.buffers.values;
    this.width = feed.width;
  }

  /** Starts on the rows of a table with some columns. */
  begin(columns: string): void {
    this.flush();
    this.columns = columns;
  }

  codeOf(category: string): number {
    let code = this.categories.get(category);
    if (code === undefined) {
      code = categoryCode(category);
      this.categories.set(category, code);
    }
    return code;
  }

  add(entity: string, time: number, line: number): void {
    if (entity !== this.lastEntity) {
      this.lastEntity = entity;
      this.lastIndex = this.entities.get(entity) ?? this.entities.size;
      if (this.lastIndex === this.entities.size) this.entities.set(entity, this.lastIndex);
    }
    const { buffers, count } = this;
    buffers.entity[count] = this.lastIndex;
    buffers.time[count] = time;
    buffers.line[count] = line;
    this.offset += this.width;
    if (++this.count === buffers.time.length) this.flush();
  }

  flush(): void {
    const { buffers, count } = this;
    if (count === 0) return;
    const rows: Rows = {
      count,
      entities: [...this.entities.keys()],
      entity: buffers.entity.subarray(0, count),
      time: buffers.time.subarray(0, count),
      line: buffers.line.subarray(0, count),
      values: buffers.values.subarray(0, this.offset),
      categories: [...this.categories.keys()],
      columns: this.columns,
    };
    this.count = 0;
    this.offset = 0;
    this.lastEntity = undefined;
    this.entities.clear();
    this.categories.clear();
    this.emit(rows);
  }
}
