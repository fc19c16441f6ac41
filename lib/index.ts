// What a program gets from `import ... from 'feedwatch'`. The CDK construct is in 'feedwatch/cdk'.
import { buckets } from './cli/buckets.js';
import { checkFiles as check } from './replay/check.js';

export type { Cause } from './engine/diagnose/causes.js';
export type { Alert, Incident, Severity, Violation } from './engine/findings.js';
export type { HourRow } from './engine/monitor/hours.js';
export type { EntityRow } from './engine/monitor/ledger.js';
export { UserError } from './feed/errors.js';
export { type EntityTable, Feed } from './feed/feed.js';
export { loadSettings } from './feed/settings/load.js';
export { resolveSettings } from './feed/settings/resolve.js';
export type { Settings, SettingsInput } from './feed/settings/schema.js';
export type { CheckOptions } from './replay/check.js';
export { checkRecords, type FeedRecord, type Findings } from './replay/check-records.js';
export type { CheckResult } from './replay/results.js';
export { alertJson, alertText, plainText } from './report/alerts.js';

/** Checks files, folders and `s3://` prefixes, and writes the results. */
export const checkFiles: typeof check = (feed, paths, options) => check(feed, paths, { buckets, ...options });
