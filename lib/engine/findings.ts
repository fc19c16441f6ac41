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
}

/** A state that an entity can stay in. */
export type Condition = 'silent' | 'frozen' | 'zero' | 'unit' | 'low' | 'high';

/** The entity layer's word that a condition began, became grave, ended, or is now accepted as normal. */
export interface Notice {
  entity: string;
  /** The check that speaks, since several can hold an entity in the same condition. */
  source: string;
  /** The name of the glitch that goes with it. */
  check: string;
  condition: Condition;
  phase: 'began' | 'grave' | 'ended' | 'normal';
  /** The start of the condition's first period. */
  since: number;
  field: string;
  /** How it compares with what is expected, as a factor, for `unit`, `low` and `high`. */
  ratio?: number;
  detail?: string;
  /** The entity's latest file. */
  file?: string;
}

export interface Incident {
  /** Stable across retries and replays. A pager deduplicates on it. */
  id: string;
  kind: string;
  severity: Severity;
  started: number;
  detected: number;
  resolved?: number;
  resolution?: 'recovered' | 'new normal';
  /** Whether a person was notified. */
  alerted: boolean;
  summary: string;
  /** The likely cause, or what the entities have in common. */
  explanation: string;
  /** Ids, the worst first. */
  entities: string[];
  /** How many were affected when it was last told, where not all could be named yet. */
  affected?: number;
  observed?: string;
  expected?: string;
  file?: string;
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
  warmingUp: number;
}

/** A message for people. A retry repeats its `id`. */
export type Alert = { id: string; time: number; severity: Severity } & (
  | { phase: 'opened' | 'escalated' | 'resolved'; incident: Incident }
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
