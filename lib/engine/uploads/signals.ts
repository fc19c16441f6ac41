import type { Feed } from '../../feed/feed.js';
import { counted } from '../../feed/words.js';
import type { Violation } from '../findings.js';
import type { Signal } from '../monitor/signal.js';

/** Periods without a bad file or a re-upload that end its incident. */
export const CALM = 60;

/** It has the kind of the feed layer's own signal for repeats, so that the two make one incident. */
export const resendSignal = (feed: Feed, since: number, records: number, file?: string): Signal => ({
  kind: 'duplicates',
  severity: 'warning',
  since,
  calm: CALM,
  checks: ['duplicate', 'restated', 'late'],
  summary: 'History is being uploaded in bulk',
  cause: 'Files for periods that are already sealed are landing. To learn from them, run `feedwatch backfill`.',
  observed: `${counted(records, feed.settings.words.record)} so far`,
  file,
});

/** One signal for all the files, and rows, that could not be placed in time. */
export function badFileSignal(since: number, unusable: readonly Violation[]): Signal[] {
  const lost = unusable.filter(({ time, explanation }) => Number.isNaN(time) && !explanation);
  if (lost.length === 0) return [];
  const [{ file, detail }] = lost;
  const summary = `${counted(new Set(lost.map((one) => one.file)).size, 'file')} could not be used`;
  return [
    {
      kind: 'files',
      severity: 'warning',
      since,
      calm: CALM,
      checks: ['file', 'unreadable'],
      summary,
      cause: `${file}: ${detail}`,
      file,
    },
  ];
}
