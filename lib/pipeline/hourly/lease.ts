import { MINUTE } from '../../feed/time.js';
import type { Cloud } from '../cloud.js';
import { type Name, updateDocument } from '../store/documents.js';
import { newId } from '../store/format.js';

/** Longer than any hourly Lambda may run, so that the holder of a lapsed lease is dead. */
const TERM = 11 * MINUTE;

type Lease = { holder: string; until: number } | null;
const LEASE: Name<Lease> = { pk: 'lease' };

/** Another execution is at work. The state machine tries again. */
export class Busy extends Error {
  override name = 'Busy';
}

/**
 * Runs work that writes result files, one Lambda at a time. The table's commits need no such help, but S3 is outside
 * them: a slow step could write over the files of a later one.
 */
export async function exclusively<T>(cloud: Cloud, work: () => Promise<T>): Promise<T> {
  const holder = newId();
  await updateDocument<Lease>(cloud, LEASE, (lease) => {
    if (lease && lease.until > cloud.now()) throw new Busy('Another execution is writing results.');
    return { holder, until: cloud.now() + TERM };
  });
  try {
    return await work();
  } finally {
    await updateDocument<Lease>(cloud, LEASE, (lease = null) => (lease?.holder === holder ? null : lease));
  }
}
