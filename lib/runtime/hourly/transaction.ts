import { type Alert, NO_OVERRIDES, type Overrides } from '../../engine/findings.js';
import { Processor } from '../../engine/processor.js';
import { sessionResult } from '../../report/session-result.js';
import { holdAlerts, OUTBOX } from '../outbox.js';
import type { Runtime } from '../ports.js';
import type { StoredSession } from '../results/session.js';
import { writeSession } from '../results/write.js';
import { readBackfilledSnapshot } from '../store/baselines.js';
import { Commit, type Document, readDocuments } from '../store/documents.js';
import {
  BACKFILL,
  type Baseline,
  dayRecordOf,
  HOURLY,
  type HourlyState,
  OVERRIDES,
  PROGRESS,
  type Progress,
  SEAL,
  type SealState,
} from '../store/state.js';

/** One piece of the hourly work. Its result files are written first, and then it takes effect whole or not at all. */
export class HourlyTransaction {
  readonly alerts: Alert[] = [];
  readonly processor: Processor;
  readonly commit: Commit<HourlyState>;

  private constructor(
    readonly runtime: Runtime,
    document: Document<HourlyState>,
    readonly state: HourlyState,
    readonly sealed: SealState,
    readonly progress: Progress,
    overrides: Overrides,
    readonly backfill: Baseline | undefined,
  ) {
    this.commit = new Commit(runtime, document);
    this.processor = new Processor(runtime.feed, { hours: state.monitor }, overrides);
  }

  /** There is no step before the first tick. */
  static async begin(runtime: Runtime): Promise<HourlyTransaction | undefined> {
    // The guard is read first, so that whatever is read after it is at least as new.
    const [document] = await readDocuments(runtime, [HOURLY]);
    const [{ value: sealed }, progress, overrides, backfill] = await readDocuments(runtime, [
      SEAL,
      PROGRESS,
      OVERRIDES,
      BACKFILL,
    ]);
    if (!sealed) return undefined;
    const state = document.value ?? { origin: '', retired: [] };
    await adoptBackfill(runtime, state, sealed.baseline?.origin ?? '');
    return new HourlyTransaction(
      runtime,
      document,
      state,
      sealed,
      progress.value ?? { hoursTo: sealed.since },
      overrides.value ?? NO_OVERRIDES,
      backfill.value,
    );
  }

  async keep(stored: StoredSession): Promise<void> {
    const { day } = stored.session;
    const open = this.processor.recentIncidents.filter(
      ({ resolved }) => resolved === undefined && day === this.sealed.day,
    );
    await writeSession(this.runtime, sessionResult(stored), open);
    this.commit.set(dayRecordOf(day), stored.record);
  }

  async apply(): Promise<void> {
    const { commit, state, progress } = this;
    commit.set(PROGRESS, progress);
    holdAlerts(commit, OUTBOX.hourly, progress.hoursTo, this.alerts);
    await commit.apply({ ...state, monitor: this.processor.snapshot().hours });
  }
}

/** Once periods are scored with a backfill's baselines, hours are too. Open incidents stay as they are. */
async function adoptBackfill(runtime: Runtime, state: HourlyState, origin: string): Promise<void> {
  if (origin === state.origin) return;
  state.origin = origin;
  const learned = (await readBackfilledSnapshot(runtime, origin))?.hours;
  if (!learned) return;
  const live = state.monitor;
  const hasAccounts = live?.ledger.accounts.some(({ records }) => records > 0);
  state.monitor = live
    ? {
        ...live,
        series: learned.series,
        ledger: hasAccounts ? live.ledger : { ...live.ledger, accounts: learned.ledger.accounts },
      }
    : learned;
}
