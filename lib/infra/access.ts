import { Stack } from 'aws-cdk-lib';
import { ManagedPolicy } from 'aws-cdk-lib/aws-iam';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import { StringParameter } from 'aws-cdk-lib/aws-ssm';
import { Construct } from 'constructs';
import type { Resources } from '../adapters/aws/contract.js';
import { type DirectoryEntry, parameterOf } from '../adapters/aws/directory.js';
import { outboxOf } from '../runtime/outbox.js';
import { OVERRIDES } from '../runtime/store/state.js';
import type { AlertTopic } from './alert-topic.js';
import type { Ingestion } from './ingestion.js';
import { allow, type Site } from './site.js';
import { type Storage, WRITE_TABLE } from './storage.js';
import type { WorkQueue } from './work-queue.js';

export interface AccessProps {
  readonly resources: Resources;
  readonly sealFunction: string;
  readonly storage: Storage;
  readonly alerts: AlertTopic;
  readonly ingestion: Ingestion;
  readonly queues: Record<string, WorkQueue>;
}

/** What the `feedwatch` command needs: a parameter that says where things are, and policies for people's roles. */
export class Access extends Construct {
  readonly viewer: ManagedPolicy;
  readonly operator: ManagedPolicy;
  readonly backfill: ManagedPolicy;

  constructor(scope: Construct, id: string, site: Site, props: AccessProps) {
    super(scope, id);
    const { resources, sealFunction, storage, alerts, ingestion } = props;
    const { name } = site.settings;
    const queues = Object.entries(props.queues);
    const feedFile = new Asset(this, 'FeedFile', { path: site.feedFile });
    const entry: DirectoryEntry = {
      resources,
      sealFunction,
      feedFile: { bucket: feedFile.s3BucketName, key: feedFile.s3ObjectKey },
      deadLetters: queues.map(([name, work]) => ({ name, from: work.deadLetters.queueUrl, to: work.queue.queueUrl })),
    };
    const parameter = new StringParameter(this, 'Directory', {
      parameterName: parameterOf(name),
      description: 'Where the feedwatch command finds this feed',
      stringValue: Stack.of(this).toJsonString(entry),
    });

    // No description: changing one replaces the policy, which cannot be done while people's roles hold it.
    const policy = (policyId: string) => {
      const managed = new ManagedPolicy(this, policyId);
      allow(managed, ['ssm:GetParameter'], [parameter.parameterArn]);
      allow(managed, ['s3:GetObject'], [feedFile.bucket.arnForObjects(feedFile.s3ObjectKey)]);
      allow(
        managed,
        ['sqs:GetQueueAttributes'],
        queues.map(([, work]) => work.deadLetters.queueArn),
      );
      storage.allowTable(managed, ['BatchGetItem']);
      storage.allowReadingResults(managed);
      return managed;
    };
    this.viewer = policy('Viewer');

    this.operator = policy('Operator');
    storage.allowTable(this.operator, ['PutItem'], [OVERRIDES.pk]);
    if (site.destinations.length > 0) storage.allowTable(this.operator, ['BatchWriteItem'], [outboxOf('*')]);
    alerts.allowPublishing(this.operator);
    for (const [, work] of queues) work.allowRedrive(this.operator);

    this.backfill = policy('Backfill');
    storage.allowTable(this.backfill, WRITE_TABLE, ['backfill', 'blob/backfill*']);
    storage.allowWritingResults(this.backfill);
    ingestion.watched.allowReading(this.backfill);
  }
}
