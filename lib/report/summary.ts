import type { RowCounts } from '../feed/rows.js';

/** What summary.json holds. */
export interface Summary extends RowCounts {
  files: number;
  entities: number;
  detector: string;
  sessions: number;
  /** The first and last periods that were scored. */
  from: string | null;
  to: string | null;
  glitches: number;
  explained: number;
  incidents: number;
  /** Incidents that a person would have been told of. */
  alerted: number;
  suspects: number;
  suspectAbove: number;
  /** Entities whose learned checks are still off. */
  warmingUp: number;
  /** What the reader assumed, and signs that a setting is wrong. */
  assumptions: string[];
  warnings: string[];
  skipped: { file: string; reason: string }[];
  refused: { file: string; reason: string }[];
  /** The reference's symbols that match no entity. */
  unmatchedSymbols: string[];
  /** With a state: the dates that were judged again, since their rows changed. */
  revised?: string[];
}
