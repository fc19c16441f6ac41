import { compareText } from '../engine/monitor/order.js';
import type { Rejection } from '../feed/rows.js';
import type { FileReport } from '../read/file-report.js';
import { isClean } from '../read/file-report.js';
import type { Slice } from '../read/table.js';

/** A remark that any number of files gave rise to, with the number of the first. */
export interface Remark {
  text: string;
  files: number;
  first: number;
}

export interface FileNotesData {
  /** Files that were read as data, and their rows. */
  files: number;
  rows: number;
  rejections: Rejection[];
  skipped: { file: string; reason: string }[];
  refused: { file: string; reason: string }[];
  /** The latest date of a file that holds no rows, or empty. */
  lastEmpty: string;
  /** Set if a file that was read in slices has to be read whole. */
  needsWhole: boolean;
  rewritten: NonNullable<FileReport['replaces']>[];
  headers: Map<string, Remark>;
  assumptions: Map<string, Remark>;
  warnings: Map<string, Remark>;
}

const REMARKS = ['headers', 'assumptions', 'warnings'] as const;

function addRemark(remarks: Map<string, Remark>, { text, files, first }: Remark): void {
  const known = remarks.get(text);
  remarks.set(text, { text, files: files + (known?.files ?? 0), first: Math.min(first, known?.first ?? first) });
}

/** What the reader said of many files, without a report for each. */
export class FileNotes {
  readonly data: FileNotesData = {
    files: 0,
    rows: 0,
    rejections: [],
    skipped: [],
    refused: [],
    lastEmpty: '',
    needsWhole: false,
    rewritten: [],
    headers: new Map(),
    assumptions: new Map(),
    warnings: new Map(),
  };

  add(number: number, report: FileReport, slice?: Slice): void {
    const { file, rows, rejections, skipped, refused, emptyOn = '', header, assumptions, warnings } = report;
    const { data } = this;
    if (slice && !isClean(report)) data.needsWhole = true;
    if (report.replaces) data.rewritten.push(report.replaces);
    if (emptyOn > data.lastEmpty) data.lastEmpty = emptyOn;
    if (skipped) {
      data.skipped.push({ file, reason: skipped });
      return;
    }
    if (!slice?.[0]) data.files++;
    data.rows += rows;
    if (refused) data.refused.push({ file, reason: refused });
    for (const rejection of rejections) data.rejections.push(rejection);
    const texts = { headers: header === undefined ? [] : [header], assumptions, warnings };
    for (const kind of REMARKS)
      for (const text of texts[kind]) addRemark(data[kind], { text, files: slice?.[0] ? 0 : 1, first: number });
  }

  merge(other: FileNotesData): void {
    const { data } = this;
    const byFile = (a: { file: string }, b: { file: string }) => compareText(a.file, b.file);
    data.needsWhole ||= other.needsWhole;
    data.rewritten = data.rewritten.concat(other.rewritten);
    data.files += other.files;
    data.rows += other.rows;
    if (other.lastEmpty > data.lastEmpty) data.lastEmpty = other.lastEmpty;
    data.rejections = data.rejections.concat(other.rejections).sort(byFile);
    data.skipped = data.skipped.concat(other.skipped).sort(byFile);
    data.refused = data.refused.concat(other.refused).sort(byFile);
    for (const kind of REMARKS) for (const remark of other[kind].values()) addRemark(data[kind], remark);
  }
}
