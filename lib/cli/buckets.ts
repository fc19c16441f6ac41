import type { Buckets } from '../read/sources.js';

/** The SDK is loaded only once a path names a bucket. */
export const buckets = async (): Promise<Buckets> => (await import('../adapters/aws/buckets.js')).openBuckets();
