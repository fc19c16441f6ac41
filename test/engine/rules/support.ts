import { Shard } from '../../../lib/engine/entity/shard.js';
import { MinuteMonitor } from '../../../lib/engine/monitor/minute-monitor.js';
import { mergeResults } from '../../../lib/engine/tally.js';
import { Feed } from '../../../lib/feed/feed.js';
import { categoryCode, shardOf } from '../../../lib/feed/hash.js';
import { parseSettings } from '../../../lib/feed/settings/load.js';
import { resolveSettings } from '../../../lib/feed/settings/resolve.js';
import { dayOf } from '../../../lib/feed/time.js';

/** A Monday. */
export const FIRST_DAY = dayOf('2024-03-04');

export const feedOf = (yaml, table = []) => new Feed(resolveSettings(parseSettings(yaml)), table);

function recordsOf(feed, rows) {
  const entities = [...new Set(rows.map(({ entity }) => entity))];
  const cells = rows.flatMap((row) => feed.fields.map(({ name }) => row[name] ?? Number.NaN));
  return {
    count: rows.length,
    entities,
    files: ['rows.csv'],
    file: new Uint32Array(rows.length),
    rejections: [],
    entity: Uint32Array.from(rows, ({ entity }) => entities.indexOf(entity)),
    period: Uint16Array.from(rows, ({ period }) => period),
    line: Uint32Array.from(rows, ({ line }) => line),
    values: Float64Array.from(cells, (cell) => (typeof cell === 'string' ? categoryCode(cell) : cell)),
    categories: [...new Set(cells.filter((cell) => typeof cell === 'string'))],
  };
}

function restored(feed, owns, parts) {
  const shard = new Shard(feed, owns);
  for (const [part, bytes] of Object.entries(parts)) shard.restore(part, bytes);
  return shard;
}

/**
 * Runs rows through both layers. A row is its fields, and optionally `entity`, `session` and `period`, which default
 * to A, 0 and its place in the list. Its line is its place from 1. With `stepwise`, each period is scored alone,
 * from stored state. With `final: false`, the last session is scored to its end.
 * With `resumes`, time passes unwatched before each session.
 */
export function run(feed, given, { shards = 1, stepwise = false, final = true, resumes = false } = {}) {
  const rows = given.map((row, i) => ({ entity: 'A', session: 0, period: i, line: i + 1, ...row }));
  const lastSession = rows.reduce((last, { session }) => Math.max(last, session), 0);
  const owners = Array.from({ length: shards }, (_, i) => (entity) => shardOf(entity, shards) === i);
  const wholes = owners.map((owns) => new Shard(feed, owns));
  const outcomes = [];
  let monitor = new MinuteMonitor(feed);
  let session = feed.calendar.after(FIRST_DAY - 1);
  for (let number = 0; number <= lastSession; number++, session = feed.calendar.after(session.day)) {
    const today = rows.filter((row) => row.session === number);
    if (resumes) for (const whole of wholes) whole.resume();
    const stops = final && number === lastSession;
    const end = stops ? today.reduce((last, { period }) => Math.max(last, period), 0) + 1 : session.periods;
    const byShard = wholes.map((whole, i) => {
      const own = today.filter(({ entity }) => owners[i](entity));
      const stored = stepwise && { state: whole.save('state'), model: whole.save('model') };
      const periods = whole.scoreSession(session, 0, end, recordsOf(feed, own));
      if (!stepwise) return periods;
      return periods.map((_, p) => {
        const shard = restored(feed, owners[i], stored);
        const records = recordsOf(
          feed,
          own.filter(({ period }) => period === p),
        );
        const [result] = shard.score(session, p, p + 1, records);
        stored.state = shard.save('state');
        return JSON.parse(JSON.stringify(result));
      });
    });
    for (let p = 0; p < end; p++) {
      outcomes.push(monitor.seal(session, p, mergeResults(byShard.map((periods) => periods[p]))));
      if (stepwise) monitor = new MinuteMonitor(feed, JSON.parse(JSON.stringify(monitor.state)));
    }
    const verdict = monitor.endSession(session);
    for (const whole of wholes) whole.learn(verdict);
  }
  const [glitches, explained, alerts] = ['glitches', 'explained', 'alerts'].map((key) =>
    outcomes.flatMap((o) => o[key]),
  );
  return {
    glitches,
    explained,
    alerts,
    monitor,
    shards: wholes,
    of: (name) => glitches.filter(({ check }) => check === name),
  };
}

const FIELDS = `
fields:
  x: { required: false, behaves: other }
  y: { required: false, behaves: other }
  a: { required: false, behaves: other, type: category }
  b: { required: false, behaves: other, type: category }`;

/** A feed of the numbers x and y and the categories a and b, with one rule, named r. */
export const feedWith = (rule, more = '', table = []) =>
  feedOf(`${FIELDS}\n${more}\nrules:\n  - { name: r, ${rule} }`, table);

export const breaches = (rule, rows, more = '') => run(feedWith(rule, more), rows).of('r');

/** The lines of the rows that break a rule. */
export const broken = (rule, rows, more = '') => breaches(rule, rows, more).map(({ line }) => line);

export const xs = (...values) => values.map((x) => ({ x }));
