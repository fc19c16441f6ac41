import { randomUUID } from 'node:crypto';
import { CreateTableCommand, DeleteTableCommand, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import {
  CreateBucketCommand,
  DeleteObjectsCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  S3Client,
} from '@aws-sdk/client-s3';
import { csvParse } from 'd3-dsv';
import { afterAll, beforeAll } from 'vitest';
import { connect } from '../../../lib/adapters/aws/connect.js';
import { TABLE } from '../../../lib/adapters/aws/contract.js';
import { ingestMessages } from '../../../lib/adapters/aws/uploads.js';
import { systemClock } from '../../../lib/adapters/system.js';
import { close } from '../../../lib/runtime/hourly/close.js';
import { hours } from '../../../lib/runtime/hourly/hours.js';
import { learn } from '../../../lib/runtime/hourly/learn.js';
import { readResults } from '../../../lib/runtime/results/read.js';
import { seal } from '../../../lib/runtime/seal/seal.js';
import { readStatus } from '../../../lib/runtime/status.js';
import { startEmulator } from '../../../scripts/emulator/start.js';

export function useEmulator() {
  let emulator = null;
  beforeAll(async () => {
    emulator = await startEmulator();
  });
  afterAll(() => emulator?.stop());
}

/** A payload as the next step of the state machine gets it. */
const passed = (payload) => JSON.parse(JSON.stringify(payload));

let sequence = 0;

/**
 * The real handlers over the emulator's S3 and DynamoDB. The test plays the queue, the topic, the state machine and
 * the clock, so that it chooses what is delivered when.
 */
export class Stack {
  time = 0;
  /** What seal is told of the queue's length. */
  queued = 0;
  published = [];
  measured = [];
  telemetry = { warn() {}, measure: (measurements) => this.measured.push(measurements) };
  /** Whether seal has asked for the hourly steps since they last ran. */
  started = false;

  static async create(feed, watchedBucket?) {
    const stack = new Stack();
    const id = randomUUID();
    stack.dynamo = new DynamoDBClient({});
    stack.s3 = new S3Client({ forcePathStyle: true });
    stack.resources = {
      table: id,
      watchedBucket: watchedBucket ?? `watched-${id}`,
      resultsBucket: `results-${id}`,
      topicArn: 'arn:aws:sns:us-east-1:000000000000:alerts',
      queueUrl: 'queue',
      stateMachineArn: 'machine',
    };
    const keys = [TABLE.partitionKey, TABLE.sortKey];
    await stack.dynamo.send(
      new CreateTableCommand({
        TableName: id,
        BillingMode: 'PAY_PER_REQUEST',
        AttributeDefinitions: keys.map((AttributeName) => ({ AttributeName, AttributeType: 'S' })),
        KeySchema: keys.map((AttributeName, i) => ({ AttributeName, KeyType: i ? 'RANGE' : 'HASH' })),
      }),
    );
    await stack.s3.send(new CreateBucketCommand({ Bucket: stack.resources.resultsBucket }));
    if (!watchedBucket) await stack.s3.send(new CreateBucketCommand({ Bucket: stack.resources.watchedBucket }));
    stack.deploy(feed);
    return stack;
  }

  /** Frees the emulator's memory. */
  async destroy() {
    const { table: TableName, resultsBucket: Bucket } = this.resources;
    const { Contents } = await this.s3.send(new ListObjectsV2Command({ Bucket }));
    await this.s3.send(new DeleteObjectsCommand({ Bucket, Delete: { Objects: Contents.map(({ Key }) => ({ Key })) } }));
    await this.dynamo.send(new DeleteTableCommand({ TableName }));
  }

  /** Starts the Lambdas afresh, with these settings. */
  deploy(feed) {
    this.feed = feed;
    this.cloud = this.lambda();
  }

  /** A cold Lambda. Each of its calls goes through `intercept`. */
  lambda(intercept?) {
    const sns = {
      send: async ({ input }) => this.published.push({ ...input, json: JSON.parse(JSON.parse(input.Message).default) }),
    };
    const sqs = { send: async () => ({ Attributes: { ApproximateNumberOfMessages: String(this.queued) } }) };
    const sfn = { send: async () => Object.assign(this, { started: true }) };
    const wrap = (client) =>
      intercept ? { send: (command) => intercept(command, (one) => client.send(one)) } : client;
    const clients = Object.entries({ dynamo: this.dynamo, s3: this.s3, sns, sqs, sfn }).map(([name, client]) => [
      name,
      wrap(client),
    ]);
    return connect(this.feed, this.resources, {
      ...Object.fromEntries(clients),
      clock: { ...systemClock, now: () => this.time },
      telemetry: this.telemetry,
    });
  }

  /** Stores an object, and returns the queue message that S3 would send for it. */
  async put(key, body, uploaded = this.time) {
    const { watchedBucket: name } = this.resources;
    const { ETag, VersionId } = await this.s3.send(
      new PutObjectCommand({ Bucket: name, Key: key, Body: Buffer.from(body) }),
    );
    const object = {
      key: new URLSearchParams({ key }).toString().slice(4).replaceAll('%2F', '/'),
      size: Buffer.byteLength(body),
      eTag: ETag.replaceAll('"', ''),
      versionId: VersionId,
      sequencer: (++sequence).toString(16).toUpperCase(),
    };
    const record = {
      eventName: 'ObjectCreated:Put',
      eventTime: new Date(uploaded).toISOString(),
      s3: { bucket: { name }, object },
    };
    return { messageId: randomUUID(), body: JSON.stringify({ Records: [record] }) };
  }

  /** Returns the messages that are to come again. */
  async deliver(messages, cloud = this.cloud) {
    const { batchItemFailures } = await ingestMessages(cloud, { Records: messages });
    return messages.filter(({ messageId }) =>
      batchItemFailures.some(({ itemIdentifier }) => itemIdentifier === messageId),
    );
  }

  async upload(key, body, uploaded = this.time) {
    const message = await this.put(key, body, uploaded);
    if ((await this.deliver([message])).length > 0) throw new Error(`${key} was not ingested.`);
    return message;
  }

  /** One execution of the state machine. `run` calls a handler. */
  async execute(run = (handler, input?) => handler(this.cloud, input)) {
    this.started = false;
    const output = passed(await run(hours));
    if (!output.closing) return;
    const learned = passed(await Promise.all(output.shards.map((item) => run(learn, item))));
    await run(close, { ...output, learned });
  }

  /** Ticks at a time until all that is due is done. */
  async tick(time = this.time) {
    this.time = time;
    for (;;) {
      const output = await seal(this.cloud);
      if (this.started) await this.execute();
      if (output.waitingFor !== 'baseline') return output;
    }
  }

  status() {
    return readStatus(this.cloud);
  }

  get alerts() {
    return this.published.map(({ json }) => json).filter(({ phase }) => phase !== 'digest');
  }

  /** The rows or objects in one kind of result file, over all dates. */
  async results(kind) {
    const texts = (await readResults(this.cloud, kind, '1970-01-01', '2100-01-01')).map(String);
    if (kind === 'reports') return texts;
    if (['verdicts', 'summaries', 'alerts'].includes(kind)) return texts.map((text) => JSON.parse(text));
    if (kind !== 'incidents') return texts.flatMap((text) => [...csvParse(text)]);
    return texts.flatMap((text) =>
      text
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    );
  }
}
