import { existsSync } from 'node:fs';
import { messageOf } from '../feed/errors.js';
import { MINUTE, SECOND } from '../feed/time.js';
import { MAX_FILE_BYTES, sizeText } from '../read/limits.js';
import { bytesOf, type ListedFile } from '../read/list-files.js';
import { type FileSources, isUrl } from '../read/sources.js';
import { wholeLines } from '../read/whole-lines.js';
import type { Delivery } from '../records/batch.js';
import { ingest } from '../runtime/ingest/ingest.js';
import type { Content, Runtime } from '../runtime/ports.js';
import { hashOf } from '../runtime/store/format.js';
import type { ChangedFile, FileIndex } from './file-index.js';

/** How long a file must have been left alone: to be read at all, for a last line without its line end, and to be refused. */
export const QUIET = { toRead: 2 * SECOND, lastLine: 30 * SECOND, toRefuse: 2 * MINUTE };
/** A file that keeps growing is read again this often, and before each seal. */
const REREAD_EVERY = MINUTE;

interface Waiting {
  file: ChangedFile;
  /** When this version was first seen, and when the file was last read. */
  seen: number;
  read: number;
  /** For how long this version had been left alone when it was last read, if it has been. */
  quiet?: number;
}

/** The files that have come or changed, from when they are seen until they have been read whole. */
export class PendingFiles {
  private readonly waiting = new Map<string, Waiting>();
  /** Set once a file has turned out to be finished without a line end, so that the feed's others may be too. */
  private endsBare = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly sources: FileSources,
    private readonly index: FileIndex,
    private readonly isReference: (path: string) => boolean,
  ) {}

  /** Takes a listing, and returns how many of its files had not been seen as they now are. */
  add(files: readonly ListedFile[], isWhole: boolean): number {
    const now = this.runtime.clock.now();
    let unseen = 0;
    for (const file of this.index.changed(files, isWhole)) {
      const known = this.waiting.get(file.path);
      if (known?.file.version === file.version && known.file.size === file.size) continue;
      // The system's own time of the change counts, unless its clock is ahead.
      this.waiting.set(file.path, {
        file,
        seen: Math.min(now, file.changed),
        read: known?.read ?? (file.cursor ? now : -Infinity),
      });
      unseen++;
    }
    return unseen;
  }

  /** Ingests those that are ready or, `beforeSeal`, all that they hold by now. Returns whether any are left to try again at once. */
  async ingest(beforeSeal: boolean): Promise<boolean> {
    const { runtime, index, waiting } = this;
    const now = runtime.clock.now();
    const isDue = ({ seen, read, quiet }: Waiting) => {
      if (quiet === undefined) return beforeSeal || (now - seen >= QUIET.toRead && now - read >= REREAD_EVERY);
      return (
        [QUIET.lastLine, QUIET.toRefuse].some((wait) => quiet < wait && now - seen >= wait) ||
        (beforeSeal && this.endsBare && quiet < QUIET.lastLine)
      );
    };
    const jobs = [...waiting.values()].filter(isDue).map((one) => this.jobOf(one, now - one.seen, beforeSeal));
    if (jobs.length === 0) return false;
    const { failed, cursors } = await ingest(runtime, jobs);
    for (const job of jobs.filter((one) => !failed.includes(one))) {
      const { waiting: one, isCut, isGone } = job;
      const cursor = cursors.get(job) ?? one.file.cursor;
      const isDone = isGone || !(isCut || (job.mayGrow && Number.isNaN(cursors.get(job)?.content)));
      index.note(one.file, cursor, isDone);
      if (isDone) waiting.delete(one.file.path);
      else Object.assign(one, { file: { ...one.file, cursor }, read: now, quiet: now - one.seen });
    }
    await index.save();
    return failed.length > 0 && failed.length < jobs.length;
  }

  private jobOf(waiting: Waiting, quiet: number, beforeSeal: boolean) {
    const { file, seen } = waiting;
    const { path, size, version, cursor } = file;
    const isLocal = !isUrl(path);
    const takesLastLine = !isLocal || quiet >= (beforeSeal && this.endsBare ? QUIET.toRead : QUIET.lastLine);
    // What is read of a version can grow, and each such read must rank after the one before.
    const sequencer = String(this.runtime.clock.now());
    const job = {
      waiting,
      cursor,
      bytes: size,
      delivery: [
        hashOf(path, version, String(size), String(waiting.quiet)),
        path,
        seen,
        sequencer,
      ] satisfies Delivery as Delivery,
      isReference: this.isReference(path),
      mayGrow: isLocal && quiet < QUIET.toRefuse,
      maxBytes: MAX_FILE_BYTES,
      isCut: false,
      isGone: false,
      read: async (): Promise<Content> => {
        if (size > MAX_FILE_BYTES) return { refused: `it is over the limit of ${sizeText(MAX_FILE_BYTES)}; split it` };
        if (!isLocal) return { bytes: await (await this.sources.buckets).read(path) };
        job.isGone = !existsSync(path);
        // Writers often write under another name, and rename the file when it is whole.
        if (job.isGone) return { ignored: true };
        try {
          const bytes = bytesOf(file);
          const whole = wholeLines(bytes);
          this.endsBare ||= takesLastLine && whole.length < bytes.length;
          job.isCut = !takesLastLine && whole.length < bytes.length;
          return { bytes: job.isCut ? whole : bytes };
        } catch (error) {
          return { refused: messageOf(error) };
        }
      },
    };
    return job;
  }
}
