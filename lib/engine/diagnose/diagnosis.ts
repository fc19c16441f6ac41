import type { Feed } from '../../feed/feed.js';
import { median } from '../../feed/lists.js';
import type { Episode, Symptom } from '../episodes/episode.js';
import type { Severity } from '../findings.js';
import { countBy } from '../monitor/order.js';
import type { Cause } from './causes.js';

/** What an incident's episodes say. */
export interface Evidence {
  feed: Feed;
  /** Its episodes with some symptoms, or none if they are in too few of its entities to speak for it. */
  of(...symptoms: Symptom[]): Episode[];
  /** How many entities have an episode in it, and how many the feed has. */
  entities: number;
  live: number;
  /** Whether enough of the feed is in it to call it shared. */
  isShared: boolean;
  /** How many entities reported in the latest period. */
  records: number;
  /** Column lists by their hash. */
  columns: Record<number, string>;
}

/** Plain JSON. */
export interface Diagnosis {
  cause: Cause;
  /** The incident's kind, if this is its first diagnosis. */
  kind: string;
  fields: string[];
  /** The summary's text before and after the entities, or all of it. */
  headline: [before: string, after: string] | [whole: string];
  observed?: string;
  expected?: string;
  explanation: string;
  advice: string;
  /** Set where it does not go by the share of the feed. */
  severity?: Severity;
  /** Symptoms that its cause usually explains, and cannot at this size. */
  rulesOut?: Symptom[];
  /** For how many periods in a row it accounts for missing records. */
  missingPeriods?: number;
}

/** Recognises one cause. */
export type Diagnoser = (evidence: Evidence) => Diagnosis | undefined;

export const ratioOf = ({ observed, expected }: Episode): number => observed / expected;

/** The fields that some episodes are about, the commonest first. */
export const fieldsOf = (episodes: readonly Episode[]): string[] =>
  countBy(episodes, ({ field }) => field).flatMap(([field]) => field || []);

/** `a`, `a and b`, `a, b and c`, or `a, b and 3 more`. */
export function listed(names: readonly string[]): string {
  const [first, last] =
    names.length > 3 ? [names.slice(0, 2), `${names.length - 2} more`] : [names.slice(0, -1), names.at(-1)];
  return first.length > 0 ? `${first.join(', ')} and ${last}` : (last ?? '');
}

/** The episode in the middle by some measure, of those about the commonest field. */
export function typical(episodes: readonly Episode[], measure: (episode: Episode) => number): Episode {
  const [field = ''] = fieldsOf(episodes);
  const own = episodes.filter((episode) => episode.field === field);
  const middle = median(own.map(measure));
  return own.reduce((best, one) => (Math.abs(measure(one) - middle) < Math.abs(measure(best) - middle) ? one : best));
}

/** Those that pass a test, if most do. */
export function mostly(episodes: readonly Episode[], test: (episode: Episode) => boolean): Episode[] {
  const passing = episodes.filter(test);
  const entitiesOf = (some: readonly Episode[]) => new Set(some.map(({ entity }) => entity)).size;
  return 2 * entitiesOf(passing) >= entitiesOf(episodes) ? passing : [];
}

export const numberText = (value: number): string => String(Number(value.toPrecision(7)));
