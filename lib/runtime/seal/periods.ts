import type { Shard } from '../../engine/entity/shard.js';
import { Processor } from '../../engine/processor.js';
import { Column, rowCountsOf } from '../../engine/tally.js';
import { allowanceOf, endOf, periodFrom, periodsEndedBy } from '../../feed/schedule.js';
import { between, recordsOf, sizeOf } from '../../records/batch.js';
import { encodeByShard } from '../../records/bytes.js';
import { latestVersions, RowsMet, without } from '../../records/versions.js';
import { batchesIn, INBOX, orderOf } from '../store/inbox.js';
import { sortable } from '../store/items.js';
import { addOutcomes, addRecords, type StoredOutcome } from '../store/sessions.js';
import { adoptBackfill } from './adoption.js';
import { firstToWaitFor, noteRecent } from './backpressure.js';
import { checkpointIfDue, rebuild } from './scorer.js';
import type { SealTransaction } from './transaction.js';

/** A transaction that catches up takes about this many records, and at most this many periods. */
const MOST = { records: 100_000, periods: 60 };
const UNKNOWN_PEAK = 10_000;

/** Seals the next periods that are due. It returns the shard, as it then stands, where it has it. */
export async function sealPeriods(transaction: SealTransaction, warm: Shard | undefined): Promise<Shard | undefined> {
  const { runtime, state, surroundings } = transaction;
  const { feed } = runtime;
  const session = transaction.session;
  const from = periodFrom(session, state.sealedTo);
  const due = Math.max(from, periodsEndedBy(session, surroundings.now - allowanceOf(feed)));
  // A change of calendar can leave a session with no period to seal, and still to be ended.
  if (due === from && from < session.periods) return warm;
  if (state.training && surroundings.progress?.baseline?.through !== state.day) {
    transaction.waitingFor = 'baseline';
    return warm;
  }
  // A stored clock has no deadline to keep, so whatever was uploaded is in time.
  if (feed.settings.deploy.clock === 'stored' && (await runtime.scheduler.backlog()) > 0) {
    transaction.waitingFor = 'queue';
    return warm;
  }

  const stride = Math.min(MOST.periods, Math.ceil(MOST.records / (state.recent.peak || UNKNOWN_PEAK)));
  const limit = Math.min(due, from + stride);
  const range = { from: sortable(state.sealedTo), to: sortable(Math.max(state.sealedTo, session.starts[limit])) };
  const items = await runtime.store.query(INBOX.records, range);
  const batches = await batchesIn(runtime, items);
  const sifted = new RowsMet().sift(batches, feed);
  const arrived = latestVersions([sifted], feed, session);
  const to = await firstToWaitFor(transaction, session, from, limit, arrived);
  if (to < limit) transaction.waitingFor = 'queue';
  else transaction.more ||= to < due || to === session.periods;
  if (to === from && from < session.periods) return warm;

  const span = [session.starts[from], session.starts[to]] as const;
  // Items from before the session's first period have been left behind by a change of calendar.
  transaction.take(items.filter((item) => orderOf(item)[0] >= span[0] && orderOf(item)[0] < span[1]));
  const opens = state.training !== undefined;
  if (opens) {
    const { baseline } = surroundings.progress ?? {};
    Object.assign(state, {
      day: session.day,
      baseline,
      scoredFrom: span[0],
      training: undefined,
      checkpoint: undefined,
    });
  }
  const adopted = await adoptBackfill(transaction);
  if (opens || adopted || state.scoredFrom === span[0]) await transaction.holdSession();
  const shard = warm && !opens && !adopted ? warm : await rebuild(transaction, session);
  const batch = between([arrived], feed, ...span);
  const results = shard.score(session, from, to, recordsOf(batch, session));
  const counts = rowCountsOf(results);
  const rejected = batch.rejections.length;
  // A row that a later version of its file has changed is counted, and is no fault.
  const replaced =
    sizeOf(arrived) < sizeOf(sifted) ? sizeOf(without(between([sifted], feed, ...span), batch, feed, Infinity)) : 0;
  await transaction.count({
    ...counts,
    rows: counts.rows + rejected + replaced,
    rejected,
    restated: counts.restated + replaced,
  });

  const processor = new Processor(feed, { minutes: state.monitor });
  const { outOfSession, segments } = await transaction.indexOn(session.day);
  const uploads: StoredOutcome['uploads'][] = [];
  const outcomes = processor.advance(session, from, results, (period, { tally }) => {
    const extras = transaction.uploads.review(session, period, tally, processor.openIncidents, transaction.overrides);
    const { faults = [] } = extras;
    const violations = extras.violations?.filter(({ type }) => type === 1) ?? [];
    uploads.push(violations.length + faults.length > 0 ? { violations, faults } : undefined);
    return { ...extras, outOfSession };
  });
  state.sealedTo = Math.max(state.sealedTo, span[1]);
  if (state.sealedTo >= endOf(session)) state.training = processor.planTraining(session);
  state.monitor = processor.snapshot().minutes;
  if (counts.accepted > 0) state.lastHeard = session.day;
  noteRecent(
    transaction,
    outcomes.slice(0, Math.max(0, session.due - from)).map(({ tally }) => tally[Column.records]),
    batch,
  );

  addRecords(transaction.commit, transaction.commit.id, encodeByShard(feed, batch, state.shards));
  addOutcomes(
    transaction.commit,
    transaction.commit.id,
    outcomes.map((outcome, i) => ({ ...outcome, uploads: uploads[i] })),
  );
  checkpointIfDue(transaction, shard);
  segments.push([transaction.commit.id, ...span]);
  transaction.alerts.push(...outcomes.flatMap(({ alerts }) => alerts));
  transaction.measure('records', counts.accepted);
  transaction.measure(
    'glitches',
    outcomes.reduce((sum, { glitches }) => sum + glitches.length, 0),
  );
  return shard;
}
