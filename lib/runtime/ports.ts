// All that the runtime needs of the world. lib/adapters has each port for AWS, for a local folder and in memory.
import type { Feed } from '../feed/feed.js';
import type { Destination } from '../notify/destinations.js';
import type { Delivery } from '../records/batch.js';
import type { AlertJson } from '../report/alerts.js';

export interface Key {
  pk: string;
  sk: string;
}

export interface Item extends Key {
  body?: Uint8Array;
  /** The blob that holds the value, when it is too large for `body`. */
  blob?: string;
  chunks?: number;
  /** Changes with every write of a document. */
  revision?: string;
  /** In seconds since 1970. The store may drop the item from then on. */
  expires?: number;
}

export interface Range {
  /** Sort keys from `from` up to `to`, both included. */
  from?: string;
  to?: string;
  limit?: number;
  descending?: boolean;
}

export interface Transaction {
  /** One of `items`, and the revision that the stored item must have. Without a revision, there must be none. */
  guard: Key & { revision?: string };
  /** These take effect together or not at all. */
  items: readonly Item[];
  /** These are stored no later than `items`, and may be stored although the transaction fails. */
  chunks: readonly Item[];
  /** These are deleted no sooner than `items` are stored, and may be left if the process dies. */
  deleted: readonly Key[];
}

export interface StoreTraits {
  /** A larger value goes into a blob, in chunks of up to `chunkBytes`. */
  inlineBytes: number;
  chunkBytes: number;
  compresses: boolean;
  /** How long a session's records stay. Without a limit, the runtime deletes each once it is no longer held. */
  sessionLifetime?: number;
  /** For how long the event of an upload may come again. */
  redelivery: number;
}

/** Items by partition and sort key. Every read sees every earlier write. `put` and `delete` may fail part-way. */
export interface Store {
  readonly traits: StoreTraits;
  get(keys: readonly Key[]): Promise<(Item | undefined)[]>;
  query(pk: string, range?: Range): Promise<Item[]>;
  put(items: readonly Item[]): Promise<void>;
  delete(keys: readonly Key[]): Promise<void>;
  /** False if no item was changed, since the guard did not hold or the store was busy. */
  transact(transaction: Transaction): Promise<boolean>;
}

/** Result files, by key. */
export interface Objects {
  put(key: string, body: string | Uint8Array): Promise<void>;
  get(key: string): Promise<Buffer | undefined>;
  /** The keys in a folder such as `hours/`, after `from` and up to `to`, in order. */
  list(folder: string, from: string, to: string): Promise<string[]>;
  /** Where a person finds the files of a folder, if anywhere. */
  link(folder: string): string | undefined;
}

/** One version of one of the feed's files. */
export interface Upload {
  delivery: Delivery;
  bytes: number;
  /** Throws where a retry may help. */
  read(): Promise<Content>;
}

export type Content = { bytes: Uint8Array } | { refused: string } | { overwritten: true } | { ignored: true };

export interface Notifier {
  readonly destinations: readonly Destination[];
  /** To the topic, which takes every message. */
  publish(message: AlertJson): Promise<void>;
  /** `budget` is the time for retries, in milliseconds. */
  send(destination: Destination, message: AlertJson, budget: number): Promise<void>;
}

export interface Scheduler {
  /** Has the hourly steps run. A second call with the same name may do nothing. */
  startHourly(name: string): Promise<void>;
  /** About how many uploads have yet to be ingested. */
  backlog(): Promise<number>;
}

/** Time and chance, which a simulation replaces. */
export interface Clock {
  /** The real time, whichever clock drives the feed. */
  now(): number;
  sleep(milliseconds: number): Promise<void>;
  /** From 0 up to 1. */
  random(): number;
  newId(): string;
}

export interface Measurements {
  /** Seconds for which the oldest unsealed period has been due. Every tick gives it, in or out of session. */
  lag?: number;
  files?: number;
  records?: number;
  glitches?: number;
  /** SD(t), once an hour. */
  distortion?: number;
  /** Rows that were uploaded in time and ingested after their seal. Given only when there are some. */
  ingestedLate?: number;
  /** Messages that a destination failed to take. Given only when there are some. */
  undelivered?: number;
}

export interface Telemetry {
  warn(message: string, details?: Record<string, unknown>): void;
  measure(measurements: Measurements): void;
}

export interface Runtime {
  readonly feed: Feed;
  readonly store: Store;
  readonly results: Objects;
  readonly notifier: Notifier;
  readonly scheduler: Scheduler;
  readonly clock: Clock;
  readonly telemetry: Telemetry;
}
