import { rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { stringify } from 'yaml';
import { UserError } from '../feed/errors.js';
import { Feed } from '../feed/feed.js';
import { categoryCode } from '../feed/hash.js';
import { type ListedFile, listFiles } from '../read/list-files.js';
import { claimPaths } from '../replay/claim.js';
import { Intake, type IntakeOptions } from '../replay/intake.js';
import { Replay } from '../replay/replay.js';
import type { SessionResult } from '../report/session-result.js';
import { Copy, cellWriter, settingsOfCopy } from './copy.js';
import { entityRowsOf } from './entity-days.js';
import { ChangeLog, type Tally } from './log.js';
import { type PolicyOf, policiesOf } from './policies.js';
import { RepairDistortion } from './repair-distortion.js';
import { type Finished, Track } from './track.js';
import { validator } from './validity.js';

export interface RepairOptions {
  out: string;
  /** Adds the correcting policies to the certain ones. */
  correct?: boolean;
  workers?: number;
  /** Told the share of the work that is done. */
  onProgress?: (share: number) => void;
}

/** What repair.json holds. Distortions are percentages. */
export interface RepairSummary {
  /** `rowsOut = rowsIn - removed + added`. Unreadable rows count as removed. */
  rowsIn: number;
  removed: number;
  added: number;
  rowsOut: number;
  /** Rows of the input whose values were changed, and rows of the copy that carry a flag. */
  altered: number;
  flagged: number;
  /** Glitches for each 100 rows in session. */
  distortionBefore: number;
  distortionAfter: number;
  /** The distortion that the cleaning caused, in each numeric field. */
  distortionCaused: Record<string, number>;
  overLimit: boolean;
  log: Tally[];
  /** Checks that the user gave a policy, and that found nothing. The name may be misspelt. */
  unusedPolicies: string[];
  /** Files that could not be read to their end, and so are not all in the copy. */
  refused: { file: string; reason: string }[];
}

const NAMES = { data: 'data', log: 'changes.csv', summary: 'repair.json', config: 'feedwatch.yaml' };
export type RepairPaths = typeof NAMES;

async function withIntake<T>(
  feed: Feed,
  files: ListedFile[],
  options: IntakeOptions,
  use: (intake: Intake) => Promise<T>,
) {
  const intake = await Intake.of(feed, files, options);
  try {
    return await use(intake);
  } finally {
    await intake.close();
  }
}

/** Scores an intake, shows each session to `take`, and returns the glitches for each 100 rows. */
async function distortionOf(intake: Intake, take?: (result: SessionResult) => void): Promise<number> {
  const replay = new Replay(intake, { until: intake.last });
  let glitches = intake.unplaced.length;
  for await (const result of replay.sessions()) {
    glitches += result.glitches.length;
    take?.(result);
  }
  return (100 * glitches) / Math.max(1, replay.counts.rows - replay.counts.outOfSession);
}

async function clean(intake: Intake, policyOf: PolicyOf, paths: RepairPaths, onProgress: (share: number) => void) {
  const { feed, notes, days } = intake;
  const categories = new Map(intake.catalogue.categories.map((text) => [categoryCode(text), text]));
  const cellsOf = cellWriter(feed, categories);
  const copy = new Copy(feed, paths.data, cellsOf);
  const log = new ChangeLog(feed, paths.log, cellsOf);
  const distortion = new RepairDistortion(feed);
  const workshop = { feed, policyOf, isValid: validator(feed, categories) };
  const tracks = new Map<string, Track>();
  const counts = { rowsIn: notes.rows, removed: notes.rejections.length, added: 0, altered: 0, flagged: 0 };

  function finish(entity: string, finished: Finished): void {
    copy.add(entity, finished.rows);
    distortion.add(entity, finished.rows);
    log.addFinished(entity, finished);
    for (const { changes, dropped, flags } of finished.rows) {
      if (changes && !changes[0].before) counts.added++;
      else if (!dropped && changes?.some(({ before, after }) => before !== after)) counts.altered++;
      if (dropped) counts.removed++;
      else if (flags) counts.flagged++;
    }
  }
  function take(day: number, result?: SessionResult): void {
    for (const [entity, entityRows] of entityRowsOf(feed, day, intake.rowsOn(day), result)) {
      const track = tracks.get(entity) ?? new Track(entity, workshop);
      tracks.set(entity, track);
      finish(entity, track.advance(entityRows));
    }
  }

  for (const { file, reason } of notes.refused) {
    log.add({ entity: '', policy: 'drop', check: 'unreadable-file', file, note: reason });
  }
  for (const { entity, time, ownTime, file, line, reason, observed } of notes.rejections) {
    const note = `${reason}: ${observed}`;
    log.add({ entity, time: ownTime ? time : undefined, policy: 'drop', check: 'unreadable', file, line, note });
  }
  // The replay passes over days on which the feed is closed, and those can have rows too.
  let next = 0;
  const distortionBefore = await distortionOf(intake, (result) => {
    const { day } = result.session;
    for (; days[next] <= day; next++) if (days[next] < day) take(days[next]);
    take(day, result);
    onProgress(next / days.length);
  });
  for (const day of days.slice(next)) take(day);
  for (const [entity, track] of tracks) finish(entity, track.advance());
  copy.flush();
  log.flush();
  const distortionCaused = distortion.byField();
  return {
    ...counts,
    rowsOut: copy.rows,
    distortionBefore,
    distortionCaused,
    log: log.tallies,
    refused: notes.refused,
  };
}

/** Writes a cleaned copy of some files, and a log of what was changed. If it fails, it leaves nothing behind. */
export async function repairFiles(feed: Feed, inputs: string[], options: RepairOptions) {
  const { workers, onProgress = () => {} } = options;
  const policies = policiesOf(feed, options.correct ?? false);
  const unused = new Set(Object.keys(feed.settings.repair.policies));
  const policyOf = (check: string) => {
    unused.delete(check);
    return policies(check);
  };
  const table = feed.settings.entities && resolve(feed.settings.entities);
  const files = listFiles(inputs).filter(({ path }) => resolve(path) !== table);
  const paths = claimPaths(options.out, NAMES);
  try {
    const cleaned = await withIntake(feed, files, { workers, keepOutOfSession: true }, (intake) => {
      if (intake.first <= intake.last) return clean(intake, policyOf, paths, (share) => onProgress(0.1 + 0.6 * share));
      const why = intake.notes.refused.map(({ file, reason }) => ` ${file}: ${reason}`)[0] ?? '';
      throw new UserError(`There is no row in session to repair. \`feedwatch check\` says more.${why}`);
    });
    const settings = { ...settingsOfCopy(feed), entities: table };
    // The copy may be passed on, and who is alerted is none of its business.
    writeFileSync(paths.config, stringify({ ...settings, deploy: undefined }));
    const copy = new Feed(settings, feed.table);
    const reading = { workers, onProgress: (share: number) => onProgress(0.7 + 0.2 * share) };
    const distortionAfter = await withIntake(copy, listFiles([paths.data]), reading, distortionOf);
    const overLimit = Object.values(cleaned.distortionCaused).some((caused) => caused > settings.repair.limitPercent);
    const summary: RepairSummary = { ...cleaned, distortionAfter, overLimit, unusedPolicies: [...unused] };
    writeFileSync(paths.summary, `${JSON.stringify(summary, undefined, 2)}\n`);
    return { summary, paths };
  } catch (error) {
    for (const path of Object.values(paths)) rmSync(path, { recursive: true, force: true });
    throw error;
  }
}
