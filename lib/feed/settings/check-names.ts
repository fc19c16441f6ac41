import type { Settings } from './schema.js';

const ON_ANY_FEED = [
  ...['missing', 'negative', 'range', 'integer', 'duplicate', 'restated', 'minimum-records'],
  ...['gap', 'flat-run', 'stale-repeat', 'zero-run', 'bad-tick', 'level-shift', 'split', 'wrong-unit', 'time-shift'],
  ...['lost-digits', 'no-range', 'faint', 'noise', 'cycle', 'empty-run', 'replayed', 'twin', 'columns'],
  ...['fit', 'tr', 'divergence', 'reference', 'reference-flat', 'reference-adjustment'],
  ...['upload-rate', 'upload-delay', 'always-late', 'arrival-rate', 'distortion'],
];

/** These account for rows and files that were not scored, so they cannot be switched off. */
export const ALWAYS_ON = ['unreadable', 'file', 'late'];

/** The built-in checks that `disable` can name. */
export const builtInChecks = ({ fields }: Pick<Settings, 'fields'>): string[] => [
  ...ON_ANY_FEED,
  ...Object.entries(fields).flatMap(([name, { type, groupBy }]) => {
    if (type === 'category') return [`${name}-new-value`, `${name}-vanished`, `${name}-share`];
    const ofAmounts = [`${name}-spike`, `${name}-dip`, `${name}-surge`, `move-without-${name}`];
    return groupBy ? [...ofAmounts, `${name}-outlier`] : ofAmounts;
  }),
];
