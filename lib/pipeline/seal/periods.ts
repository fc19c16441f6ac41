import type { Shard } from '../../engine/entity/shard.js';
import { MinuteMonitor } from '../../engine/monitor/minute-monitor.js';
import { Column } from '../../engine/tally.js';
import { allowanceOf, endOf, periodFrom, periodsEndedBy } from '../schedule.js';
import { INBOX, orderOf, parcelsIn } from '../store/inbox.js';
import { between, RowsMet, recordsOf } from '../store/parcel.js';
import { addOutcomes, addRecords } from '../store/sessions.js';
import { queryItems, sortable } from '../store/table.js';
import { adoptBackfill } from './adoption.js';
import { firstToWaitFor, noteRecent, queueLength } from './patience.js';
import { checkpointIfDue, rebuild } from './scorer.js';
import type { Turn } from './turn.js';

/** A turn that catches up takes about this many records, and at most this many periods. */
const MOST = { records: 100_000, periods: 60 };
const UNKNOWN_PEAK = 10_000;

/** Seals the next periods that are due. It returns the entity layer, as it then stands, where it has it. */
export async function sealPeriods(turn: Turn, warm: Shard | undefined): Promise<Shard | undefined> {
  const { cloud, state, surroundings } = turn;
  const { feed } = cloud;
  const session = turn.session;
  const from = periodFrom(session, state.sealedTo);
  const due = Math.max(from, periodsEndedBy(session, surroundings.now - allowanceOf(feed)));
  // A change of calendar can leave a session with no period to seal, and still to be ended.
  if (due === from && from < session.periods) return warm;
  if (state.verdict && surroundings.progress?.baseline?.through !== state.day) {
    turn.waitingFor = 'baseline';
    return warm;
  }
  // A stored clock has no deadline to keep, so whatever was uploaded is in time.
  if (feed.settings.deploy.clock === 'stored' && (await queueLength(cloud)) > 0) {
    turn.waitingFor = 'queue';
    return warm;
  }

  const stride = Math.min(MOST.periods, Math.ceil(MOST.records / (state.recent.peak || UNKNOWN_PEAK)));
  const limit = Math.min(due, from + stride);
  const range = { from: sortable(state.sealedTo), to: sortable(Math.max(state.sealedTo, session.starts[limit])) };
  const items = await queryItems(cloud, INBOX.records, range);
  const parcels = await parcelsIn(cloud, items);
  const arrived = new RowsMet().sift(parcels, feed);
  const to = await firstToWaitFor(turn, session, from, limit, arrived);
  if (to < limit) turn.waitingFor = 'queue';
  else turn.more ||= to < due || to === session.periods;
  if (to === from && from < session.periods) return warm;

  const span = [session.starts[from], session.starts[to]] as const;
  // Items from before the session's first period have been left behind by a change of calendar.
  turn.taken.push(...items.filter((item) => orderOf(item)[0] >= span[0] && orderOf(item)[0] < span[1]));
  const opens = state.verdict !== undefined;
  if (opens) {
    const { baseline } = surroundings.progress ?? {};
    Object.assign(state, {
      day: session.day,
      baseline,
      scoredFrom: span[0],
      verdict: undefined,
      checkpoint: undefined,
    });
  }
  const adopted = await adoptBackfill(turn);
  const shard = warm && !opens && !adopted ? warm : await rebuild(turn, session);
  const parcel = between([arrived], feed, ...span);
  const { periods, counts } = shard.score(session, from, to, recordsOf(parcel, session));
  const rejected = parcel.rejections.length;
  await turn.count({ ...counts, rows: counts.rows + rejected, rejected });

  const monitor = new MinuteMonitor(feed, state.monitor);
  const { outOfSession, segments } = await turn.indexOn(session.day);
  const outcomes = periods.map((result, i) => {
    const extras = turn.uploads.review(session, from + i, result.tally, monitor.openIncidents, turn.overrides);
    return monitor.seal(session, from + i, result, { ...extras, outOfSession });
  });
  state.sealedTo = Math.max(state.sealedTo, span[1]);
  if (state.sealedTo >= endOf(session)) state.verdict = monitor.endSession(session);
  state.monitor = monitor.state;
  if (counts.accepted > 0) state.lastHeard = session.day;
  noteRecent(
    turn,
    outcomes.slice(0, Math.max(0, session.due - from)).map(({ tally }) => tally[Column.records]),
    parcel,
  );

  addRecords(feed, turn.commit, turn.commit.id, parcel, state.shards);
  addOutcomes(turn.commit, turn.commit.id, outcomes);
  checkpointIfDue(turn, shard);
  segments.push([turn.commit.id, ...span]);
  turn.alerts.push(...outcomes.flatMap(({ alerts }) => alerts));
  turn.measure('records', counts.accepted);
  turn.measure(
    'glitches',
    outcomes.reduce((sum, { glitches }) => sum + glitches.length, 0),
  );
  return shard;
}
