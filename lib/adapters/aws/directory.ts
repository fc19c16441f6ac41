// How a command finds a deployed feed. It imports no SDK, so that the construct can import it.
import type { Resources } from './contract.js';

/** The SSM parameter that holds a feed's `DirectoryEntry`, as JSON. */
export const parameterOf = (feed: string): string => `/feedwatch/feeds/${feed}`;

export interface DirectoryEntry {
  resources: Resources;
  /** The deployed `FeedFile`. */
  feedFile: { bucket: string; key: string };
  /** Each dead-letter queue, with the queue that its messages go back to. */
  deadLetters: { name: string; from: string; to: string }[];
  sealFunction: string;
}
