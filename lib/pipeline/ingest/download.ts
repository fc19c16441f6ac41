import { GetObjectCommand } from '@aws-sdk/client-s3';
import { sizeText } from '../../read/limits.js';
import type { Cloud } from '../cloud.js';
import type { Upload } from './events.js';

/** The most that a file may hold, before and after it is unpacked, so that one Lambda reads it in its time. */
export const MAX_UPLOAD_BYTES = 128 * 2 ** 20;

export type Download = { bytes: Uint8Array } | { refused: string } | { overwritten: true };

/** Failures that no retry would mend. */
const REFUSALS: Record<string, string> = {
  NoSuchKey: 'it was deleted before it could be read',
  NoSuchVersion: 'it was deleted before it could be read',
  InvalidObjectState: 'it is archived, and cannot be read without a restore',
};

/** Reads the very version that the event names. It throws where a retry may help. */
export async function download({ s3 }: Cloud, { bucket, key, bytes, versionId, etag }: Upload): Promise<Download> {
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
