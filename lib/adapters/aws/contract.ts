// What the construct, the Lambdas and the operator's commands agree on. It imports no SDK, so that all can import it.

import type { EntityTable } from '../../feed/feed.js';
import type { Settings } from '../../feed/settings/schema.js';
import type { Measurements } from '../../runtime/ports.js';

/** A deployed stack's resources. A Lambda reads them from its environment, a command from the stack's outputs. */
export interface Resources {
  table: string;
  watchedBucket: string;
  resultsBucket: string;
  topicArn: string;
  queueUrl: string;
  stateMachineArn: string;
}

export const ENVIRONMENT = {
  table: 'FEEDWATCH_TABLE',
  watchedBucket: 'FEEDWATCH_WATCHED_BUCKET',
  resultsBucket: 'FEEDWATCH_RESULTS_BUCKET',
  topicArn: 'FEEDWATCH_TOPIC_ARN',
  queueUrl: 'FEEDWATCH_QUEUE_URL',
  stateMachineArn: 'FEEDWATCH_STATE_MACHINE_ARN',
} as const satisfies Record<keyof Resources, string>;

/** Lies beside each Lambda's bundle and holds a `FeedFile`, which can outgrow the 4 KB of an environment. */
export const FEED_FILE = 'feed.json';

export interface FeedFile {
  settings: Settings;
  table: EntityTable;
}

/** Both keys are strings. The table has no index and no stream. */
export const TABLE = { partitionKey: 'pk', sortKey: 'sk', timeToLive: 'expires' } as const;

/** Each is the export `handler` of `lambdas/NAME.ts`. */
export const HANDLERS = ['ingest', 'seal', 'hours', 'learn', 'close'] as const;
export type HandlerName = (typeof HANDLERS)[number];

/** Written to the log in CloudWatch's embedded format, with the feed's name as the one dimension. */
export const METRIC_NAMESPACE = 'feedwatch';
export const METRIC_DIMENSION = 'Feed';
export const METRICS = {
  lag: 'SealLag',
  files: 'Files',
  records: 'Records',
  glitches: 'Glitches',
  distortion: 'Distortion',
  ingestedLate: 'IngestedLate',
  undelivered: 'UndeliveredAlerts',
} as const satisfies Record<keyof Measurements, string>;

/**
 * String attributes of each SNS message, for subscription filters.
 * The message is plain text for email, and versioned JSON for every other protocol.
 */
export const ATTRIBUTES = { feed: 'feed', severity: 'severity', phase: 'phase', id: 'id' } as const;
