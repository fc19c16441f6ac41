import type { Rejection } from '../feed/rows.js';

/**
 * Records of one session, by column, for the shard. They may come in any order and may repeat a key.
 * Of the records for one entity and period, the one with the highest `file`, and then `line`, wins.
 */
export interface Records {
  readonly count: number;
  readonly entities: readonly string[];
  /** In order of precedence: by upload time, then by key. */
  readonly files: readonly string[];
  readonly entity: Uint32Array;
  readonly period: Uint16Array;
  readonly file: Uint32Array;
  readonly line: Uint32Array;
  /** The files' column lists, where they are known, and each row's place among them. */
  readonly columns?: { lists: readonly (string | undefined)[]; of: Uint32Array };
  /** As in `Rows`. */
  readonly values: Float64Array;
  readonly categories: readonly string[];
  /** Unreadable rows whose `time` lies in the periods being scored. */
  readonly rejections: readonly Rejection[];
}

/** The same records in an object of one shape, since the checks would be compiled afresh for each shape that they met. */
export class UniformRecords implements Records {
  readonly count;
  readonly entities;
  readonly files;
  readonly columns;
  readonly entity;
  readonly period;
  readonly file;
  readonly line;
  readonly values;
  readonly categories;
  readonly rejections;

  constructor(records: Records) {
    this.count = records.count;
    this.entities = records.entities;
    this.files = records.files;
    this.columns = { lists: records.columns?.lists ?? [], of: records.columns?.of ?? records.file };
    this.entity = records.entity;
    this.period = records.period;
    this.file = records.file;
    this.line = records.line;
    this.values = records.values;
    this.categories = records.categories;
    this.rejections = records.rejections;
  }
}
