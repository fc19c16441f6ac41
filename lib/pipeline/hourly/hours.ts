import { shardOf } from '../../feed/hash.js';
import { PortraitPicker } from '../../report/html/portrait-picker.js';
import { OUTBOX, sendHeldAlerts } from '../alerts.js';
import type { Cloud } from '../cloud.js';
import type { HoursOutput } from '../contract.js';
import { measure } from '../metrics.js';
import { readSession } from '../results/session.js';
import { writeHour } from '../results/write.js';
import { sessionOn, skipsPeriods } from '../schedule.js';
import { retryingConflicts } from '../store/documents.js';
import { INBOX, orderOf } from '../store/inbox.js';
import { everyShard, readOutcomes } from '../store/sessions.js';
import { queryItems, sortable } from '../store/table.js';
import { exclusively } from './lease.js';
import { crossCheck } from './reference.js';
import { Step } from './step.js';
import { hourlyWorkIn } from './work.js';

const NOTHING_TO_CLOSE: HoursOutput = { closing: false, day: 0, origin: '', sessions: 0, shards: [] };
/** Sessions that one execution compares with references that came after their close. */
const MOST_REFERENCE_DAYS = 40;

async function scoreHours(cloud: Cloud): Promise<HoursOutput> {
  const step = await Step.begin(cloud);
  if (!step) return NOTHING_TO_CLOSE;
  const { sealed, progress, monitor, backfill } = step;
  const { session, hours, closing } = hourlyWorkIn(cloud.feed, sealed, progress);
  if (hours.length === 0 && !closing) return NOTHING_TO_CLOSE;

  const stored = await readSession(cloud, session);
  const { periods, record } = stored;
  for (const hour of hours) {
    const outcomes = await readOutcomes(cloud, stored.index, session.starts[hour.from], session.starts[hour.to]);
    const { row, incidents, alerts } = monitor.closeHour(session, hour, outcomes, step.overrides);
    record.hours.push(row);
    record.incidents.push(...incidents);
    step.alerts.push(...alerts);
    progress.hoursTo = session.starts[hour.to];
    await writeHour(cloud, session, hour, outcomes, step.incidents);
  }
  if (hours.length > 0) {
    await step.keep(stored);
    await step.apply();
    measure(cloud, { distortion: record.hours[record.hours.length - 1].distortion.observed });
  }
  if (!closing) return NOTHING_TO_CLOSE;

  // A backfill takes effect here: the session is learned on top of it, so that nothing live is lost.
  const isNews = backfill && backfill.origin !== sealed.baseline?.origin && backfill.through < session.day;
  const baseline = isNews ? backfill : sealed.baseline;
  const picked = new PortraitPicker().pick(periods);
  const shards = everyShard(sealed.shards).map((shard) => ({
    day: session.day,
    shard,
    baseline: baseline?.shards[shard] ?? '',
    resumes: skipsPeriods(cloud.feed, baseline?.scoredTo, sealed.scoredFrom),
    portrayed: picked.filter((entity) => shardOf(entity, sealed.shards) === shard),
  }));
  return { closing, day: session.day, origin: baseline?.origin ?? '', sessions: baseline?.sessions ?? 0, shards };
}

/** Takes the earliest closed session that a reference waits for. Returns whether there was one. */
async function checkLateReference(cloud: Cloud): Promise<boolean> {
  const step = await Step.begin(cloud);
  const closed = step?.progress.baseline?.through;
  if (!step || closed === undefined) return false;
  const [item] = await queryItems(cloud, INBOX.reference, { to: sortable(closed + 1), limit: 1 });
  if (!item) return false;
  const stored = await readSession(cloud, sessionOn(cloud.feed, orderOf(item)[0]));
  if (await crossCheck(step, stored)) await step.keep(stored);
  await step.apply();
  return true;
}

/** The state machine's first step: it scores every fully sealed hour, and says whether the session is to be closed. */
export const hours = (cloud: Cloud): Promise<HoursOutput> =>
  exclusively(cloud, async () => {
    const output = await retryingConflicts(() => scoreHours(cloud));
    for (let days = 0; days < MOST_REFERENCE_DAYS; days++) {
      if (!(await retryingConflicts(() => checkLateReference(cloud)))) break;
    }
    // Learning must not wait for the topic. `close` sends these alerts with its own.
    if (!output.closing) await sendHeldAlerts(cloud, OUTBOX.hourly);
    return output;
  });
