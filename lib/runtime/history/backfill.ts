import pMap from 'p-map';
import type { Parts } from '../../engine/entity/entity.js';
import type { Tracked } from '../../engine/incidents/tracked.js';
import type { Snapshot } from '../../engine/processor.js';
import { UserError } from '../../feed/errors.js';
import type { ReferenceRow } from '../../feed/rows.js';
import { counted } from '../../feed/words.js';
import type { ListedFile } from '../../read/list-files.js';
import { Intake } from '../../replay/intake.js';
import { Replay } from '../../replay/replay.js';
import { SeriesPicker } from '../../report/html/series-picker.js';
import type { Runtime } from '../ports.js';
import { writeReplayed } from '../results/write.js';
import { adoptsAtOnce } from '../seal/adoption.js';
import { saveBaseline } from '../store/baselines.js';
import { blobItems } from '../store/blobs.js';
import { readDocuments, readValue, updateDocument } from '../store/documents.js';
import { hashOf, toJson } from '../store/format.js';
import { expiryOf } from '../store/items.js';
import { BACKFILL, type Baseline, dayRecordOf, OVERRIDES, PROGRESS, SEAL } from '../store/state.js';
import { type BackfillSession, backfillSessions, batchFor } from './backfill-sessions.js';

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

/** No one has heard of history's incidents. So one that is still going on alerts afresh, and none sends an all-clear. */
function untold({ minutes, hours }: Required<Snapshot>): Snapshot {
  const forget = (tracked: Tracked) => ({
    ...tracked,
    incident: { ...tracked.incident, alerted: false },
    told: undefined,
    sent: { opened: 0, escalated: 0, resolved: 0 },
  });
  return {
    minutes: { ...minutes, tracked: minutes.tracked.map(forget) },
    hours: { ...hours, tracked: hours.tracked.map(forget), ledger: { ...hours.ledger, incidents: [] } },
  };
}

/** Stores the end of a replay, for seal to take up. */
async function load(
  runtime: Runtime,
  snapshot: Snapshot,
  baseline: Parts[],
  facts: Omit<Baseline, 'origin' | 'shards'>,
): Promise<void> {
  const expires = expiryOf(runtime);
  const stems = await pMap(baseline, (parts, shard) => saveBaseline(runtime, `backfill-${shard}`, parts, expires), {
    concurrency: 1,
  });
  const monitors = toJson(snapshot);
  // The same history gives the same origin, so a repeat changes nothing.
  const origin = `backfill/${hashOf(monitors, ...stems)}`;
  await runtime.store.put(blobItems(runtime, origin, monitors, expires));
  await updateDocument<Baseline>(runtime, BACKFILL, () => ({ ...facts, origin, shards: stems }));
}

async function relearn(runtime: Runtime, intake: Intake, onProgress: (share: number) => void): Promise<BackfillResult> {
  const [{ value: sealed }, progress, overrides] = await readDocuments(runtime, [SEAL, PROGRESS, OVERRIDES]);
  // A session that is still to be sealed is never learned ahead of its time.
  const sessions = await backfillSessions(runtime, intake, sealed ? sealed.day - (sealed.training ? 0 : 1) : Infinity);
  const { refused } = intake.notes;
  const revised = sessions.filter(({ given }) => given).map(({ session }) => session.date);
  if (revised.length === 0) {
    const why = refused.length > 0 ? ` ${refused[0].file}: ${refused[0].reason}.` : '';
    throw new UserError(`The files hold no record from a session that has ended.${why}`);
  }
  const behind = Math.max(progress.value?.baseline?.sessions ?? 0, sealed?.baseline?.sessions ?? 0);
  if (sessions.length < Math.min(behind, ENOUGH_SESSIONS)) {
    throw new UserError(
      `The stack has learned from ${counted(behind, 'session')}, and this would leave it with ${sessions.length}. ` +
        'Add the earlier history to the paths.',
    );
  }

  const shards = sealed?.shards ?? runtime.feed.settings.deploy.shards;
  const onDay = new Map(sessions.map((one) => [one.session.day, one]));
  const reference = new Map<number, ReferenceRow[]>();
  for (const { session, index } of sessions)
    if (index) reference.set(session.day, (await readValue(runtime, dayRecordOf(session.day)))?.reference ?? []);
  const replay = new Replay(intake, {
    stretches: sessions.map(({ session, from, to }) => ({ session, from, to, final: to < session.periods })),
    overrides: overrides.value,
    reference,
    keep: { sessions: 0, shards },
    draw: ({ day }, periods) => (onDay.get(day)?.given ? new SeriesPicker().pick(periods) : []),
    batchOn: async ({ day }) => batchFor(runtime, intake, onDay.get(day) as BackfillSession, shards),
  });
  const { session, to } = sessions[sessions.length - 1];
  const facts = { through: session.day, scoredTo: session.starts[to], sessions: sessions.length };
  let done = 0;
  for await (const replayed of replay.sessions()) {
    if (sessions[done].given) await writeReplayed(runtime, replayed);
    if (replayed.after) await load(runtime, untold(replay.processor.snapshot()), replayed.after.baseline, facts);
    onProgress(++done / sessions.length);
  }
  const now = await readValue(runtime, SEAL);
  const entities = replay.processor.ranking().entities.length;
  return { revised, refused, sessions: sessions.length, entities, atOnce: !now || adoptsAtOnce(now, facts.through) };
}

/** Replays history and loads what was learned into the store. It alerts no one. */
export async function backfill(
  runtime: Runtime,
  files: ListedFile[],
  options: BackfillOptions = {},
): Promise<BackfillResult> {
  const { workers, onProgress = () => {} } = options;
  const intake = await Intake.of(runtime.feed, files, { workers, onProgress: (share) => onProgress(READING * share) });
  try {
    return await relearn(runtime, intake, (share) => onProgress(READING + (1 - READING) * share));
  } finally {
    await intake.close();
  }
}
