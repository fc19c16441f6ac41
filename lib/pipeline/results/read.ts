import { gunzipSync } from 'node:zlib';
import { digestOf, type SessionDigest } from '../../report/html/digest.js';
import { sessionResult } from '../../report/session-result.js';
import type { Cloud } from '../cloud.js';
import type { RESULTS } from '../contract.js';
import { pool } from '../pool.js';
import { sessionOn } from '../schedule.js';
import { readValue } from '../store/documents.js';
import { SEAL } from '../store/state.js';
import { getResult, listResults } from './bucket.js';
import { readSession } from './session.js';

const READS_AT_ONCE = 16;

/** One kind of result file, for the dates from `first` to `last`, in the order of their keys. */
export async function readResults(
  cloud: Cloud,
  kind: keyof typeof RESULTS,
  first: string,
  last: string,
): Promise<Buffer[]> {
  const keys = await listResults(cloud, kind, first, last);
  return (await pool(keys, READS_AT_ONCE, (key) => getResult(cloud, key))).flatMap((bytes) => bytes ?? []);
}

/** What a report needs of each session in a range of dates, in order. The latest is read up to its last sealed period. */
export async function readDigests(cloud: Cloud, first: string, last: string): Promise<SessionDigest[]> {
  const stored = (await readResults(cloud, 'reportData', first, last)).map(
    (bytes): SessionDigest => JSON.parse(gunzipSync(bytes).toString()),
  );
  const sealed = await readValue(cloud, SEAL);
  const session = sealed && sessionOn(cloud.feed, sealed.day);
  if (!session || session.date < first || session.date > last) return stored;
  const latest = await readSession(cloud, session);
  if (latest.periods.length === 0 || latest.record.days) return stored;
  const others = stored.filter(({ day }) => day !== session.day);
  return [...others, digestOf(cloud.feed, sessionResult(latest))].sort((a, b) => a.day - b.day);
}
