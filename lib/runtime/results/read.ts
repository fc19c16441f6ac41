import { gunzipSync } from 'node:zlib';
import pMap from 'p-map';
import { sessionOn } from '../../feed/schedule.js';
import { type ReportData, reportDataOf } from '../../report/html/report-data.js';
import { sessionResult } from '../../report/session-result.js';
import type { Runtime } from '../ports.js';
import { readValue } from '../store/documents.js';
import { SEAL } from '../store/state.js';
import { listResults, type RESULTS } from './files.js';
import { readSession } from './session.js';

const READS_AT_ONCE = 16;

/** One kind of result file, for the dates from `first` to `last`, in the order of their keys. */
export async function readResults(
  runtime: Runtime,
  kind: keyof typeof RESULTS,
  first: string,
  last: string,
): Promise<Buffer[]> {
  const keys = await listResults(runtime, kind, first, last);
  return (await pMap(keys, (key) => runtime.results.get(key), { concurrency: READS_AT_ONCE })).flatMap(
    (bytes) => bytes ?? [],
  );
}

/** What a report needs of each session in a range of dates, in order. One without final results is read from the store. */
export async function readReportData(runtime: Runtime, first: string, last: string): Promise<ReportData[]> {
  const stored = (await readResults(runtime, 'reportData', first, last)).map(
    (bytes): ReportData => JSON.parse(gunzipSync(bytes).toString()),
  );
  const sealed = await readValue(runtime, SEAL);
  const byDay = new Map(stored.map((data) => [data.day, data]));
  for (const day of sealed ? new Set([...(sealed.held ?? []), sealed.day]) : []) {
    const session = sessionOn(runtime.feed, day);
    if (session.date < first || session.date > last) continue;
    const held = await readSession(runtime, session);
    if (held.periods.length > 0 && !(held.record.days && byDay.has(day)))
      byDay.set(day, reportDataOf(runtime.feed, sessionResult(held)));
  }
  return [...byDay.values()].sort((a, b) => a.day - b.day);
}
