import { type Alert, type Incident, NO_OVERRIDES, type Overrides } from '../../engine/findings.js';
import { HourMonitor } from '../../engine/monitor/hour-monitor.js';
import { sessionResult } from '../../report/session-result.js';
import { holdAlerts, OUTBOX } from '../alerts.js';
import type { Cloud } from '../cloud.js';
import type { StoredSession } from '../results/session.js';
import { writeSession } from '../results/write.js';
import { readBackfilledMonitors } from '../store/baselines.js';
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
import { deleteItems, type Item } from '../store/table.js';

/** One piece of the hourly work. Its result files are written first, and then it takes effect whole or not at all. */
export class Step {
  readonly alerts: Alert[] = [];
  /** Inbox items to delete after the commit. */
  readonly taken: Item[] = [];
  readonly monitor: HourMonitor;
  private readonly commit: Commit<HourlyState>;

  private constructor(
    readonly cloud: Cloud,
    document: Document<HourlyState>,
    readonly state: HourlyState,
    readonly sealed: SealState,
    readonly progress: Progress,
    readonly overrides: Overrides,
    readonly backfill: Baseline | undefined,
  ) {
    this.commit = new Commit(cloud, document);
    this.monitor = new HourMonitor(cloud.feed, state.monitor);
  }

  /** There is no step before the first tick. */
  static async begin(cloud: Cloud): Promise<Step | undefined> {
    // The guard is read first, so that whatever is read after it is at least as new.
    const [document] = await readDocuments(cloud, [HOURLY]);
    const [{ value: sealed }, progress, overrides, backfill] = await readDocuments(cloud, [
      SEAL,
      PROGRESS,
      OVERRIDES,
      BACKFILL,
    ]);
    if (!sealed) return undefined;
    const state = document.value ?? { origin: '', retired: [] };
    await adoptBackfill(cloud, state, sealed.baseline?.origin ?? '');
    return new Step(
      cloud,
      document,
      state,
      sealed,
      progress.value ?? { hoursTo: sealed.since },
      overrides.value ?? NO_OVERRIDES,
      backfill.value,
    );
  }

  /** The incidents of both clocks that are open, or that changed since the last close. */
  get incidents(): Incident[] {
    return this.monitor.state.ledger.incidents;
  }

  async keep(stored: StoredSession): Promise<void> {
    const { day } = stored.session;
    const open = this.incidents.filter(({ resolved }) => resolved === undefined && day === this.sealed.day);
    await writeSession(this.cloud, sessionResult(stored), open);
    this.commit.set(dayRecordOf(day), stored.record);
  }

  async apply(): Promise<void> {
    const { commit, state, progress } = this;
    commit.set(PROGRESS, progress);
    holdAlerts(commit, OUTBOX.hourly, progress.hoursTo, this.alerts);
    await commit.apply({ ...state, monitor: this.monitor.state });
    await deleteItems(this.cloud, this.taken);
  }
}

/** Once periods are scored with a backfill's baselines, hours are too. Open incidents stay as they are. */
async function adoptBackfill(cloud: Cloud, state: HourlyState, origin: string): Promise<void> {
  if (origin === state.origin) return;
  state.origin = origin;
  const learned = (await readBackfilledMonitors(cloud, origin))?.hours;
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
