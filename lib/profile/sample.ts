import { messageOf, UserError } from '../feed/errors.js';
import { Feed } from '../feed/feed.js';
import type { InputSettings } from '../feed/settings/input.js';
import { resolveSettings } from '../feed/settings/resolve.js';
import { withCommas } from '../feed/words.js';
import type { FileReport } from '../read/file-report.js';
import { MAX_ENTITIES } from '../read/limits.js';
import { bytesOf, type ListedFile } from '../read/list-files.js';
import { whyNotData } from '../read/non-data.js';
import { readFile } from '../read/read-file.js';
import { Refusal } from '../read/refusal.js';
import type { FileSources } from '../read/sources.js';
import { Evidence } from './evidence.js';
import { type Survey, survey } from './survey.js';

const SURVEYED_FILES = 24;
const SURVEYED_ROWS = { first: 100_000, others: 2000 };

/** No further file is opened once this many rows have been read. */
const ENOUGH_ROWS = 10_000_000;

export const unreadable = (path: string, why: string): UserError =>
  new UserError(
    `Cannot profile ${path}: ${why}.` +
      (why.includes('`input.') ? '\nGive keys of `input` with --input, as in --input "dateOrder: day-first".' : ''),
  );

/** The files that a user gave as a sample of a feed. */
export class Sample {
  readonly files: readonly string[];

  private readonly listed: Map<string, ListedFile>;

  constructor(
    private readonly sources: FileSources,
    listed: readonly ListedFile[],
  ) {
    this.listed = new Map(listed.map((file) => [file.path, file]));
    this.files = [...this.listed.keys()].filter((path) => !whyNotData(path));
  }

  /** Looks into files from all over the sample. There is at least one result. */
  async survey(input: InputSettings): Promise<Survey[]> {
    const looks = Math.min(this.files.length, SURVEYED_FILES);
    const surveys: Survey[] = [];
    let refusal: UserError | undefined;
    for (let look = 0; look < looks; look++) {
      const path = this.files[Math.floor((look * this.files.length) / looks)];
      const found = await survey(
        path,
        await this.bytesAt(path),
        input,
        SURVEYED_ROWS[surveys.length === 0 ? 'first' : 'others'],
      );
      if (found instanceof Refusal) refusal ??= unreadable(path, found.message);
      else if (found) surveys.push(found);
    }
    if (surveys.length > 0) return surveys;
    throw refusal ?? unreadable('the sample', 'no file has rows with a clear time column; name it in `input.time`');
  }

  /** Reads the sample under some settings. Times with no offset are read as UTC, which keeps their wall clock. */
  async read(settings: object): Promise<{ evidence: Evidence; reports: FileReport[] }> {
    const evidence = new Evidence(new Feed(resolveSettings(settings, { timezone: 'UTC', calendar: 'always' })));
    const reports: FileReport[] = [];
    for (const path of this.files) {
      if (evidence.rows >= ENOUGH_ROWS) break;
      const report = await readFile(path, await this.bytesAt(path), evidence.feed, (rows) => evidence.add(rows));
      reports.push({ ...report, rejections: report.rejections.slice(0, 1) });
      if (evidence.entities.size > MAX_ENTITIES) {
        throw unreadable(
          'the sample',
          `it has over ${withCommas(MAX_ENTITIES)} entities; name them in \`input.entity\``,
        );
      }
    }
    if (evidence.rows > 0) return { evidence, reports };
    const failed = reports.find(({ refused, rejections }) => refused ?? rejections.length > 0);
    const rejection = failed?.rejections[0];
    const why = rejection && `on line ${rejection.line}, ${rejection.reason} ("${rejection.observed}")`;
    throw unreadable(failed?.file ?? 'the sample', failed?.refused ?? why ?? 'it has no rows');
  }

  /** Whether a file's times are the same instants whatever the feed's zone. */
  async hasInstants(path: string, settings: object): Promise<boolean> {
    const firstTimeIn = async (timezone: string) => {
      let first: number | undefined;
      await readFile(path, await this.bytesAt(path), new Feed(resolveSettings(settings, { timezone })), ({ time }) => {
        first ??= time[0];
      });
      return first;
    };
    return (await firstTimeIn('UTC')) === (await firstTimeIn('Etc/GMT+1'));
  }

  /** A bucket may hold far more than a sample needs, so each file is fetched when it is first read. */
  private async bytesAt(path: string): Promise<Buffer> {
    const listed = this.listed.get(path) as ListedFile;
    const [file] = listed.copy ? [listed] : await this.sources.fetch([listed]);
    this.listed.set(path, file);
    try {
      return bytesOf(file);
    } catch (error) {
      throw new UserError(`Cannot read ${path}: ${messageOf(error)}`);
    }
  }
}
