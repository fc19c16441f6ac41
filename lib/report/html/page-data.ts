import type { Severity } from '../../engine/findings.js';
import type { Value } from '../numbers.js';
import type { Summary } from '../summary.js';
import type { Flag } from './flags.js';
import type { CheckCount, FiledIncident, PeriodSeries } from './report-data.js';
import type { Sketch } from './sketch.js';

// What the page is given. Every time in it is the feed's wall clock read as UTC, so the reader's zone plays no part.

export interface Verdict {
  level: Severity | 'ok' | 'unknown';
  headline: string;
  detail: string;
}

export interface PageSession {
  day: number;
  /** Its place in `clocks`. */
  clock: number;
  due: number;
  series: PeriodSeries;
  spoiled: number[];
}

export type PageMeasure = [observed: Value, expected: Value, low: Value, high: Value, anomalous: boolean];
export type Shares = [name: string, share: number][];

export interface PageHour {
  time: number;
  glitches: number[];
  rate: PageMeasure;
  distortion: PageMeasure;
  sources?: { fields: Shares; entities: Shares };
}

export interface PageEntity {
  id: string;
  name: string;
  attributes: [column: string, value: string][];
  records: number;
  glitches: number;
  /** SD(S), over the sessions that have closed. */
  distortion: Value;
  suspect: boolean;
  warmingUp: boolean;
  checks: [check: string, glitches: number][];
  /** Days compared with the reference, and how many of them differ. */
  compared: number;
  differing: number;
  flags: Flag[];
  /** By place in `sessions`. Absent where the report had no room. */
  daily?: { records: Value[]; glitches: number[] };
  reference?: { ours: Value[]; theirs: Value[] };
}

export type PageIncident = FiledIncident & { entityCount: number };

export interface PageData {
  name: string;
  zone: string;
  words: { entity: string; record: string };
  detector: string;
  measure: string;
  period: number;
  reference?: { field: string; tolerance: number };
  verdict: Verdict;
  /** The first and last days, and totals over all of them. */
  range?: [from: number, to: number];
  totals: { sessions: number; records: number; entities: number; suspects: number; incidents: number; alerted: number };
  checks: CheckCount[];
  /** When each period of a session starts, in minutes since midnight. Most sessions share one. */
  clocks: number[][];
  sessions: PageSession[];
  hours: PageHour[];
  incidents: PageIncident[];
  /** The worst first. */
  entities: PageEntity[];
  suspectAbove: number;
  /** Whether `suspectAbove` is the curve's elbow, and not a setting. */
  elbow: boolean;
  sketches: Sketch[];
  /** Findings about no single entity. */
  flags: Flag[];
  /** What the report had no room for. */
  omissions: string[];
  summary?: Summary;
  /** The view to open at. */
  start?: string[];
}
