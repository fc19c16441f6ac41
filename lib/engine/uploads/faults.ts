import type { Feed } from '../../feed/feed.js';
import { counted } from '../../feed/words.js';
import type { Violation } from '../findings.js';
import type { FeedFault } from '../incidents/feed-fault.js';

/** Periods without a bad file or a re-upload that end its incident. */
export const QUIET_PERIODS = 60;

export const resendFault = (feed: Feed, since: number, records: number, file?: string): FeedFault => ({
  kind: 'duplicates',
  cause: 'duplicates',
  explains: ['duplicate'],
  advice: 'To learn from them, run `feedwatch backfill`. Without a stack, start a new `--state` on them.',
  severity: 'warning',
  since,
  resolveAfterTicks: QUIET_PERIODS,
  checks: ['duplicate', 'restated', 'late'],
  summary: 'History is being uploaded in bulk',
  explanation: 'Files for periods that are already sealed are landing.',
  observed: `${counted(records, feed.settings.words.record)} so far`,
  file,
});

/** One fault for all the files, and rows, that could not be placed in time. */
export function badFileFault(since: number, unusable: readonly Violation[]): FeedFault[] {
  const lost = unusable.filter(({ time, explanation }) => Number.isNaN(time) && !explanation);
  if (lost.length === 0) return [];
  const [{ file, detail }] = lost;
  const summary = `${counted(new Set(lost.map((one) => one.file)).size, 'file')} could not be used`;
  return [
    {
      kind: 'files',
      cause: 'unreadable',
      advice: 'Upload the file again, or change the setting that the reason names.',
      severity: 'warning',
      since,
      resolveAfterTicks: QUIET_PERIODS,
      checks: ['file', 'unreadable'],
      summary,
      explanation: `${file}: ${detail}`,
      file,
    },
  ];
}
