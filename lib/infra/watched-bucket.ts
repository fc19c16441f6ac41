import { Match, Rule } from 'aws-cdk-lib/aws-events';
import { Bucket, type CfnBucket, type IBucket } from 'aws-cdk-lib/aws-s3';
import { Topic } from 'aws-cdk-lib/aws-sns';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { allowSending, subscribeQueue } from './senders.js';
import { allow, allowKey, allowObjects, fromThisAccount, type Grantee, type Site } from './site.js';
import { privateBucket } from './storage.js';
import type { WorkQueue } from './work-queue.js';

/** The bucket that the feed is uploaded to, and the way that its events take. An existing one is never changed. */
export class WatchedBucket extends Construct {
  readonly bucket: IBucket;
  private readonly prefixes: string[];
  private readonly keyArn?: string;

  constructor(scope: Construct, id: string, site: Site, work: WorkQueue) {
    super(scope, id);
    const { bucket: existing, prefix, referencePrefix } = site.settings.deploy;
    this.prefixes = referencePrefix.startsWith(prefix) ? [prefix] : [prefix, referencePrefix];
    this.keyArn = existing ? existing.keyArn : site.key?.keyArn;
    this.bucket = existing
      ? Bucket.fromBucketName(this, 'Existing', existing.name)
      : privateBucket(this, 'Bucket', site);
    if (!existing) this.notify(work.queue);
    else if (existing.topicArn) subscribeQueue(this, Topic.fromTopicArn(this, 'Topic', existing.topicArn), work);
    else this.listen(work);
  }

  allowReading(grantee: Grantee): void {
    allowObjects(grantee, ['s3:GetObject', 's3:GetObjectVersion'], this.bucket, this.prefixes);
    // Without it, S3 answers "access denied" for an object that has been deleted.
    allow(grantee, ['s3:ListBucket'], [this.bucket.bucketArn]);
    allowKey(grantee, this.keyArn, 's3', 'read');
  }

  /** Set on the bucket itself: the CDK's way adds a Lambda that may change any bucket's notifications. */
  private notify(queue: Queue): void {
    // S3 tests the queue while it creates the bucket, so the queue's policy cannot name the bucket.
    const policy = allowSending(queue, 's3', fromThisAccount(this));
    const bucket = this.bucket.node.defaultChild as CfnBucket;
    bucket.notificationConfiguration = {
      queueConfigurations: [{ event: 's3:ObjectCreated:*', queue: queue.queueArn }],
    };
    bucket.node.addDependency(policy);
  }

  private listen({ queue, deadLetters }: WorkQueue): void {
    const keys = this.prefixes.includes('') ? {} : { object: { key: Match.anyOf(...this.prefixes.map(Match.prefix)) } };
    const rule = new Rule(this, 'Uploads', {
      eventPattern: {
        source: ['aws.s3'],
        detailType: ['Object Created'],
        detail: { bucket: { name: [this.bucket.bucketName] }, ...keys },
      },
      targets: [{ bind: () => ({ arn: queue.queueArn, deadLetterConfig: { arn: deadLetters.queueArn } }) }],
    });
    for (const target of [queue, deadLetters]) {
      allowSending(target, 'events', { ArnEquals: { 'aws:SourceArn': rule.ruleArn } });
    }
  }
}
