import type { Severity } from '../findings.js';

/** Word that something is wrong now. The first opens an incident, and later ones keep it open. */
export interface Signal {
  kind: string;
  /** Tells apart incidents of one kind that can be open together. */
  key?: string;
  severity: Severity;
  /** When the trouble started. */
  since: number;
  summary: string;
  /** The likely cause. */
  cause: string;
  /** Ids, the worst first. */
  entities?: string[];
  /** How many are affected, where not all can be named yet. */
  affected?: number;
  observed?: string;
  expected?: string;
  file?: string;
  /** The checks behind it, so that an event or a mute can name them. */
  checks?: string[];
  /** Whether its periods must be kept from the baselines. */
  spoilsLearning?: boolean;
  /** Whether it stays open however long it lasts, as a wholly silent feed does. */
  neverNormal?: boolean;
  /** Whether it is over as soon as it is told, as a split is. */
  momentary?: boolean;
  /** Whether it is about its own entities alone, and so no part of whatever else is going on. */
  isolated?: boolean;
  /** Why it alerts no one. */
  quiet?: string;
  /** How many ticks without the signal end the incident. The default is 3. */
  calm?: number;
}

/** How many of a feed's entities make a fault feed-wide. */
export const fewestFeedWide = (entities: number): number => Math.min(entities, Math.max(3, Math.ceil(0.02 * entities)));

export const severityOfShare = (affected: number, entities: number): Severity =>
  affected >= entities / 2 ? 'critical' : 'warning';
