import type { Runtime } from '../ports.js';

/** The folder of each kind of result. It is followed by `date=YYYY-MM-DD/`. */
export const RESULTS = {
  glitches: 'glitches/',
  explained: 'explained/',
  hours: 'hours/',
  verdicts: 'verdicts/',
  entities: 'entities/',
  incidents: 'incidents/',
  summaries: 'summaries/',
  alerts: 'alerts/',
  reports: 'reports/',
  reportData: 'report-data/',
} as const;

export const resultKey = (kind: keyof typeof RESULTS, date: string, name: string): string =>
  `${RESULTS[kind]}date=${date}/${name}`;

/** The keys of one kind of result, for the dates from `first` to `last`. */
export const listResults = (
  { results }: Runtime,
  kind: keyof typeof RESULTS,
  first: string,
  last: string,
): Promise<string[]> => results.list(RESULTS[kind], resultKey(kind, first, ''), resultKey(kind, last, '~'));
