// What the construct, the Lambdas and the operator's commands agree on. It imports no SDK, so that all can import it.
import type { EntityTable } from '../feed/feed.js';
import type { Settings } from '../feed/settings/schema.js';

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

/** Partitions with a fixed name, for policies that grant writing to one alone. */
export const PARTITIONS = { overrides: 'overrides', clock: 'clock' } as const;

/** Prefixes in the results bucket. Each is followed by `date=YYYY-MM-DD/`. */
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

/** Each is the export `handler` of `lambdas/NAME.ts`. */
export const HANDLERS = ['ingest', 'seal', 'hours', 'learn', 'close'] as const;
export type HandlerName = (typeof HANDLERS)[number];

/** `seal` takes any event. Times are instants in milliseconds. */
export interface SealOutput {
  /** Every period that starts before this is sealed. */
  sealedTo: number;
  /** Why a period that is due was left unsealed. */
  waitingFor?: 'queue' | 'baseline' | 'time';
}

/** `hours` takes any event, and is the state machine's first step. */
export interface HoursOutput {
  /** Whether a session is ready to be learned from and closed. If not, the execution ends. */
  closing: boolean;
  day: number;
  /** The backfill that the new baseline descends from, or empty. */
  origin: string;
  /** How many sessions lie behind the baseline that it moves on from. */
  sessions: number;
  /** The Map's items. */
  shards: LearnInput[];
}

export interface LearnInput {
  day: number;
  shard: number;
  /** The stored baseline to move on from, or empty. */
  baseline: string;
  /** Whether periods went unwatched between that baseline and the session. */
  resumes: boolean;
  /** The entities whose day the report draws. */
  portrayed: string[];
}

export interface LearnOutput {
  /** The new baseline. It is empty when another execution has closed the session. */
  baseline: string;
}

/** The output of `hours`, with the Map's results, in the order of its items, under `learned`. */
export interface CloseInput extends HoursOutput {
  learned: LearnOutput[];
}

/** Written to the log in CloudWatch's embedded format, with the feed's name as the one dimension. */
export const METRIC_NAMESPACE = 'feedwatch';
export const METRIC_DIMENSION = 'Feed';
export const METRICS = {
  /** Seconds for which the oldest unsealed period has been due. Every tick writes it, in or out of session. */
  lag: 'SealLag',
  files: 'Files',
  records: 'Records',
  glitches: 'Glitches',
  /** SD(t), once an hour. */
  distortion: 'Distortion',
  /** Rows that were uploaded in time and ingested after their seal. Written only when there are some. */
  ingestedLate: 'IngestedLate',
} as const;

/**
 * String attributes of each SNS message, for subscription filters.
 * The message is plain text for email, and versioned JSON for every other protocol.
 */
export const ATTRIBUTES = { feed: 'feed', severity: 'severity', phase: 'phase', id: 'id' } as const;
