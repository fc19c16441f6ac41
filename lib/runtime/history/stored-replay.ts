// A replay that starts from the store and ends in it. What it leaves is what sealing the same rows would have left.

import { PARTS, type Parts } from '../../engine/entity/entity.js';
import type { Alert, Overrides } from '../../engine/findings.js';
import { hoursEnding } from '../../feed/schedule.js';
import type { Periods } from '../../replay/extent.js';
import type { Intake } from '../../replay/intake.js';
import { Replay, type Replayed, type ReplayOptions, type Resume } from '../../replay/replay.js';
import { holdAlerts, OUTBOX } from '../outbox.js';
import type { Runtime } from '../ports.js';
import { blobsOfBaselines, readParts } from '../store/baselines.js';
import { blobKeys } from '../store/blobs.js';
import { Commit, type Document, readDocuments, readValue } from '../store/documents.js';
import { addOutcomes, addRecords, holdSession, noCounts, segmentKeys } from '../store/sessions.js';
import {
  type Baseline,
  dayRecordOf,
  HOURLY,
  type HourlyState,
  indexOf,
  OVERRIDES,
  PROGRESS,
  type Progress,
  SEAL,
  type SealState,
  type Segment,
  type SessionIndex,
  type SessionStart,
  WATERMARK,
} from '../store/state.js';

/** The documents that say how far a feed has come. */
export interface Position {
  document: Document<SealState>;
  hourly: HourlyState;
  progress?: Progress;
  overrides?: Overrides;
}

export async function readPosition(runtime: Runtime): Promise<Position> {
  const [document, hourly, progress, overrides] = await readDocuments(runtime, [SEAL, HOURLY, PROGRESS, OVERRIDES]);
  return {
    document,
    hourly: hourly.value ?? { origin: '', retired: [] },
    progress: progress.value,
    overrides: overrides.value,
  };
}

/** A session that will be held, with what it was begun with. */
interface Kept {
  replayed: Replayed;
  start: SessionStart;
}

export class StoredReplay {
  readonly commit: Commit<SealState>;
  readonly kept: Kept[] = [];
  /** The baselines that the replay has learned, the oldest first. */
  private readonly learned: [Baseline, Parts[]][] = [];
  private baseline?: Baseline;

  private constructor(
    private readonly runtime: Runtime,
    private readonly position: Position,
    private readonly state: SealState,
    private readonly start: SessionStart,
    private readonly firstDay: number,
    readonly replay: Replay,
  ) {
    this.commit = new Commit(runtime, position.document);
    this.baseline = start.baseline;
  }

  /** `state` is changed in place. `options.open` is the part of the first session that stays as it was sealed. */
  static async from(
    runtime: Runtime,
    position: Position,
    state: SealState,
    start: SessionStart,
    intake: Intake,
    { open, ...options }: ReplayOptions & Pick<Resume, 'open'> & { stretches: readonly Periods[] },
  ): Promise<StoredReplay> {
    const [stateParts, model, memory] = await Promise.all(
      PARTS.map((part) => readParts(runtime, start.baseline?.shards ?? [], part)),
    );
    const baseline = model.map((_, i) => ({ state: stateParts[i], model: model[i], memory: memory[i] }));
    const snapshot = open
      ? { minutes: state.monitor, hours: position.hourly.monitor }
      : structuredClone(start.snapshot);
    const replay = new Replay(intake, {
      ...options,
      overrides: position.overrides,
      resume: { snapshot, baseline, scoredTo: start.baseline?.scoredTo, open },
      keep: { sessions: runtime.feed.settings.keepSessions, shards: state.shards },
    });
    return new StoredReplay(runtime, position, state, start, options.stretches[0].session.day, replay);
  }

  async *sessions(): AsyncGenerator<Replayed> {
    let { snapshot } = this.start;
    let sessions = this.baseline?.sessions ?? 0;
    for await (const replayed of this.replay.sessions()) {
      const { session, from, periods, days, rows, after } = replayed;
      if (rows)
        this.kept.push({ replayed, start: { baseline: this.baseline, scoredFrom: session.starts[from], snapshot } });
      if (days.some(({ records }) => records > 0)) sessions++;
      if (after) {
        const shards = after.baseline.map((_, shard) => `${session.day}-${shard}/${this.commit.id}`);
        const origin = this.baseline?.origin ?? '';
        this.baseline = {
          through: session.day,
          scoredTo: session.starts[from + periods.length],
          origin,
          sessions,
          shards,
        };
        this.learned.push([this.baseline, after.baseline]);
        snapshot = after.snapshot;
      }
      if (replayed.counts.accepted > 0) this.state.lastHeard = session.day;
      yield replayed;
    }
  }

  /** Puts the kept sessions and the new position into the commit. It returns their indexes, to be changed until `apply`. */
  async stage(): Promise<Map<number, SessionIndex>> {
    const { runtime, commit, state } = this;
    const indexes = new Map<number, SessionIndex>();
    for (const { replayed, start } of this.kept) {
      const { session, from, periods, record, rows = [], outOfSession } = replayed;
      const before = await readValue(runtime, indexOf(session.day));
      const id = `${commit.id}-${session.day}`;
      commit.delete(await segmentKeys(runtime, before, state.shards));
      addRecords(commit, id, rows);
      addOutcomes(commit, id, periods);
      commit.set(dayRecordOf(session.day), record);
      const segment: Segment = [id, session.starts[from], session.starts[from + periods.length]];
      indexes.set(session.day, { segments: [segment], counts: before?.counts ?? noCounts(), outOfSession });
      await holdSession(commit, state, session.day, start);
    }
    await this.stageBaselines();

    const { replayed, start } = this.kept[this.kept.length - 1];
    const { session, from, periods, training } = replayed;
    const sealedTo = session.starts[from + periods.length];
    const { minutes, hours } = this.replay.processor.snapshot();
    const { baseline, scoredFrom } = start;
    Object.assign(state, {
      day: session.day,
      sealedTo,
      baseline,
      scoredFrom,
      training,
      monitor: minutes,
      checkpoint: undefined,
    });
    const lastHour = hoursEnding(session, scoredFrom, sealedTo).at(-1);
    const hoursTo = training ? sealedTo : lastHour ? session.starts[lastHour.to] : scoredFrom;
    commit.set(HOURLY, { ...this.position.hourly, monitor: hours });
    commit.set(PROGRESS, { hoursTo, baseline: this.baseline });
    commit.set(WATERMARK, sealedTo);
    return indexes;
  }

  async apply(indexes: Map<number, SessionIndex>, alerts: readonly Alert[]): Promise<void> {
    const { commit, state } = this;
    for (const [day, index] of indexes) commit.set(indexOf(day), index);
    holdAlerts(commit, OUTBOX.seal, state.sealedTo, alerts);
    await commit.apply(state);
  }

  /** Stores the new baselines, and deletes those that they replace or that no held session was begun with. */
  private async stageBaselines(): Promise<void> {
    const { runtime, commit, learned } = this;
    const { hourly, progress } = this.position;
    for (const [{ shards }, parts] of learned)
      for (const [i, stem] of shards.entries())
        for (const part of PARTS) commit.addLastingBlob(`${stem}/${part}`, parts[i][part]);
    const old = [...hourly.retired, ...(progress?.baseline?.shards ?? [])];
    // A stem begins with the day that it was learned on.
    const earlier = old.filter((stem) => Number.parseInt(stem, 10) < this.firstDay);
    const needed = [...earlier, ...learned.flatMap(([{ shards }]) => shards)].slice(
      -(runtime.feed.settings.keepSessions + 1) * this.state.shards,
    );
    commit.delete(await blobKeys(runtime, blobsOfBaselines(old.filter((stem) => !needed.includes(stem)))));
    hourly.retired = needed.filter((stem) => !this.baseline?.shards.includes(stem));
  }
}
