import { messageOf } from '../feed/errors.js';
import { MINUTE, SECOND } from '../feed/time.js';
import { FILE_TOO_LARGE, MAX_FILE_BYTES } from '../read/limits.js';
import { bytesOf, type ListedFile } from '../read/list-files.js';
import { type FileSources, isUrl } from '../read/sources.js';
import { wholeLines } from '../read/whole-lines.js';
import type { Delivery } from '../records/batch.js';
import { ingest } from '../runtime/ingest/ingest.js';
import type { Content, Runtime } from '../runtime/ports.js';
import { hashOf } from '../runtime/store/format.js';
import type { ChangedFile, FileIndex } from './file-index.js';

/** How long a file must have been left alone before something is done with it. */
export const QUIET = {
  toRead: 2 * SECOND,
  /** To take a last line that has no line end. A writer that is known to append may sit on the rest of it for long. */
  lastLine: 30 * SECOND,
  lastLineAtSeal: 10 * SECOND,
  lastLineOfGrowing: 15 * MINUTE,
  toRefuse: 2 * MINUTE,
};
/** A file that keeps growing is read again this often, and before each seal. */
const REREAD_EVERY = MINUTE;

interface Pending {
  file: ChangedFile;
  /** When this version came, and when the file was last read. */
  seen: number;
  read: number;
  isGrowing: boolean;
  /** For how long this version had been left alone when it was last read, if it has been. */
  quiet?: number;
  /** The file's length when it was last read, if it then had no line end. */
  bareAt?: number;
  /** Set if that last line was left out. */
  isCut?: boolean;
}

/** The files that have come or changed, from when they are seen until they have been read whole. */
export class PendingFiles {
  private readonly pending = new Map<string, Pending>();
  /** Whether the latest last line without a line end turned out to be whole, so that the next is likely to be. */
  private endsBare = false;
  /** The same for a file that grows: its writer puts the line end before each row. */
  private growsBare = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly sources: FileSources,
    readonly index: FileIndex,
    private readonly isReference: (path: string) => boolean,
  ) {}

  /** Takes a listing, and returns how many of its files had not been seen as they now are. */
  add(files: readonly ListedFile[], isWhole: boolean): number {
    const now = this.runtime.clock.now();
    let unseen = 0;
    for (const file of this.index.changed(files, isWhole)) {
      const known = this.pending.get(file.path);
      if (known?.file.version === file.version && known.file.size === file.size) continue;
      const isGrowing = file.cursor !== undefined && !file.cursor.isGuess;
      const read = known?.read ?? (isGrowing ? now : -Infinity);
      // The system's own time of the change counts, unless its clock is ahead.
      this.pending.set(file.path, { file, seen: Math.min(now, file.changed), read, isGrowing, bareAt: known?.bareAt });
      unseen++;
    }
    return unseen;
  }

  /** Ingests those that are ready or, `beforeSeal`, all that they hold by now. Returns whether to call it again at once. */
  async ingest(beforeSeal: boolean): Promise<boolean> {
    const { runtime, index, pending } = this;
    const now = runtime.clock.now();
    const isDue = (one: Pending) => {
      const { seen, read, quiet } = one;
      if (quiet === undefined) return beforeSeal || (now - seen >= QUIET.toRead && now - read >= REREAD_EVERY);
      return one.isCut ? now - seen >= this.lastLineWait(one, beforeSeal) : now - seen >= QUIET.toRefuse;
    };
    const jobs = [...pending.values()].filter(isDue).map((one) => this.jobOf(one, now, beforeSeal));
    if (jobs.length === 0) return false;
    const { failed, cursors } = await ingest(runtime, jobs);
    const again = new Set(failed);
    for (const job of jobs.filter((one) => !again.has(one))) {
      const { source, isCut, isGone, mayGrow } = job;
      const cursor = cursors.get(job) ?? source.file.cursor;
      const isDone = isGone || !(isCut || (mayGrow && Number.isNaN(cursors.get(job)?.content)));
      if (!isGone) index.note(source.file, cursor, isDone);
      if (isDone) pending.delete(source.file.path);
      else Object.assign(source, { file: { ...source.file, cursor }, read: now, quiet: now - source.seen, isCut });
    }
    await index.save();
    return failed.length > 0 && failed.length < jobs.length;
  }

  private lastLineWait({ isGrowing }: Pending, beforeSeal: boolean): number {
    if (beforeSeal && (isGrowing ? this.growsBare : this.endsBare)) return QUIET.toRead;
    return isGrowing ? QUIET.lastLineOfGrowing : beforeSeal ? QUIET.lastLineAtSeal : QUIET.lastLine;
  }

  private jobOf(source: Pending, now: number, beforeSeal: boolean) {
    const { file, seen } = source;
    const { path, size, version, cursor } = file;
    const quiet = now - seen;
    // More of one version may be read later, and that must rank after this.
    const delivery: Delivery = [
      hashOf(`${path} ${version} ${size} ${source.quiet}`),
      path,
      seen,
      String(Math.round(now)),
    ];
    if (cursor && !cursor.isGuess) delivery[5] = cursor.origin;
    const job = {
      source,
      cursor,
      delivery,
      bytes: size,
      maxBytes: MAX_FILE_BYTES,
      isCut: false,
      isGone: false,
      isReference: this.isReference(path),
      mayGrow: !isUrl(path) && quiet < QUIET.toRefuse,
      read: async (): Promise<Content> => {
        if (size > MAX_FILE_BYTES) return { refused: FILE_TOO_LARGE };
        if (isUrl(path)) return { bytes: await (await this.sources.buckets).read(path) };
        let bytes: Buffer;
        try {
          bytes = bytesOf(file);
        } catch (error) {
          // Writers often write under another name, and rename the file when it is whole.
          job.isGone = (error as NodeJS.ErrnoException).code === 'ENOENT';
          return job.isGone ? { ignored: true } : { refused: messageOf(error) };
        }
        const whole = wholeLines(bytes);
        const isBare = whole.length < bytes.length;
        const { bareAt = Infinity } = source;
        if (bareAt < bytes.length) this.endsBare = this.growsBare = /[\r\n]/.test(String.fromCharCode(bytes[bareAt]));
        else if (isBare && quiet >= this.lastLineWait(source, beforeSeal)) this.endsBare = true;
        source.bareAt = isBare ? bytes.length : undefined;
        job.isCut = isBare && quiet < this.lastLineWait(source, beforeSeal);
        return { bytes: job.isCut ? whole : bytes };
      },
    };
    return job;
  }
}
