import { MINUTE } from '../../feed/time.js';
import type { Runtime } from '../ports.js';
import { exclusively } from '../store/lease.js';
import { RESULTS_LEASE } from '../store/state.js';

/** Longer than any hourly Lambda may run, so that the holder of a lapsed lease is dead. */
const TERM = 11 * MINUTE;

/** Result files are outside the store's transactions, so a slow step could write over those of a later one. */
export const writingResults = <T>(runtime: Runtime, work: () => Promise<T>): Promise<T> =>
  exclusively(runtime, RESULTS_LEASE, TERM, work);
