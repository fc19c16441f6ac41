import type { Severity } from '../findings.js';

interface SymptomTraits {
  /** How well its first period is known: exactly, to within `gravePeriods`, or to within a session. */
  onset: 'sharp' | 'gradual' | 'vague';
  /** Whether learning from it would bend a baseline. Checks pass over invalid and repeated rows by themselves. */
  biases: boolean;
}

/** What can be seen to be wrong with an entity or a field. Causes come before the symptoms that can follow from them. */
export const SYMPTOMS = {
  schema: { onset: 'sharp', biases: false },
  clock: { onset: 'sharp', biases: true },
  replayed: { onset: 'gradual', biases: true },
  twin: { onset: 'gradual', biases: true },
  missing: { onset: 'sharp', biases: true },
  empty: { onset: 'sharp', biases: true },
  duplicate: { onset: 'sharp', biases: false },
  zero: { onset: 'sharp', biases: true },
  shift: { onset: 'sharp', biases: true },
  invalid: { onset: 'sharp', biases: false },
  precision: { onset: 'vague', biases: true },
  frozen: { onset: 'sharp', biases: true },
  low: { onset: 'gradual', biases: true },
  high: { onset: 'gradual', biases: true },
  spike: { onset: 'sharp', biases: false },
  narrow: { onset: 'vague', biases: true },
  wide: { onset: 'vague', biases: true },
  erratic: { onset: 'vague', biases: false },
} as const satisfies Record<string, SymptomTraits>;

export type Symptom = keyof typeof SYMPTOMS;

/** What a diagnosis needs to know of an episode, besides its size. */
export enum Trait {
  none = 0,
  /** It comes and goes. */
  intermittent = 1,
  /** It began with the first record after the feed was closed. */
  overnight = 2,
  /** The amount has only risen. */
  runningTotal = 4,
  /** The level moves by ratios, not by differences. */
  relative = 8,
  /** The level left its baseline without a step that was a fault. */
  crept = 16,
  /** It was never seen to end: its entity stopped for good. */
  retired = 32,
}

/**
 * One symptom of one entity and field, as it stands in a period. It is reported in every period for as long as it is
 * open, so one that is no longer reported has recovered. Plain JSON.
 */
export interface Episode {
  /** The same in every period. */
  key: string;
  /** Empty where the rows name no entity. */
  entity: string;
  symptom: Symptom;
  /** Empty where it is about whole records. */
  field: string;
  /** The name of the glitches that go with it. */
  check: string;
  /** `accepted` is reported once, when it becomes the new normal. */
  state: 'suspect' | 'faulty' | 'recovering' | 'accepted';
  /** The start of its first period. */
  since: number;
  /** Against a suspect, as minus the log10 of the chance that sound data does this. */
  evidence: number;
  /** The symptom's measure, and what the baseline has for it. */
  observed: number;
  expected: number;
  /** A sum of `Trait`s. */
  traits: number;
  file?: string;
  /** In words: the first breach of a rule, the other twin, or the columns. */
  detail?: string;
  /** A rule's own. */
  severity?: Severity;
}

/** `scope` tells apart an entity's episodes of one symptom: usually it is the field. */
export const episodeKey = (entity: string, symptom: string, scope: string): string => `${entity}\n${symptom}\n${scope}`;

export const isShowing = ({ state }: Pick<Episode, 'state'>): boolean => state === 'suspect' || state === 'faulty';

export const hasTrait = ({ traits }: Pick<Episode, 'traits'>, trait: Trait): boolean => (traits & trait) !== 0;
