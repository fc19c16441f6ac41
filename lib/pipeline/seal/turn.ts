import { type Alert, NO_OVERRIDES, type Overrides } from '../../engine/findings.js';
import { UploadMonitor } from '../../engine/uploads/upload-monitor.js';
import { periodAt, type Session } from '../../feed/calendar.js';
import { addRows, noRows, type RowCounts } from '../../feed/rows.js';
import { holdAlerts, OUTBOX } from '../alerts.js';
import type { Cloud } from '../cloud.js';
import type { SealOutput } from '../contract.js';
import { type Measurements, measure } from '../metrics.js';
import { sessionOn } from '../schedule.js';
import { Commit, type Document, readValue } from '../store/documents.js';
import type { Parcel } from '../store/parcel.js';
import { newIndex } from '../store/sessions.js';
import { type Baseline, indexOf, type Progress, type SealState, type SessionIndex, WATERMARK } from '../store/state.js';
import { deleteItems, type Item } from '../store/table.js';

/** What a turn reads besides seal's own state. */
export interface Surroundings {
  now: number;
  progress?: Progress;
  backfill?: Baseline;
  overrides?: Overrides;
}

/** One bounded piece of seal's work, which takes effect whole or not at all. */
export class Turn {
  readonly commit: Commit<SealState>;
  readonly uploads: UploadMonitor;
  readonly overrides: Overrides;
  readonly alerts: Alert[] = [];
  /** Inbox items to delete after the commit. */
  readonly taken: Item[] = [];
  /** Whether work was left for another turn. */
  more = false;
  waitingFor: SealOutput['waitingFor'];
  private readonly sealedBefore?: number;
  private readonly indexes = new Map<number, SessionIndex>();
  private readonly measurements: Measurements = {};

  constructor(
    readonly cloud: Cloud,
    readonly document: Document<SealState>,
    readonly state: SealState,
    readonly surroundings: Surroundings,
  ) {
    this.commit = new Commit(cloud, document);
    this.uploads = new UploadMonitor(cloud.feed, state.uploads, state.since);
    this.overrides = surroundings.overrides ?? NO_OVERRIDES;
    this.sealedBefore = document.value?.sealedTo;
  }

  /** The session that the next period belongs to. */
  get session(): Session {
    const { feed } = this.cloud;
    return this.state.verdict ? feed.calendar.after(this.state.day) : sessionOn(feed, this.state.day);
  }

  /** A session's index, to be changed in place. */
  async indexOn(day: number): Promise<SessionIndex> {
    const index = this.indexes.get(day) ?? (await readValue(this.cloud, indexOf(day))) ?? newIndex();
    this.indexes.set(day, index);
    return index;
  }

  async count(counts: RowCounts & { files?: number }): Promise<void> {
    for (const total of [this.state.totals, (await this.indexOn(this.session.day)).counts]) {
      addRows(total, counts);
      total.files += counts.files ?? 0;
    }
    if (counts.files) this.measure('files', counts.files);
  }

  /** Counts the rows that a change of calendar has put out of session since they were ingested. */
  async countStrays(session: Session, parcels: readonly Parcel[]): Promise<void> {
    const counts = noRows();
    for (const { time, rejections } of parcels) {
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
    const { cloud, commit, state } = this;
    if (this.taken.length + this.indexes.size === 0 && state.sealedTo === this.sealedBefore)
      return this.document.revision;
    for (const [day, index] of this.indexes) commit.set(indexOf(day), index);
    commit.set(WATERMARK, state.sealedTo);
    holdAlerts(commit, OUTBOX.seal, state.sealedTo, this.alerts);
    await commit.apply(state);
    if (Object.keys(this.measurements).length > 0) measure(cloud, this.measurements);
    await deleteItems(cloud, this.taken);
    return commit.id;
  }
}
