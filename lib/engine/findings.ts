import type { Cause } from './diagnose/causes.js';

export type Severity = 'info' | 'warning' | 'critical';
export const SEVERITIES: readonly Severity[] = ['info', 'warning', 'critical'];
export const isAtLeast = (severity: Severity, floor: Severity): boolean =>
  SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(floor);

/** A broken constraint. With an `explanation` it is explained; without one it is a glitch. Plain JSON. */
export interface Violation {
  /** Empty for a finding about the whole feed or a whole file. */
  entity: string;
  /** The start of the period that it is about. */
  time: number;
  /** The start of the period whose sealing revealed it. */
  detected: number;
  type: 1 | 2 | 3 | 4;
  check: string;
  field: string;
  /** Absent for a hard rule. */
  score?: number;
  observed?: number | string;
  expected?: number;
  low?: number;
  high?: number;
  file?: string;
  line?: number;
  /** What happened, in words. */
  detail?: string;
  /** A rule's own severity. */
  severity?: Severity;
  explanation?: string;
  /** Set for a row that was uploaded in time, and that the monitor ingested after its seal. */
  ingestedLate?: boolean;
  /** Set where it stands for a run of periods, which began earlier and lasts until the `RunEnd` with this id. */
  run?: { id: string; since: number };
}

export interface Incident {
  /** Stable across retries and replays. A pager deduplicates on it. */
  id: string;
  /** What it was first seen as. */
  kind: string;
  /** What is wrong, as far as is known by now. */
  cause: Cause;
  severity: Severity;
  started: number;
  detected: number;
  resolved?: number;
  resolution?: 'recovered' | 'new normal' | 'retired' | 'corrected';
  /** Whether a person was notified. */
  alerted: boolean;
  /** Set while a mute is all that keeps it from alerting. */
  muted?: boolean;
  summary: string;
  /** The likely cause and what the entities have in common, or why no one was notified. */
  explanation: string;
  /** The setting or step that helps. */
  advice?: string;
  /** The ids of all that it has touched, the worst first. */
  entities: string[];
  /** Those that have not recovered, where some have. */
  ongoing?: string[];
  fields?: string[];
  observed?: string;
  expected?: string;
  file?: string;
}

/** Whether an incident is open, and has told of some entities' rows as absent or wrongly stamped. */
export function tellsOfAbsence({ cause, alerted, resolved, entities }: Incident, absent: readonly string[]): boolean {
  if (!alerted || resolved !== undefined || (cause !== 'clock' && cause !== 'missing')) return false;
  const named = new Set(entities);
  return absent.every((entity) => named.has(entity));
}

/** What a session's lesser findings add up to. */
export interface Digest {
  date: string;
  records: number;
  glitches: number;
  byCheck: Record<string, number>;
  worst: { entity: string; glitches: number }[];
  /** The session's incidents that alerted no one. */
  quiet: Incident[];
  stillOpen: Incident[];
  /** Changes across the feed that are too slight for an incident. */
  notes?: string[];
  warmingUp: number;
}

/** A message for people. A retry repeats its `id`. */
export type Alert = { id: string; time: number; severity: Severity } & (
  | { phase: 'opened' | 'resolved'; incident: Incident }
  | { phase: 'escalated'; incident: Incident /** Set unless its severity has risen. */; update?: boolean }
  | { phase: 'digest'; digest: Digest }
);

/** A stretch of time, for some entities and checks or all, that is expected or muted. */
export interface Window {
  reason: string;
  from: number;
  to: number;
  /** Ids or names. */
  entities?: string[];
  /** Names of checks, or kinds of incident. */
  checks?: string[];
}

/** What whoever is on call has set without a deploy. */
export interface Overrides {
  /** These explain violations, as the settings' events do. */
  expected: Window[];
  /** These leave findings as they are, and stop their alerts. */
  muted: Window[];
}

export const NO_OVERRIDES: Overrides = { expected: [], muted: [] };

/** Each incident as it last stood. */
export const latestOf = (changes: readonly Incident[]): Incident[] => [
  ...new Map(changes.map((incident) => [incident.id, incident])).values(),
];
