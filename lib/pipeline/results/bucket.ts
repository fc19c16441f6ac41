import { GetObjectCommand, NoSuchKey, PutObjectCommand, paginateListObjectsV2 } from '@aws-sdk/client-s3';
import type { Cloud } from '../cloud.js';
import { RESULTS } from '../contract.js';

export const resultKey = (kind: keyof typeof RESULTS, date: string, name: string): string =>
  `${RESULTS[kind]}date=${date}/${name}`;

const CONTENT_TYPES: Record<string, string> = {
  csv: 'text/csv; charset=utf-8',
  html: 'text/html; charset=utf-8',
  json: 'application/json',
  jsonl: 'application/x-ndjson',
  gz: 'application/gzip',
};

export async function putResult({ s3, resources }: Cloud, Key: string, body: string | Uint8Array): Promise<void> {
  const ContentType = CONTENT_TYPES[Key.slice(Key.lastIndexOf('.') + 1)];
  await s3.send(new PutObjectCommand({ Bucket: resources.resultsBucket, Key, Body: Buffer.from(body), ContentType }));
}

export async function getResult({ s3, resources }: Cloud, Key: string): Promise<Buffer | undefined> {
  try {
    const { Body } = await s3.send(new GetObjectCommand({ Bucket: resources.resultsBucket, Key }));
    return Body && Buffer.from(await Body.transformToByteArray());
  } catch (error) {
    if (error instanceof NoSuchKey) return undefined;
    throw error;
  }
}

/** The keys of one kind of result, for the dates from `first` to `last`. */
export async function listResults(
  { s3, resources }: Cloud,
  kind: keyof typeof RESULTS,
  first: string,
  last: string,
): Promise<string[]> {
  const [StartAfter, end] = [resultKey(kind, first, ''), resultKey(kind, last, '~')];
  const keys: string[] = [];
  for await (const page of paginateListObjectsV2(
    { client: s3 },
    { Bucket: resources.resultsBucket, Prefix: RESULTS[kind], StartAfter },
  )) {
    for (const { Key = '' } of page.Contents ?? []) {
      if (Key > end) return keys;
      keys.push(Key);
    }
  }
  return keys;
}

const CONSOLES: Record<string, string> = {
  'aws-cn': 'console.amazonaws.cn',
  'aws-us-gov': 'console.amazonaws-us-gov.com',
};

/** Leads through the console's sign-in to the folder of a session's report, which is written after its first hour. */
export function reportLink({ resources: { topicArn, resultsBucket } }: Cloud, date: string): string {
  const [, partition, , region] = topicArn.split(':');
  const query = new URLSearchParams({ region, prefix: resultKey('reports', date, '') });
  return `https://${CONSOLES[partition] ?? 'console.aws.amazon.com'}/s3/buckets/${resultsBucket}?${query}`;
}
