import type { Rejection } from '../feed/rows.js';

/**
 * Records of one session, by column, for the entity layer. They may come in any order and may repeat a key.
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
  /** As in `Rows`. */
  readonly values: Float64Array;
  readonly categories: readonly string[];
  /** Unreadable rows whose `time` lies in the periods being scored. */
  readonly rejections: readonly Rejection[];
}
