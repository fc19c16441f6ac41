import { SECOND } from '../../feed/time.js';
import type { Key, Runtime } from '../ports.js';

/** The key of an item that has a partition to itself. */
export const alone = (pk: string): Key => ({ pk, sk: '-' });

/** A number as a sort key. */
export const sortable = (number: number): string => String(Math.max(0, number)).padStart(15, '0');

/** When an item may be dropped: by default, with its session. It counts from the real time, since records may be old. */
export const expiryOf = ({ clock, store }: Runtime, lifetime = store.traits.sessionLifetime): number | undefined =>
  lifetime === undefined ? undefined : Math.ceil((clock.now() + lifetime) / SECOND);
