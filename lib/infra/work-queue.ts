import { Duration } from 'aws-cdk-lib';
import { Stats } from 'aws-cdk-lib/aws-cloudwatch';
import type { IGrantable } from 'aws-cdk-lib/aws-iam';
import { Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import type { AlarmSpec } from './alarms.js';
import type { Handler } from './handler.js';
import { allow, allowKey, type Site } from './site.js';

export interface WorkQueueProps {
  readonly handler: Handler;
  readonly batchSize: number;
  readonly windowSeconds: number;
  readonly maxConcurrency: number;
}

const CONSUME = ['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes'];
const ATTEMPTS = 5;

/** A queue that feeds a handler, and keeps for two weeks what the handler fails on. */
export class WorkQueue extends Construct {
  readonly queue: Queue;
  readonly deadLetters: Queue;

  constructor(
    scope: Construct,
    id: string,
    private readonly site: Site,
    { handler, batchSize, windowSeconds, maxConcurrency }: WorkQueueProps,
  ) {
    super(scope, id);
    const common = {
      enforceSSL: true,
      retentionPeriod: Duration.days(14),
      ...(site.key
        ? { encryptionMasterKey: site.key, dataKeyReuse: Duration.hours(1) }
        : { encryption: QueueEncryption.SQS_MANAGED }),
    };
    this.deadLetters = new Queue(this, 'DeadLetters', common);
    this.queue = new Queue(this, 'Queue', {
      ...common,
      visibilityTimeout: Duration.seconds(6 * (handler.lambda.timeout?.toSeconds() ?? 0) + windowSeconds),
      deadLetterQueue: { queue: this.deadLetters, maxReceiveCount: ATTEMPTS },
    });

    allow(handler, CONSUME, [this.queue.queueArn]);
    allowKey(handler, site.key?.keyArn, 'sqs', 'read');
    handler.lambda.addEventSourceMapping('Source', {
      eventSourceArn: this.queue.queueArn,
      batchSize,
      maxBatchingWindow: Duration.seconds(windowSeconds),
      maxConcurrency,
      reportBatchItemFailures: true,
    });
  }

  /** The condition that anything is dead-lettered. */
  get anyDeadLetters(): Pick<AlarmSpec, 'metric' | 'above'> {
    const options = { period: Duration.minutes(1), statistic: Stats.MAXIMUM };
    return { metric: this.deadLetters.metricApproximateNumberOfMessagesVisible(options), above: 0 };
  }

  allowRedrive(grantee: IGrantable): void {
    allow(grantee, CONSUME, [this.deadLetters.queueArn]);
    allow(grantee, ['sqs:SendMessage'], [this.queue.queueArn]);
    allowKey(grantee, this.site.key?.keyArn, 'sqs', 'write');
  }
}
