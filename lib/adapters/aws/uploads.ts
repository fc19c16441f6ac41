import type { S3Client } from '@aws-sdk/client-s3';
import { GetObjectCommand } from '@aws-sdk/client-s3';
import type { SQSBatchResponse, SQSEvent } from 'aws-lambda';
import { messageOf } from '../../feed/errors.js';
import { sizeText } from '../../read/limits.js';
import { MAX_UPLOAD_BYTES } from '../../runtime/ingest/buffer.js';
import { ingest } from '../../runtime/ingest/ingest.js';
import type { Content } from '../../runtime/ports.js';
import type { Cloud } from './connect.js';
import { type UploadEvent, uploadsIn } from './events.js';

/** Failures that no retry would mend. */
const REFUSALS: Record<string, string> = {
  NoSuchKey: 'it was deleted before it could be read',
  NoSuchVersion: 'it was deleted before it could be read',
  InvalidObjectState: 'it is archived, and cannot be read without a restore',
};

/** Reads the very version that the event names. It throws where a retry may help. */
async function download(s3: S3Client, { bucket, key, bytes, versionId, etag }: UploadEvent): Promise<Content> {
  if (bytes > MAX_UPLOAD_BYTES)
    return { refused: `it is over the limit of ${sizeText(MAX_UPLOAD_BYTES)}; split it into smaller files` };
  const version = versionId ? { VersionId: versionId } : { IfMatch: etag && `"${etag}"` };
  try {
    const { Body } = await s3.send(new GetObjectCommand({ Bucket: bucket, Key: key, ...version }));
    return { bytes: (await Body?.transformToByteArray()) ?? new Uint8Array() };
  } catch (error) {
    const { name } = error as Error;
    if (name === 'PreconditionFailed') return { overwritten: true };
    if (Object.hasOwn(REFUSALS, name)) return { refused: REFUSALS[name] };
    throw error;
  }
}

/** Ingests the uploads that a batch of queue messages tells of, and names the messages to try again. */
export async function ingestMessages(cloud: Cloud, { Records }: SQSEvent): Promise<SQSBatchResponse> {
  const { prefix, referencePrefix } = cloud.feed.settings.deploy;
  const isWatched = ({ bucket, key }: UploadEvent) =>
    bucket === cloud.resources.watchedBucket &&
    !key.endsWith('/') &&
    (key.startsWith(prefix) || key.startsWith(referencePrefix));
  const again = new Set<string>();
  const jobs = Records.flatMap(({ messageId, body }) => {
    try {
      return uploadsIn(body)
        .filter(isWatched)
        .map((event) => ({
          ...event,
          messageId,
          isReference: event.key.startsWith(referencePrefix),
          read: () => download(cloud.s3, event),
        }));
    } catch (error) {
      if (again.add(messageId).size === 1)
        cloud.telemetry.warn('A message cannot be read', { messageId, reason: messageOf(error) });
      return [];
    }
  });
  for (const { messageId } of (await ingest(cloud, jobs)).failed) again.add(messageId);
  return { batchItemFailures: [...again].map((itemIdentifier) => ({ itemIdentifier })) };
}
