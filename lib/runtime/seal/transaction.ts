import { type Alert, NO_OVERRIDES, type Overrides } from '../../engine/findings.js';
import { UploadMonitor } from '../../engine/uploads/upload-monitor.js';
import { periodAt, type Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { addRows, noRows, type RowCounts } from '../../feed/rows.js';
import { nextPeriod, sessionOn } from '../../feed/schedule.js';
import type { RecordBatch } from '../../records/batch.js';
import { holdAlerts, OUTBOX } from '../outbox.js';
import type { Item, Measurements, Runtime } from '../ports.js';
import { Commit, type Document, readValue } from '../store/documents.js';
import { addCounts, holdSession, newIndex } from '../store/sessions.js';
import {
  type Baseline,
  HOURLY,
  indexOf,
  type Progress,
  type SealState,
  type SessionIndex,
  WATERMARK,
} from '../store/state.js';

/** Why a period that is due was left unsealed. */
export type WaitingFor = 'queue' | 'baseline' | 'time';

/** What a transaction reads besides seal's own state. */
export interface Surroundings {
  now: number;
  progress?: Progress;
  backfill?: Baseline;
  overrides?: Overrides;
}

/** The session that the next period belongs to. */
export function nextSessionOf(feed: Feed, { training, day, sealedTo }: SealState): Session {
  return training
    ? feed.calendar.after(Math.max(day, nextPeriod(feed, sealedTo).session.day - 1))
    : sessionOn(feed, day);
}

/** One bounded piece of seal's work, which takes effect whole or not at all. */
export class SealTransaction {
  readonly commit: Commit<SealState>;
  readonly uploads: UploadMonitor;
  readonly overrides: Overrides;
  readonly alerts: Alert[] = [];
  /** The rows that it has counted. */
  readonly counts = noRows();
  private hasTaken = false;
  /** Whether work was left for another transaction. */
  more = false;
  waitingFor: WaitingFor | undefined;
  private readonly sealedBefore?: number;
  private readonly indexes = new Map<number, SessionIndex>();
  private readonly measurements: Measurements = {};

  constructor(
    readonly runtime: Runtime,
    readonly document: Document<SealState>,
    readonly state: SealState,
    readonly surroundings: Surroundings,
  ) {
    this.commit = new Commit(runtime, document);
    this.uploads = new UploadMonitor(runtime.feed, state.uploads, state.since);
    this.overrides = surroundings.overrides ?? NO_OVERRIDES;
    this.sealedBefore = document.value?.sealedTo;
  }

  get session(): Session {
    const { feed } = this.runtime;
    return nextSessionOf(feed, this.state);
  }

  /** Deletes inbox items with the commit. */
  take(items: readonly Item[]): void {
    this.hasTaken ||= items.length > 0;
    this.commit.delete(items);
  }

  /** Holds the session that is being sealed, as it now stands, so that it can be judged again from here. */
  async holdSession(): Promise<void> {
    const { baseline, scoredFrom, monitor: minutes, day } = this.state;
    const hours = (await readValue(this.runtime, HOURLY))?.monitor;
    await holdSession(this.commit, this.state, day, { baseline, scoredFrom, snapshot: { minutes, hours } });
  }

  /** A session's index, to be changed in place. */
  async indexOn(day: number): Promise<SessionIndex> {
    const index = this.indexes.get(day) ?? (await readValue(this.runtime, indexOf(day))) ?? newIndex();
    this.indexes.set(day, index);
    return index;
  }

  dropIndex(day: number): void {
    if (day !== this.session.day) this.indexes.delete(day);
  }

  async count(counts: RowCounts & { files?: number }): Promise<void> {
    for (const total of [this.state.totals, (await this.indexOn(this.session.day)).counts]) addCounts(total, counts);
    addRows(this.counts, counts);
    if (counts.files) this.measure('files', counts.files);
  }

  /** Counts the rows that a change of calendar has put out of session since they were ingested. */
  async countStrays(session: Session, batches: readonly RecordBatch[]): Promise<void> {
    const counts = noRows();
    for (const { time, rejections } of batches) {
      for (const one of time) if (periodAt(session, one) < 0) counts.outOfSession++;
      for (const one of rejections) if (periodAt(session, one.time) < 0) counts.rejected++;
    }
    await this.count({ ...counts, rows: counts.outOfSession + counts.rejected });
  }

  measure(metric: keyof Measurements, amount: number): void {
    this.measurements[metric] = (this.measurements[metric] ?? 0) + amount;
  }

  /** Commits, if there is anything to commit, and returns the revision of seal's state. */
  async apply(): Promise<string | undefined> {
    const { runtime, commit, state } = this;
    if (!this.hasTaken && this.indexes.size === 0 && state.sealedTo === this.sealedBefore)
      return this.document.revision;
    for (const [day, index] of this.indexes) commit.set(indexOf(day), index);
    commit.set(WATERMARK, state.sealedTo);
    holdAlerts(commit, OUTBOX.seal, state.sealedTo, this.alerts);
    await commit.apply(state);
    if (Object.keys(this.measurements).length > 0) runtime.telemetry.measure(this.measurements);
    return commit.id;
  }
}
