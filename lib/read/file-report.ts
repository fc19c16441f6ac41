import type { Rejection } from '../feed/rows.js';
import type { FileCursor } from './unread.js';

/** What came of reading one file. */
export interface FileReport {
  file: string;
  /** Emitted rows plus `rejections`. */
  rows: number;
  rejections: Rejection[];
  /** Why it is not a data file. */
  skipped?: string;
  /** Why the file, or the rest of it, cannot be used, and the setting that settles it. Rows already emitted stand. */
  refused?: string;
  /** Set if that is a question which a setting must answer. */
  isAmbiguous?: boolean;
  /** The date in its path, if it holds no rows. */
  emptyOn?: string;
  /** Set if it stands for all that an earlier version held, also for the periods that it now lacks. */
  replaces?: Pick<FileCursor, 'origin' | 'from' | 'through'>;
  /** The normalised header, or the name of a headerless layout. */
  header?: string;
  /** What a recognised layout supplied. Files of a kind give the same texts. */
  assumptions: string[];
  /** Signs that a setting is wrong. The texts name no file. */
  warnings: string[];
}

/** Whether nothing in it depends on the rows before or after, as a change of header or a row without a time does. */
export const isClean = ({ rejections, skipped, refused, warnings, emptyOn }: FileReport): boolean =>
  rejections.length + warnings.length === 0 && !(skipped ?? refused ?? emptyOn);
