import {
  GetObjectCommand,
  NoSuchKey,
  PutObjectCommand,
  paginateListObjectsV2,
  type S3Client,
} from '@aws-sdk/client-s3';
import type { Objects } from '../../runtime/ports.js';
import type { Resources } from './contract.js';

const CONTENT_TYPES: Record<string, string> = {
  csv: 'text/csv; charset=utf-8',
  html: 'text/html; charset=utf-8',
  json: 'application/json',
  jsonl: 'application/x-ndjson',
  gz: 'application/gzip',
};

const CONSOLES: Record<string, string> = {
  'aws-cn': 'console.amazonaws.cn',
  'aws-us-gov': 'console.amazonaws-us-gov.com',
};

export const resultsBucket = (s3: S3Client, { resultsBucket: Bucket, topicArn }: Resources): Objects => ({
  async put(Key, body) {
    const ContentType = CONTENT_TYPES[Key.slice(Key.lastIndexOf('.') + 1)];
    await s3.send(new PutObjectCommand({ Bucket, Key, Body: Buffer.from(body), ContentType }));
  },

  async get(Key) {
    try {
      const { Body } = await s3.send(new GetObjectCommand({ Bucket, Key }));
      return Body && Buffer.from(await Body.transformToByteArray());
    } catch (error) {
      if (error instanceof NoSuchKey) return undefined;
      throw error;
    }
  },

  async list(Prefix, StartAfter, last) {
    const keys: string[] = [];
    for await (const page of paginateListObjectsV2({ client: s3 }, { Bucket, Prefix, StartAfter })) {
      for (const { Key = '' } of page.Contents ?? []) {
        if (Key > last) return keys;
        keys.push(Key);
      }
    }
    return keys;
  },

  /** It leads through the console's sign-in. */
  link(prefix) {
    const [, partition, , region] = topicArn.split(':');
    return `https://${CONSOLES[partition] ?? 'console.aws.amazon.com'}/s3/buckets/${Bucket}?${new URLSearchParams({ region, prefix })}`;
  },
});
