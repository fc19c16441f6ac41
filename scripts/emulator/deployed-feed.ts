import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { PutObjectCommand } from '@aws-sdk/client-s3';
import { SubscribeCommand } from '@aws-sdk/client-sns';
import {
  CreateQueueCommand,
  DeleteMessageCommand,
  GetQueueAttributesCommand,
  ReceiveMessageCommand,
} from '@aws-sdk/client-sqs';
import pMap from 'p-map';
import type { Cloud } from '../../lib/adapters/aws/connect.js';
import { type Deployment, openDeployment } from '../../lib/adapters/aws/deployment.js';
import { allowanceOf } from '../../lib/feed/schedule.js';
import type { AlertJson } from '../../lib/report/alerts.js';
import { driveClock } from '../../lib/runtime/clock.js';
import { until } from './until.js';

export interface FeedUpload {
  key: string;
  body: string | Uint8Array;
}

/** Invokes a deployed Lambda, and throws what it throws. */
export async function invoke(FunctionName: string, event: object = {}) {
  const answer = await new LambdaClient({}).send(new InvokeCommand({ FunctionName, Payload: JSON.stringify(event) }));
  const text = answer.Payload?.transformToString();
  if (answer.FunctionError) throw new Error(`${FunctionName} failed: ${text}`);
  return JSON.parse(text || 'null');
}

/** A feed that is deployed with the stored clock, seen from outside: uploads go in, and alerts come out of SNS. */
export class DeployedFeed {
  readonly cloud: Cloud;

  private constructor(
    readonly deployment: Deployment,
    private readonly subscriber: string,
  ) {
    this.cloud = deployment.cloud;
  }

  static async open(name: string): Promise<DeployedFeed> {
    const deployment = await openDeployment(name);
    const { sqs, sns, resources } = deployment.cloud;
    const { QueueUrl = '' } = await sqs.send(new CreateQueueCommand({ QueueName: `${name}-subscriber` }));
    const { Attributes } = await sqs.send(new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['QueueArn'] }));
    const subscription = { TopicArn: resources.topicArn, Protocol: 'sqs', Endpoint: Attributes?.QueueArn };
    await sns.send(new SubscribeCommand({ ...subscription, Attributes: { RawMessageDelivery: 'true' } }));
    return new DeployedFeed(deployment, QueueUrl);
  }

  /** Uploads files, and waits until they are ingested. */
  async upload(files: readonly FeedUpload[]): Promise<void> {
    const { s3, resources } = this.cloud;
    await pMap(
      files,
      ({ key, body }) => s3.send(new PutObjectCommand({ Bucket: resources.watchedBucket, Key: key, Body: body })),
      { concurrency: 16 },
    );
    await this.drained();
  }

  async drained(): Promise<void> {
    // An event can trail its upload, so the queue must be empty twice in a row.
    let empty = 0;
    await until('the uploads to be ingested', async () => {
      empty = (await this.cloud.scheduler.backlog()) === 0 ? empty + 1 : 0;
      return empty > 1;
    });
  }

  /** Sets the clock, and ticks until the stack has caught up with it. */
  async tickAt(time: number): Promise<void> {
    await driveClock(this.cloud, time, () => invoke(this.deployment.sealFunction));
  }

  /** Moves the clock to when the periods that end by `time` are sealed. */
  sealTo(time: number): Promise<void> {
    return this.tickAt(time + allowanceOf(this.cloud.feed));
  }

  /** The alerts that have come since this was last called. */
  async alerts(): Promise<AlertJson[]> {
    const { sqs } = this.cloud;
    const QueueUrl = this.subscriber;
    const { Messages = [] } = await sqs.send(new ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: 10 }));
    for (const { ReceiptHandle } of Messages) await sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle }));
    return Messages.length === 0
      ? []
      : [...Messages.map(({ Body = '' }) => JSON.parse(Body)), ...(await this.alerts())];
  }
}
