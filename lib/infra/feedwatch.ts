import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Stage, Tags } from 'aws-cdk-lib';
import type { Alarm, Dashboard } from 'aws-cdk-lib/aws-cloudwatch';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import { type IManagedPolicy, ManagedPolicy, PermissionsBoundary } from 'aws-cdk-lib/aws-iam';
import { Key } from 'aws-cdk-lib/aws-kms';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import { FEED_FILE } from '../adapters/aws/contract.js';
import { destinationsOf } from '../notify/destinations.js';
import { Access } from './access.js';
import { Alarms } from './alarms.js';
import { AlertTopic } from './alert-topic.js';
import { addDashboard } from './dashboard.js';
import { type FeedSource, feedFileOf } from './feed-file.js';
import { Hourly } from './hourly.js';
import { Ingestion } from './ingestion.js';
import { Sealing } from './sealing.js';
import type { Site } from './site.js';
import { Storage } from './storage.js';

export interface FeedwatchProps extends FeedSource {
  /**
   * The folder of Lambda bundles.
   * @default those that come with the package
   */
  readonly bundles?: string;
}

/** Watches one feed. Each feed in an account and region needs a `name` of its own. */
export class Feedwatch extends Construct {
  readonly watchedBucket: IBucket;
  readonly resultsBucket: IBucket;
  readonly table: ITable;
  /** Carries alerts as versioned JSON, for subscribers of your own. */
  readonly topic: ITopic;
  /** The alarms on the monitor itself, for actions of your own. */
  readonly alarms: readonly Alarm[];
  readonly dashboard: Dashboard;
  /** For `status` and `report`. */
  readonly viewerPolicy: IManagedPolicy;
  /** Also for `mute`, `expect`, `redrive` and `test-alert`. */
  readonly operatorPolicy: IManagedPolicy;
  /** For `backfill`, which replaces what was learned. */
  readonly backfillPolicy: IManagedPolicy;

  constructor(scope: Construct, id: string, props: FeedwatchProps = {}) {
    super(scope, id);
    const site = this.siteOf(props);
    const { tags, permissionsBoundary } = site.settings.deploy;

    const storage = new Storage(this, 'Storage', site);
    const alerts = new AlertTopic(this, 'Alerts', site);
    const alarms = new Alarms(this, 'Alarms', site, alerts);
    const parts = { storage, alerts, alarms };
    const ingestion = new Ingestion(this, 'Ingestion', site, parts);
    const uploads = ingestion.work.queue;
    const hourly = new Hourly(this, 'Hourly', site, parts).stateMachine;
    const sealing = new Sealing(this, 'Sealing', site, { ...parts, uploads, hourly });
    const access = new Access(this, 'Access', site, {
      ...parts,
      ingestion,
      queues: { uploads: ingestion.work },
      sealFunction: sealing.handler.lambda.functionName,
      resources: {
        ...storage.resources,
        watchedBucket: ingestion.watched.bucket.bucketName,
        topicArn: alerts.topic.topicArn,
        queueUrl: uploads.queueUrl,
        stateMachineArn: hourly.stateMachineArn,
      },
    });

    this.watchedBucket = ingestion.watched.bucket;
    this.resultsBucket = storage.results;
    this.table = storage.table;
    this.topic = alerts.topic;
    this.alarms = alarms.all;
    this.dashboard = addDashboard(this, site, alarms.all, uploads);
    this.viewerPolicy = access.viewer;
    this.operatorPolicy = access.operator;
    this.backfillPolicy = access.backfill;

    for (const [key, value] of Object.entries(tags)) Tags.of(this).add(key, value);
    if (permissionsBoundary) {
      const boundary = permissionsBoundary.startsWith('arn:')
        ? ManagedPolicy.fromManagedPolicyArn(this, 'Boundary', permissionsBoundary)
        : ManagedPolicy.fromManagedPolicyName(this, 'Boundary', permissionsBoundary);
      PermissionsBoundary.of(this).apply(boundary);
    }
  }

  private siteOf(props: FeedwatchProps): Site {
    const feed = feedFileOf(props);
    const folder = join(Stage.of(this)?.outdir ?? '.', `feedwatch.${this.node.addr}`);
    const feedFile = join(folder, FEED_FILE);
    mkdirSync(folder, { recursive: true });
    writeFileSync(feedFile, JSON.stringify(feed));
    const { keyArn } = feed.settings.deploy;
    return {
      settings: feed.settings,
      destinations: destinationsOf(feed, true),
      feedFile,
      bundles: props.bundles ?? fileURLToPath(new URL('./lambdas', import.meta.url)),
      key: keyArn ? Key.fromKeyArn(this, 'Key', keyArn) : undefined,
    };
  }
}
