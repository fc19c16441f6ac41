// The documents in the store. `SEAL` guards those that seal writes, and `HOURLY` those of the hourly steps.

import type { TrainingPlan } from '../../engine/entity/training.js';
import type { Overrides } from '../../engine/findings.js';
import type { MessageCounts } from '../../engine/incidents/reconcile.js';
import type { HourState } from '../../engine/monitor/hour-monitor.js';
import type { MinuteState } from '../../engine/monitor/minute-monitor.js';
import type { DayRecord, Snapshot } from '../../engine/processor.js';
import type { UploadState } from '../../engine/uploads/upload-monitor.js';
import type { OutOfSession } from '../../feed/out-of-session.js';
import type { RowCounts } from '../../feed/rows.js';
import type { Name } from './documents.js';
import type { Lease } from './lease.js';

/** Every entity's baselines and window state as they stood after a session. */
export interface Baseline {
  /** That session's day, and the end of its last period that was scored. */
  through: number;
  scoredTo: number;
  /** The backfill that it descends from, or empty. */
  origin: string;
  /** How many sessions with records lie behind it. */
  sessions: number;
  /** For each shard, the stem of its blobs' ids. */
  shards: string[];
}

export interface Counts extends RowCounts {
  files: number;
}

export interface SealState {
  shards: number;
  /** When watching began. */
  since: number;
  /** The session being sealed. It stays until the hourly steps have closed it and the next one is due. */
  day: number;
  /** Every period that starts before this is sealed. */
  sealedTo: number;
  /** What the session is scored with, and from when. */
  baseline?: Baseline;
  scoredFrom: number;
  /** The window state at some time in the session. */
  checkpoint?: { blob: string; time: number };
  /** Set once the session is sealed to its end. */
  training?: TrainingPlan;
  /** The days of the latest sessions, which can be judged again, and the first of them whose rows have changed. */
  held?: number[];
  reviseFrom?: number;
  /** As of the last time that they were. */
  messageCounts?: MessageCounts;
  /** The latest session in which a record was accepted. */
  lastHeard?: number;
  /** How many entities reported in the latest periods and at most, and how many files a record has lately taken. */
  recent: { records: number[]; peak: number; filesPerRecord: number };
  monitor?: MinuteState;
  uploads: UploadState;
  /** Since watching began. */
  totals: Counts;
}

export const SEAL: Name<SealState> = { pk: 'seal', lasting: true };

/** A copy of `sealedTo`, small enough for every batch of ingest to read. */
export const WATERMARK: Name<number> = { pk: 'watermark', lasting: true };

/** The blobs of one commit: each shard's rows and, unless they came after their seal, the periods' outcomes. */
export type Segment = [id: string, from: number, to: number, late?: true];

export interface SessionIndex {
  segments: Segment[];
  /** What was counted from the end of the session before to the end of this one, so that sessions add up. */
  counts: Counts;
  outOfSession?: OutOfSession;
}

export const indexOf = (day: number): Name<SessionIndex> => ({ pk: `session/${day}` });

/** The ids of the deliveries that were uploaded in one minute and have been counted. */
export const countedIn = (minute: number): Name<string[]> => ({ pk: `counted/${minute}` });

export interface HourlyState {
  monitor?: HourState;
  /** The backfill whose hourly baselines it has taken over. */
  origin: string;
  /** Stems of the baselines that the held sessions were begun with, the oldest first. */
  retired: string[];
}

export const HOURLY: Name<HourlyState> = { pk: 'hourly', lasting: true };

/** How far the hourly steps have come. It is apart from their state because seal reads it every minute. */
export interface Progress {
  hoursTo: number;
  /** What was learned at the latest close. */
  baseline?: Baseline;
}

export const PROGRESS: Name<Progress> = { pk: 'progress', lasting: true };

export const dayRecordOf = (day: number): Name<DayRecord> => ({ pk: `day/${day}` });
/** What a session was begun with, from which it can be judged again. */
export interface SessionStart {
  baseline?: Baseline;
  scoredFrom: number;
  snapshot: Snapshot;
}

export const startOf = (day: number): Name<SessionStart> => ({ pk: `start/${day}` });

/** The latest backfill. Its `origin` also names a blob that holds its `Snapshot`. */
export const BACKFILL: Name<Baseline> = { pk: 'backfill' };

export const OVERRIDES: Name<Overrides> = { pk: 'overrides', lasting: true };
export const CLOCK: Name<number> = { pk: 'clock', lasting: true };
export const RESULTS_LEASE: Name<Lease> = { pk: 'lease' };
