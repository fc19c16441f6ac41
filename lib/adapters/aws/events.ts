import type { Delivery } from '../../records/batch.js';
import { hashOf } from '../../runtime/store/format.js';

/** An object-created event, whichever way it came. */
export interface UploadEvent {
  bucket: string;
  key: string;
  bytes: number;
  versionId?: string;
  etag?: string;
  delivery: Delivery;
}

interface S3Object {
  key: string;
  size?: number;
  sequencer?: string;
  eTag?: string;
  versionId?: string | null;
  etag?: string;
  'version-id'?: string;
}

interface Message {
  Records?: { eventName: string; eventTime: string; s3: { bucket: { name: string }; object: S3Object } }[];
  Event?: string;
  Type?: string;
  Message?: string;
  'detail-type'?: string;
  time?: string;
  detail?: { bucket: { name: string }; object: S3Object };
}

function uploadOf(bucket: string, key: string, time: string | undefined, object: S3Object): UploadEvent {
  const uploaded = Date.parse(time ?? '');
  if (Number.isNaN(uploaded)) throw new Error('The event has no time.');
  const { size: bytes = 0, sequencer = '' } = object;
  const version = object.versionId ?? object['version-id'];
  // The version "null" is overwritten in place, so only the ETag names its content.
  const versionId = version && version !== 'null' ? version : undefined;
  const etag = (object.eTag ?? object.etag)?.replaceAll('"', '');
  const id = hashOf(JSON.stringify([key, versionId ?? etag, sequencer]));
  return { bucket, key, bytes, versionId, etag, delivery: [id, key, uploaded, sequencer] };
}

/** S3's own notifications encode keys as a form does. A stray % stays as it is. */
const formDecoded = (key: string): string => new URLSearchParams(`key=${key.replaceAll('&', '%26')}`).get('key') ?? key;

/** The uploads that a queue message tells of. It throws on a message that is no S3 event. */
export function uploadsIn(body: string): UploadEvent[] {
  const message: Message = JSON.parse(body);
  if (message.Type === 'Notification') return uploadsIn(message.Message ?? '');
  if (message.Event === 's3:TestEvent') return [];
  if (message.detail) {
    const { bucket, object } = message.detail;
    return message['detail-type'] === 'Object Created' ? [uploadOf(bucket.name, object.key, message.time, object)] : [];
  }
  if (!message.Records) throw new Error('The message is not an S3 event.');
  return message.Records.filter(({ eventName }) => eventName.includes('ObjectCreated')).map(({ eventTime, s3 }) =>
    uploadOf(s3.bucket.name, formDecoded(s3.object.key), eventTime, s3.object),
  );
}
