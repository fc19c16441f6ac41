import { type Incident, NO_OVERRIDES, type Overrides } from '../engine/findings.js';
import { HourMonitor } from '../engine/monitor/hour-monitor.js';
import type { EntityRow } from '../engine/monitor/ledger.js';
import { MinuteMonitor } from '../engine/monitor/minute-monitor.js';
import { feedTime } from './clock.js';
import type { Cloud } from './cloud.js';
import { lagOf } from './schedule.js';
import { readBackfilledMonitors } from './store/baselines.js';
import { readDocuments } from './store/documents.js';
import { noCounts } from './store/sessions.js';
import { BACKFILL, type Counts, HOURLY, OVERRIDES, PROGRESS, SEAL } from './store/state.js';

export interface Status {
  /** The time that the stack goes by. */
  now?: number;
  /** Absent before the first tick. */
  sealedTo?: number;
  /** For how many milliseconds the oldest unsealed period has been due. */
  lag: number;
  hoursTo?: number;
  /** The day of the last session that was learned from. */
  learnedThrough?: number;
  /** The last day of a backfill that has yet to take effect. */
  backfillWaiting?: number;
  /** Since watching began. */
  totals: Counts;
  openIncidents: Incident[];
  /** Every entity's SD(S) and warm-up as of the last close, the worst first. */
  entities: EntityRow[];
  overrides: Overrides;
}

export async function readStatus(cloud: Cloud): Promise<Status> {
  const { feed } = cloud;
  const now = await feedTime(cloud);
  const documents = await readDocuments(cloud, [SEAL, HOURLY, PROGRESS, BACKFILL, OVERRIDES]);
  const [{ value: sealed }, hourly, { value: progress }, { value: backfill }, overrides] = documents;
  const baseline = sealed?.verdict ? (progress?.baseline ?? sealed.baseline) : sealed?.baseline;
  const backfilled = backfill && !hourly.value ? await readBackfilledMonitors(cloud, backfill.origin) : undefined;
  const hours = new HourMonitor(feed, hourly.value?.monitor ?? backfilled?.hours);
  return {
    now,
    sealedTo: sealed?.sealedTo,
    hoursTo: progress?.hoursTo,
    learnedThrough: baseline?.through,
    lag: sealed && now !== undefined ? lagOf(feed, sealed.sealedTo, now) : 0,
    backfillWaiting: backfill?.origin === baseline?.origin ? undefined : backfill?.through,
    totals: sealed?.totals ?? noCounts(),
    openIncidents: [...new MinuteMonitor(feed, sealed?.monitor).openIncidents, ...hours.openIncidents],
    entities: hours.ranking().entities,
    overrides: overrides.value ?? NO_OVERRIDES,
  };
}
