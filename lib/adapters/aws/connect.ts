import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import type { S3Client } from '@aws-sdk/client-s3';
import { ExecutionAlreadyExists, SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import { PublishCommand, SNSClient } from '@aws-sdk/client-sns';
import { GetQueueAttributesCommand, SQSClient } from '@aws-sdk/client-sqs';
import type { Feed } from '../../feed/feed.js';
import { sum } from '../../feed/lists.js';
import { destinationsOf } from '../../notify/destinations.js';
import { post } from '../../notify/post.js';
import { plainText } from '../../report/alerts.js';
import type { Notifier, Runtime, Scheduler } from '../../runtime/ports.js';
import { consoleTelemetry, systemClock } from '../system.js';
import { s3Client, timeouts } from './clients.js';
import { ATTRIBUTES, type Resources } from './contract.js';
import { resultsBucket } from './results-bucket.js';
import { readSecret } from './secrets.js';
import { TableStore } from './table.js';

export interface Clients {
  dynamo: DynamoDBClient;
  s3: S3Client;
  sns: SNSClient;
  sqs: SQSClient;
  sfn: SFNClient;
}

/** The runtime on a deployed stack. */
export interface Cloud extends Runtime, Clients {
  readonly resources: Resources;
}

const notifierOf = (feed: Feed, sns: SNSClient, TopicArn: string): Notifier => ({
  destinations: destinationsOf(feed, true),
  send: (destination, message, budget) => post(destination, ({ secret = '' }) => readSecret(secret), message, budget),
  async publish(message) {
    const attributes = Object.entries(ATTRIBUTES) as [keyof typeof ATTRIBUTES, string][];
    await sns.send(
      new PublishCommand({
        TopicArn,
        Subject: message.subject,
        MessageStructure: 'json',
        Message: JSON.stringify({ default: JSON.stringify(message), email: plainText(message) }),
        MessageAttributes: Object.fromEntries(
          attributes.map(([key, name]) => [name, { DataType: 'String', StringValue: message[key] }]),
        ),
      }),
    );
  },
});

const schedulerOf = ({ sqs, sfn }: Clients, { stateMachineArn, queueUrl: QueueUrl }: Resources): Scheduler => ({
  async startHourly(name) {
    try {
      await sfn.send(new StartExecutionCommand({ stateMachineArn, name }));
    } catch (error) {
      if (!(error instanceof ExecutionAlreadyExists)) throw error;
    }
  },
  async backlog() {
    const names = ['ApproximateNumberOfMessages', 'ApproximateNumberOfMessagesNotVisible'] as const;
    const { Attributes = {} } = await sqs.send(new GetQueueAttributesCommand({ QueueUrl, AttributeNames: [...names] }));
    return sum(names.map((name) => Number(Attributes[name] ?? 0)));
  },
});

export function connect(
  feed: Feed,
  resources: Resources,
  given: Partial<Clients & Pick<Runtime, 'clock' | 'telemetry'>> = {},
): Cloud {
  const clients: Clients = {
    dynamo: given.dynamo ?? new DynamoDBClient({ ...timeouts(), maxAttempts: 6 }),
    s3: given.s3 ?? s3Client(),
    sns: given.sns ?? new SNSClient(timeouts()),
    sqs: given.sqs ?? new SQSClient(timeouts()),
    sfn: given.sfn ?? new SFNClient(timeouts()),
  };
  return {
    ...clients,
    feed,
    resources,
    store: new TableStore(clients.dynamo, resources.table),
    results: resultsBucket(clients.s3, resources),
    notifier: notifierOf(feed, clients.sns, resources.topicArn),
    scheduler: schedulerOf(clients, resources),
    clock: given.clock ?? systemClock,
    telemetry: given.telemetry ?? consoleTelemetry,
  };
}
