import { Feed } from '../../lib/feed/feed.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { checkRecords } from '../../lib/replay/check-records.js';
import { Simulation } from '../../lib/simulate/simulation.js';

/** A simulated feed as records, each with the `session` number and `clock` time that tests pick it by. */
export function simulated(options = {}) {
  const simulation = new Simulation({ seed: 1, stocks: 12, sessions: 8, faults: [], ...options });
  const { zone } = simulation.feed;
  const records = simulation.stocks.flatMap(({ id }, stock) =>
    simulation.sessions.flatMap((_, session) =>
      simulation.bars(stock, session).map(({ time, ...values }) => ({
        entity: id,
        time,
        values,
        session,
        clock: zone.format(time).slice(11, 16),
      })),
    ),
  );
  return { records, table: simulation.feed.table, dates: simulation.sessions.map(({ date }) => date) };
}

/** Picks records by entities, sessions and times of day, `to` excluded. Whatever is left out matches all. */
export const among =
  ({ entities, sessions, from = '00:00', to = '24:00' }) =>
  ({ entity, session, clock }) =>
    (!entities || entities.includes(entity)) &&
    (!sessions || sessions.includes(session)) &&
    clock >= from &&
    clock < to;

export const without = (records, where) => records.filter((record) => !among(where)(record));

export const changing = (records, where, change) =>
  records.map((record) => (among(where)(record) ? { ...record, values: change(record.values, record) } : record));

export const pricesTimes = (factor) => (bar) => ({
  ...bar,
  ...Object.fromEntries(['open', 'high', 'low', 'close'].map((field) => [field, bar[field] * factor])),
});

export const volumeTimes = (factor) => (bar) => ({ ...bar, volume: Math.max(1, Math.round(bar.volume * factor)) });

/** Checks records. Findings gain `date` and `clock`, and `alerted` holds the incidents that people were told of. */
export async function findingsOf(records, settings = {}, table = []) {
  const feed = new Feed(resolveSettings(settings), table);
  const findings = await checkRecords(feed, records);
  const stamped = (key) => (finding) => {
    const stamp = feed.zone.format(finding[key]);
    return { ...finding, date: stamp.slice(0, 10), clock: stamp.slice(11, 16) };
  };
  const incidents = findings.incidents.map(stamped('detected'));
  return {
    ...findings,
    feed,
    incidents,
    alerted: incidents.filter(({ alerted }) => alerted),
    messages: findings.alerts.filter(({ phase }) => phase !== 'digest'),
    glitches: findings.glitches.map(stamped('time')),
    explained: findings.explained.map(stamped('time')),
    hours: findings.hours.map(stamped('hour')),
  };
}
