import type { SQSBatchResponse, SQSEvent } from 'aws-lambda';
import { messageOf } from '../../feed/errors.js';
import { SECOND } from '../../feed/time.js';
import type { Cloud } from '../cloud.js';
import { pool } from '../pool.js';
import { readValue } from '../store/documents.js';
import { WATERMARK } from '../store/state.js';
import { download } from './download.js';
import { type Upload, uploadsIn } from './events.js';
import { Tray } from './tray.js';

const DOWNLOADS_AT_ONCE = 48;
/** Bytes that are downloaded together, and rows that are held before they are stored. */
const WAVE_BYTES = 16 * 2 ** 20;
const TRAY_ROWS = 200_000;
/** No file is begun after this long, so that a heavy batch hands back its rest and does not time out whole. */
const TIME_BUDGET = 25 * SECOND;
const LOGGED_FAILURES = 5;

interface Job {
  message: string;
  upload: Upload;
}

function isWatched({ feed, resources }: Cloud, { bucket, key }: Upload): boolean {
  const { prefix, referencePrefix } = feed.settings.deploy;
  const isFolder = key.endsWith('/');
  return bucket === resources.watchedBucket && !isFolder && (key.startsWith(prefix) || key.startsWith(referencePrefix));
}

/** The smallest files come first, so that a large one delays no others. */
function wavesOf(jobs: Job[]): Job[][] {
  const waves: Job[][] = [];
  let bytes = Infinity;
  for (const job of jobs.sort((a, b) => a.upload.bytes - b.upload.bytes)) {
    bytes += job.upload.bytes;
    if (bytes > WAVE_BYTES) {
      waves.push([]);
      bytes = job.upload.bytes;
    }
    waves[waves.length - 1].push(job);
  }
  return waves;
}

/** Reads a batch of uploads into the inbox, and names the messages to try again. */
export async function ingest(cloud: Cloud, { Records }: SQSEvent): Promise<SQSBatchResponse> {
  const deadline = cloud.now() + TIME_BUDGET;
  const failed = new Set<string>();
  const fail = (message: string, error: unknown, key?: string) => {
    if (failed.add(message).size <= LOGGED_FAILURES)
      cloud.log({ level: 'warning', retrying: message, key, reason: messageOf(error) });
  };
  const jobs = Records.flatMap(({ messageId: message, body }) => {
    try {
      return uploadsIn(body).flatMap((upload) => (isWatched(cloud, upload) ? { message, upload } : []));
    } catch (error) {
      fail(message, error);
      return [];
    }
  });

  const sealedTo = (await readValue(cloud, WATERMARK)) ?? 0;
  let tray = new Tray(cloud, sealedTo);
  const attempt = async <T>({ message, upload }: Job, work: () => Promise<T>) => {
    try {
      if (cloud.now() > deadline) throw new Error('The batch ran out of time.');
      return await work();
    } catch (error) {
      fail(message, error, upload.key);
      return undefined;
    }
  };
  for (const wave of wavesOf(jobs)) {
    const downloads = await pool(wave, DOWNLOADS_AT_ONCE, (job) => attempt(job, () => download(cloud, job.upload)));
    for (const [i, job] of wave.entries()) {
      const content = downloads[i];
      if (content) await attempt(job, () => tray.take(job.upload, content));
      if (tray.size < TRAY_ROWS) continue;
      await tray.store();
      tray = new Tray(cloud, sealedTo);
    }
  }
  // If this throws, the whole batch comes again, which is harmless.
  await tray.store();
  return { batchItemFailures: [...failed].map((itemIdentifier) => ({ itemIdentifier })) };
}
