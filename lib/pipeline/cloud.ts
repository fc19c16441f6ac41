import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { S3Client } from '@aws-sdk/client-s3';
import { SFNClient } from '@aws-sdk/client-sfn';
import { SNSClient } from '@aws-sdk/client-sns';
import { SQSClient } from '@aws-sdk/client-sqs';
import type { Feed } from '../feed/feed.js';
import { SECOND } from '../feed/time.js';
import type { Resources } from './contract.js';

/** Everything outside the process. */
export interface Clients {
  dynamo: DynamoDBClient;
  s3: S3Client;
  sns: SNSClient;
  sqs: SQSClient;
  sfn: SFNClient;
  /** The real time, whichever clock drives the feed. */
  now(): number;
  log(entry: object): void;
}

export interface Cloud extends Clients {
  readonly feed: Feed;
  readonly resources: Resources;
}

// By default the SDK waits on a silent socket for ever, which would spend a Lambda's whole time on one call.
const patience = () => ({ requestHandler: { connectionTimeout: 5 * SECOND, socketTimeout: 20 * SECOND } });

export const connect = (feed: Feed, resources: Resources, clients: Partial<Clients> = {}): Cloud => ({
  feed,
  resources,
  dynamo: clients.dynamo ?? new DynamoDBClient({ ...patience(), maxAttempts: 6 }),
  s3: clients.s3 ?? new S3Client({ ...patience(), forcePathStyle: process.env.AWS_ENDPOINT_URL !== undefined }),
  sns: clients.sns ?? new SNSClient(patience()),
  sqs: clients.sqs ?? new SQSClient(patience()),
  sfn: clients.sfn ?? new SFNClient(patience()),
  now: clients.now ?? Date.now,
  log: clients.log ?? ((entry) => process.stdout.write(`${JSON.stringify(entry)}\n`)),
});
