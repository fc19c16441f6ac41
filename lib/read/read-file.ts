import type { Feed } from '../feed/feed.js';
import type { Rows } from '../feed/rows.js';
import { Conventions } from './conventions.js';
import { dateInPath } from './entity-path.js';
import { FileAccount } from './file-account.js';
import type { FileReport } from './file-report.js';
import { findHeader, type Heading } from './find-header.js';
import { headerOf, looksLikeData } from './header.js';
import { type FileLayout, fileLayoutOf } from './layout.js';
import { MAX_FILE_BYTES } from './limits.js';
import { Ambiguous, excerpt, NotData, Refusal } from './refusal.js';
import { RowReader } from './row-reader.js';
import type { Cell, RowVisitor, Slice, Table } from './table.js';
import { tablesOf } from './tables.js';
import { type Member, membersOf } from './unpack.js';

/** A header further down, as files that were joined end to end have. */
function laterHeading(cells: readonly Cell[], line: number, layout: FileLayout, table: Table, feed: Feed) {
  if (table.columns || cells.length < 2 || looksLikeData(cells)) return undefined;
  const header = headerOf(cells, feed);
  const same = header.names.join() === layout.header.names.join();
  if (!same && header.score < 2) return undefined;
  return { header, headerLine: line, sample: same ? layout.sample : [], vendor: header.vendor, same };
}

function readTable(table: Table, path: string, feed: Feed, conventions: Conventions, account: FileAccount): void {
  const open = (heading: Heading) => {
    const layout = fileLayoutOf(heading, table, path, feed);
    account.report.header ??= layout.name;
    account.batch.begin(layout.columns);
    for (const assumption of layout.assumptions) account.assume(assumption);
    return { layout, reader: new RowReader(feed, table, layout, conventions, account) };
  };
  let { layout, reader } = open(findHeader(table, path, feed));
  const { headerLine } = layout;
  const { slice } = account;
  const eachIn = slice && table.eachIn;
  // A table that cannot be sliced goes to the first thread whole.
  const each = (visit: RowVisitor) => (eachIn ? eachIn(slice, visit) : !slice?.[0] && table.each(visit));
  try {
    each((cells, line, fault) => {
      if (line <= headerLine || (fault === undefined && reader.read(cells, line))) return;
      const heading = fault ? undefined : laterHeading(cells, line, layout, table, feed);
      if (!heading) reader.rejectTimeless(cells, line, fault);
      else if (!heading.same) {
        account.warn('The header changes within a file.');
        ({ layout, reader } = open(heading));
      }
    });
  } finally {
    account.batch.flush();
  }
}

async function readMember(member: Member, feed: Feed, account: FileAccount, maxBytes: number): Promise<void> {
  const { input } = feed.settings;
  const conventions = new Conventions(input, (text) => account.assume(text));
  for await (const table of tablesOf(member, input, maxBytes))
    readTable(table, member.path, feed, conventions, account);
}

async function refusalOf(work: Promise<void>): Promise<Refusal | undefined> {
  try {
    await work;
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

/** Reads every entry of an archive, whatever becomes of the others. */
async function readArchive(members: Member[], feed: Feed, account: FileAccount, maxBytes: number): Promise<void> {
  const refused: string[] = [];
  let skipped = 0;
  let isAmbiguous = false;
  for (const member of members) {
    account.entry = member.entry;
    const refusal = await refusalOf(readMember(member, feed, account, maxBytes));
    isAmbiguous ||= refusal instanceof Ambiguous && refused.length === 0;
    if (refusal instanceof NotData) skipped++;
    else if (refusal) refused.push(`in ${excerpt(member.entry ?? '')}, ${refusal.message}`);
  }
  if (skipped === members.length) throw new NotData('it is an archive with no data file');
  const others = refused.length > 1 ? ` (and ${refused.length - 1} more of its files are refused)` : '';
  if (refused.length > 0) throw new (isAmbiguous ? Ambiguous : Refusal)(refused[0] + others);
}

/**
 * Reads one file of a feed and emits its readable rows in batches, whose arrays are reused once `emit` returns.
 * `path` is a local path or an S3 key. Bad content is reported, never thrown. With `slice`, it reads that part
 * alone, and its report holds only if no part has anything wrong: see `isClean`.
 */
export async function readFile(
  path: string,
  bytes: Uint8Array,
  feed: Feed,
  emit: (rows: Rows) => void,
  maxBytes = MAX_FILE_BYTES,
  slice?: Slice,
): Promise<FileReport> {
  const account = new FileAccount(path, feed, emit, slice);
  const refusal = await refusalOf(
    membersOf(path, bytes, maxBytes).then((members) =>
      members.length === 1
        ? readMember(members[0], feed, account, maxBytes)
        : readArchive(members, feed, account, maxBytes),
    ),
  );
  const report = account.close();
  if (refusal) report[refusal instanceof NotData && report.rows === 0 ? 'skipped' : 'refused'] = refusal.message;
  if (refusal instanceof Ambiguous) report.isAmbiguous = true;
  if (report.rows === 0 && !report.refused && !slice?.[0]) {
    // The clock judges the day of a dated file, be it a header or a vendor's error. Nothing would miss an undated one.
    report.emptyOn = dateInPath(path);
    if (!report.emptyOn && !report.skipped) report.refused = 'it holds no rows';
  }
  return report;
}
