import { type Incident, NO_OVERRIDES, type Overrides } from '../engine/findings.js';
import type { EntityRow } from '../engine/monitor/ledger.js';
import { Processor } from '../engine/processor.js';
import { lagOf } from '../feed/schedule.js';
import { feedTime } from './clock.js';
import { stateOfDestination } from './deliver.js';
import type { Runtime } from './ports.js';
import { readBackfilledSnapshot } from './store/baselines.js';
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
  /** The days of the sessions that can be judged again. */
  held: number[];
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
  /** The messages that each has yet to take, and why. */
  destinations: { name: string; waiting: number; failure?: string }[];
}

export async function readStatus(runtime: Runtime): Promise<Status> {
  const { feed } = runtime;
  const now = await feedTime(runtime);
  const documents = await readDocuments(runtime, [SEAL, HOURLY, PROGRESS, BACKFILL, OVERRIDES]);
  const [{ value: sealed }, hourly, { value: progress }, { value: backfill }, overrides] = documents;
  const baseline = sealed?.training ? (progress?.baseline ?? sealed.baseline) : sealed?.baseline;
  const backfilled = backfill && !hourly.value ? await readBackfilledSnapshot(runtime, backfill.origin) : undefined;
  const processor = new Processor(feed, {
    minutes: sealed?.monitor,
    hours: hourly.value?.monitor ?? backfilled?.hours,
  });
  const { destinations } = runtime.notifier;
  const sending = await readDocuments(
    runtime,
    destinations.map(({ name }) => stateOfDestination(name)),
  );
  return {
    now,
    sealedTo: sealed?.sealedTo,
    held: sealed?.held ?? [],
    hoursTo: progress?.hoursTo,
    learnedThrough: baseline?.through,
    lag: sealed && now !== undefined ? lagOf(feed, sealed.sealedTo, now) : 0,
    backfillWaiting: backfill?.origin === baseline?.origin ? undefined : backfill?.through,
    totals: sealed?.totals ?? noCounts(),
    openIncidents: processor.openIncidents,
    entities: processor.ranking().entities,
    destinations: sending.map(({ value }, i) => ({
      name: destinations[i].name,
      waiting: value?.waiting ?? 0,
      failure: value?.failure,
    })),
    overrides: overrides.value ?? NO_OVERRIDES,
  };
}
