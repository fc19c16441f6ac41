import type { Symptom } from '../episodes/episode.js';
import type { Incident } from '../findings.js';

/**
 * A fault that a check across entities, files or hours has found and put into words itself. It is reported for as long
 * as it lasts: the first report opens an incident, and later ones keep it open.
 */
export interface FeedFault
  extends Pick<Incident, 'kind' | 'cause' | 'severity' | 'summary' | 'explanation' | 'observed' | 'expected' | 'file'> {
  /** Tells apart faults of one kind that can be open together. */
  key?: string;
  since: number;
  advice: string;
  /** Ids, the worst first. Without any, it is about the whole feed. */
  entities?: string[];
  /** Set where only one of them is wrong, and nothing says which. */
  isEither?: boolean;
  fields?: string[];
  /** The symptoms that follow from it in its entities, in any field. */
  explains?: Symptom[];
  /** The checks behind it, so that an event or a mute can name them. */
  checks?: string[];
  /** Whether its periods must be kept from every baseline. */
  biases?: boolean;
  /** Whether it stays open however long it lasts. */
  neverNormal?: boolean;
  /** Why it alerts no one. */
  quiet?: string;
  /** Ticks without a report that end it. The default is 3, and 0 is for what is over as soon as it is told. */
  resolveAfterTicks?: number;
}
