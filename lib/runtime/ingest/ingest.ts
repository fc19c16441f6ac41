import pMap from 'p-map';
import { messageOf } from '../../feed/errors.js';
import { SECOND } from '../../feed/time.js';
import type { FileCursor } from '../../read/unread.js';
import type { Runtime, Upload } from '../ports.js';
import { readValue } from '../store/documents.js';
import { WATERMARK } from '../store/state.js';
import { type FileKnowledge, IngestBuffer } from './buffer.js';

const DOWNLOADS_AT_ONCE = 48;
/** Bytes that are downloaded together, and rows that are held before they are stored. */
const WAVE_BYTES = 16 * 2 ** 20;
const BUFFER_ROWS = 200_000;
/** No file is begun after this long, so that a heavy batch hands back its rest and does not time out whole. */
const TIME_BUDGET = 25 * SECOND;
const LOGGED_FAILURES = 5;

/** An upload, with what the driver knows of its file. */
export interface Job extends Upload, FileKnowledge {}

/** The smallest files come first, so that a large one delays no others. */
function wavesOf<J extends Job>(jobs: J[]): J[][] {
  const waves: J[][] = [];
  let bytes = Infinity;
  for (const job of jobs.sort((a, b) => a.bytes - b.bytes)) {
    bytes += job.bytes;
    if (bytes > WAVE_BYTES) {
      waves.push([]);
      bytes = job.bytes;
    }
    waves[waves.length - 1].push(job);
  }
  return waves;
}

export interface Ingested<J> {
  /** Those to try again. */
  failed: J[];
  /** What has been read of the others, where they have rows. */
  cursors: Map<J, FileCursor>;
}

/** Reads uploads into the inbox. Any may be given again without harm, and all must be if this throws. */
export async function ingest<J extends Job>(runtime: Runtime, jobs: readonly J[]): Promise<Ingested<J>> {
  const { clock, telemetry } = runtime;
  const deadline = clock.now() + TIME_BUDGET;
  const ingested: Ingested<J> = { failed: [], cursors: new Map() };
  const attempt = async <T>(job: J, work: () => Promise<T>) => {
    try {
      if (clock.now() > deadline) throw new Error('The batch ran out of time.');
      return await work();
    } catch (error) {
      if (ingested.failed.push(job) <= LOGGED_FAILURES)
        telemetry.warn('A file will be tried again', { key: job.delivery[1], reason: messageOf(error) });
      return undefined;
    }
  };

  const sealedTo = (await readValue(runtime, WATERMARK)) ?? 0;
  let buffer = new IngestBuffer(runtime, sealedTo);
  for (const wave of wavesOf([...jobs])) {
    const contents = await pMap(wave, (job) => attempt(job, () => job.read()), { concurrency: DOWNLOADS_AT_ONCE });
    for (const [i, job] of wave.entries()) {
      const content = contents[i];
      const cursor = content && (await attempt(job, () => buffer.take(job, content)));
      if (cursor) ingested.cursors.set(job, cursor);
      if (buffer.size < BUFFER_ROWS) continue;
      await buffer.store();
      buffer = new IngestBuffer(runtime, sealedTo);
    }
  }
  await buffer.store();
  return ingested;
}
