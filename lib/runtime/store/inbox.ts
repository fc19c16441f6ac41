// What ingest leaves for the other handlers. Whoever takes an item deletes it after its commit, so any item may be
// met twice.

import type { Violation } from '../../engine/findings.js';
import type { OutOfSession } from '../../feed/out-of-session.js';
import type { ReferenceRow } from '../../feed/rows.js';
import type { RecordBatch } from '../../records/batch.js';
import { decodeBatches } from '../../records/bytes.js';
import type { Item, Runtime } from '../ports.js';
import { type Stowed, stow, valuesOf } from './blobs.js';
import { fromJson } from './format.js';
import { expiryOf, sortable } from './items.js';

export const INBOX = {
  /** Batches of one period each, sorted by its start. */
  records: 'inbox/records',
  /** Batches for periods that were already sealed, of one hour each. They are apart so that they throttle no others. */
  late: 'inbox/late',
  /** Lists of `Receipt`s, sorted by upload time. */
  receipts: 'inbox/receipts',
  /** One day's `ReferenceRow`s from one file, sorted by day and upload time. */
  reference: 'inbox/reference',
} as const;

/** What there is to say of a delivery, apart from its rows in a session. */
export interface Receipt {
  id: string;
  uploaded: number;
  bytes: number;
  /** From the end of its latest row's period to its upload. */
  delay?: number;
  /** Set for a file that is no part of the feed's counts, such as a reference. */
  aside?: true;
  /** Set if an earlier version of the file was read, so that its size says nothing of the feed. */
  continues?: true;
  outOfSession?: number;
  /** Whose those are, by the day of the session whose close follows them. */
  outside?: [day: number, counts: OutOfSession][];
  /** Unreadable rows that belong to no period. */
  rejected?: number;
  /** Why the file is unusable, and the first of those rows. */
  violations?: Violation[];
}

export const inboxItem = (runtime: Runtime, pk: string, order: [number, number], bytes: Uint8Array): Stowed =>
  stow(runtime, { pk, sk: [...order.map(sortable), runtime.clock.newId()].join('#') }, bytes, expiryOf(runtime));

export const orderOf = ({ sk }: Item): number[] => sk.split('#', 2).map(Number);

export const batchesIn = async (runtime: Runtime, items: readonly Item[]): Promise<RecordBatch[]> =>
  (await valuesOf(runtime, items)).flatMap((bytes) => (bytes ? decodeBatches(runtime.feed, bytes) : []));

export const listsIn = async <T extends Receipt | ReferenceRow>(
  runtime: Runtime,
  items: readonly Item[],
): Promise<T[][]> => (await valuesOf(runtime, items)).map((bytes) => (bytes ? fromJson<T[]>(bytes) : []));
