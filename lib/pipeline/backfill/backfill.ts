import { NO_OVERRIDES } from '../../engine/findings.js';
import { UserError } from '../../feed/errors.js';
import { shardOf } from '../../feed/hash.js';
import { counted } from '../../feed/words.js';
import { Intake } from '../../replay/intake.js';
import type { Cloud } from '../cloud.js';
import { pool } from '../pool.js';
import { adoptsAtOnce } from '../seal/adoption.js';
import { partsOf, saveBaseline } from '../store/baselines.js';
import { blobItems } from '../store/blobs.js';
import { readDocuments, updateDocument } from '../store/documents.js';
import { digestOf, toJson } from '../store/format.js';
import { everyShard } from '../store/sessions.js';
import { BACKFILL, type Baseline, OVERRIDES, PROGRESS, SEAL } from '../store/state.js';
import { expiryOf, putItems } from '../store/table.js';
import { lessonsOf, recordsFor } from './lessons.js';
import { Relearning } from './relearning.js';
import { openSource, type Source } from './source.js';

/** A backfill may replace a longer past with this many sessions, and no fewer. */
const ENOUGH_SESSIONS = 20;
/** Reading takes about this share of the time. */
const READING = 0.3;

export interface BackfillOptions {
  workers?: number;
  /** Told the share of the work that is done. */
  onProgress?: (share: number) => void;
}

export interface BackfillResult {
  /** The dates of the history's sessions, whose results were written. */
  revised: string[];
  /** Sessions learned from, those that the stack had sealed included. */
  sessions: number;
  entities: number;
  /** Whether the next period is scored with it. If not, the next session is. */
  atOnce: boolean;
  refused: { file: string; reason: string }[];
}

async function load(
  cloud: Cloud,
  learned: Relearning,
  shards: number,
  facts: Omit<Baseline, 'origin' | 'shards'>,
): Promise<void> {
  const expires = expiryOf(cloud);
  const stems = await pool(everyShard(shards), 1, (shard) =>
    saveBaseline(
      cloud,
      `backfill-${shard}`,
      partsOf(learned.shard, (entity) => shardOf(entity, shards) === shard),
      expires,
    ),
  );
  const monitors = toJson(learned.monitors);
  // The same history gives the same origin, so a repeat changes nothing.
  const origin = `backfill/${digestOf(monitors, ...stems)}`;
  await putItems(cloud, blobItems(origin, monitors, expires));
  await updateDocument<Baseline>(cloud, BACKFILL, () => ({ ...facts, origin, shards: stems }));
}

async function relearn(
  cloud: Cloud,
  source: Source,
  intake: Intake,
  onProgress: (share: number) => void,
): Promise<BackfillResult> {
  const { nameOf } = source;
  const [{ value: sealed }, progress, overrides] = await readDocuments(cloud, [SEAL, PROGRESS, OVERRIDES]);
  // A session that is still to be sealed is never learned ahead of its time.
  const lessons = await lessonsOf(cloud, intake, sealed ? sealed.day - (sealed.verdict ? 0 : 1) : Infinity);
  const refused = intake.notes.refused.map(({ file, reason }) => ({ file: nameOf(file), reason }));
  const revised = lessons.filter(({ given }) => given).map(({ session }) => session.date);
  if (revised.length === 0) {
    const why = refused.length > 0 ? ` ${refused[0].file}: ${refused[0].reason}.` : '';
    throw new UserError(`The files hold no record from a session that has ended.${why}`);
  }
  const behind = Math.max(progress.value?.baseline?.sessions ?? 0, sealed?.baseline?.sessions ?? 0);
  if (lessons.length < Math.min(behind, ENOUGH_SESSIONS)) {
    throw new UserError(
      `The stack has learned from ${counted(behind, 'session')}, and this would leave it with ${lessons.length}. ` +
        'Add the earlier history to the paths.',
    );
  }

  const shards = sealed?.shards ?? cloud.feed.settings.deploy.shards;
  const learned = new Relearning(cloud, overrides.value ?? NO_OVERRIDES);
  const files = intake.catalogue.files.map(nameOf);
  for (const [i, lesson] of lessons.entries()) {
    const rows = intake.rowsOn(lesson.session.day);
    const rejections = rows.rejections.map((rejection) => ({ ...rejection, file: nameOf(rejection.file) }));
    await learned.take(lesson, await recordsFor(cloud, lesson, { ...rows, files, rejections }, shards));
    onProgress((i + 1) / lessons.length);
  }
  const { session, to } = lessons[lessons.length - 1];
  const facts = { through: session.day, scoredTo: session.starts[to], sessions: lessons.length };
  await load(cloud, learned, shards, facts);
  const [{ value: now }] = await readDocuments(cloud, [SEAL]);
  return {
    revised,
    refused,
    sessions: lessons.length,
    entities: learned.shard.size,
    atOnce: !now || adoptsAtOnce(now, facts.through),
  };
}

/** Learns from history, in local paths or under s3:// prefixes, and loads the table. It alerts no one. */
export async function backfill(
  cloud: Cloud,
  paths: readonly string[],
  options: BackfillOptions = {},
): Promise<BackfillResult> {
  const { workers, onProgress = () => {} } = options;
  const source = await openSource(cloud, paths);
  let intake: Intake | undefined;
  try {
    intake = await Intake.of(cloud.feed, source.files, { workers, onProgress: (share) => onProgress(READING * share) });
    return await relearn(cloud, source, intake, (share) => onProgress(READING + (1 - READING) * share));
  } finally {
    await intake?.close();
    await source.close();
  }
}
