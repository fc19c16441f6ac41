import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Shard } from '../../lib/engine/entity/shard.js';
import { NewerFormatError } from '../../lib/engine/entity/snapshot.js';
import { MinuteMonitor } from '../../lib/engine/monitor/minute-monitor.js';
import { mergeResults } from '../../lib/engine/tally.js';
import { Feed } from '../../lib/feed/feed.js';
import { shardOf } from '../../lib/feed/hash.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { dayOf } from '../../lib/feed/time.js';
import { changing, findingsOf, pricesTimes, simulated, volumeTimes } from '../support/bars.js';

const faulty = (seed) => simulated({ seed, stocks: 8, sessions: 8, warmUp: 5, stockFaults: 16, feedFaults: 3 });
const variants = [
  { groups: [{ entities: ['101', '102'], field: 'close' }], minimumRecords: { 101: 390 } },
  { detector: 'fit', distortion: { measure: 'kl' } },
  { detector: 'tr' },
];

it('finds nothing different before a time when the input is cut there', async () => {
  const cuts = fc.tuple(
    fc.integer({ min: 1, max: 1000 }),
    fc.double({ min: 0.6, max: 1, noNaN: true }),
    fc.constantFrom(...variants),
  );
  const property = fc.asyncProperty(cuts, async ([seed, share, settings]) => {
    const { records } = faulty(seed);
    const times = records.map(({ time }) => time).sort((a, b) => a - b);
    const cut = times[Math.floor(share * (times.length - 1))];
    const [whole, part] = [
      await findingsOf(records, settings),
      await findingsOf(
        records.filter(({ time }) => time <= cut),
        settings,
      ),
    ];
    const last = Math.min(cut, ...part.hours.slice(-1).map(({ hour }) => hour + 3_600_000));
    const before = ({ glitches, explained, messages, hours }) => ({
      violations: [...glitches, ...explained]
        .filter(({ detected }) => detected < last)
        .map(({ line, ...rest }) => rest),
      messages: messages.filter(({ time }) => time < last),
      hours: hours.filter(({ hour }) => hour + 3_600_000 < last),
    });
    expect(before(part)).toEqual(before(whole));
  });
  await fc.assert(property, { seed: 7, numRuns: 8 });
});

function recordsOf(feed, all) {
  const entities = [...new Set(all.map(({ entity }) => entity))];
  return {
    count: all.length,
    entities,
    files: ['bars.csv'],
    categories: [],
    rejections: [],
    entity: Uint32Array.from(all, ({ entity }) => entities.indexOf(entity)),
    period: Uint16Array.from(all, ({ period }) => period),
    file: new Uint32Array(all.length),
    line: Uint32Array.from(all, ({ line }) => line),
    values: Float64Array.from(all.flatMap(({ values }) => feed.fields.map(({ name }) => values[name]))),
  };
}

function placed(feed, records, date) {
  return records.flatMap((record, line) => {
    const place = feed.calendar.locate(record.time);
    return place?.session.date === date ? { ...record, line, period: place.period } : [];
  });
}

describe.each(variants)('with %j', (settings) => {
  it('gives the same outcomes a period at a time, on several shards and through stored state', () => {
    const feed = new Feed(resolveSettings(settings));
    const { records, dates } = faulty(3);
    const [whole, monitor] = [new Shard(feed), new MinuteMonitor(feed)];
    const stored = (value) => JSON.parse(JSON.stringify(value));
    for (const [index, date] of dates.entries()) {
      const session = feed.calendar.session(dayOf(date));
      const today = placed(feed, records, date);
      const owners = [0, 1, 2].map((shard) => (entity) => shardOf(entity, 3) === shard);
      const saved = owners.map((owns) => ({ state: whole.save('state', owns), model: whole.save('model', owns) }));
      let monitorState = stored(monitor.state);
      const outcomes = whole
        .scoreSession(session, 0, session.periods, recordsOf(feed, today))
        .map((result, period) => stored(monitor.seal(session, period, result)));
      for (let period = 0; index >= 5 && period < session.periods; period++) {
        const results = saved.map((parts, i) => {
          const shard = new Shard(feed);
          for (const part of ['state', 'model']) shard.restore(part, parts[part]);
          const due = today.filter((record) => record.period === period && owners[i](record.entity));
          const [result] = shard.score(session, period, period + 1, recordsOf(feed, due));
          parts.state = shard.save('state');
          return stored(result);
        });
        const resumed = new MinuteMonitor(feed, monitorState);
        const { summaries, ...outcome } = stored(resumed.seal(session, period, mergeResults(results)));
        expect(outcome).toEqual({ ...outcomes[period], summaries: undefined });
        expect(new Set(summaries)).toEqual(new Set(outcomes[period].summaries));
        monitorState = stored(resumed.state);
      }
      whole.learn(monitor.endSession(session));
    }
  });
});

describe('stored state', () => {
  const { records, dates } = simulated({ stocks: 3, sessions: 7 });
  function trained(sessions) {
    const feed = new Feed(resolveSettings());
    const shard = new Shard(feed);
    for (const date of dates.slice(0, sessions)) {
      const session = feed.calendar.session(dayOf(date));
      shard.scoreSession(session, 0, session.periods, recordsOf(feed, placed(feed, records, date)));
      shard.learn({ exclusions: [], feedAlive: true });
    }
    return shard;
  }

  describe('after a session in which a volume surged', () => {
    const surged = (feed, factor) =>
      placed(feed, records, dates[6]).map((record) =>
        record.period >= 380
          ? { ...record, values: { ...record.values, volume: factor * record.values.volume } }
          : record,
      );
    const exclusions = ['101', '102', '103'].map((entity) => [entity, '', 380, 391]);
    function baseline(factor, plan, drawn = [], ending = {}) {
      const feed = new Feed(resolveSettings());
      const shard = trained(6);
      const session = feed.calendar.session(dayOf(dates[6]));
      shard.scoreSession(session, 0, session.periods, recordsOf(feed, surged(feed, factor)), ending);
      for (const entity of drawn) shard.retrace(entity, () => {});
      shard.learn({ exclusions: [], feedAlive: true, ...plan });
      return Buffer.concat([shard.save('model'), shard.save('memory')]);
    }

    it('holds nothing of the periods that the monitor calls faulty', () => {
      expect(baseline(50, {}).equals(baseline(1, {}))).toBe(false);
      expect(baseline(50, { exclusions }).equals(baseline(1, { exclusions }))).toBe(true);
    });

    it('is the same whether or not the plan was known beforehand', () => {
      const known = baseline(50, { exclusions }, [], { plan: { exclusions, feedAlive: true } });
      expect(known.equals(baseline(50, { exclusions }))).toBe(true);
    });

    it('is the same whether or not an entity was drawn', () => {
      expect(baseline(50, {}, ['101']).equals(baseline(50, {}))).toBe(true);
    });
  });

  it('does not grow with history', () => {
    const sizes = (shard) => ['model', 'memory'].map((part) => shard.save(part).length);
    expect(sizes(trained(7))).toEqual(sizes(trained(1)));
  });

  it('keeps what was learned when the sensitivity or the rules change', () => {
    const feed = new Feed(resolveSettings({ adaptive: { falseFlagsPer1000: 2 }, minimumRecords: { 101: 1 } }));
    const [before, after] = [trained(6), new Shard(feed)];
    for (const part of ['state', 'model']) after.restore(part, before.save(part));
    const session = feed.calendar.session(dayOf(dates[6]));
    const holed = placed(feed, records, dates[6]).filter(({ entity, clock }) => entity !== '101' || clock !== '11:00');
    expect(
      after.score(
        session,
        0,
        100,
        recordsOf(
          feed,
          holed.filter(({ period }) => period < 100),
        ),
      )[90].violations,
    ).toMatchObject([{ check: 'gap' }]);
  });

  it('is refused when a later release wrote it', () => {
    const bytes = Buffer.from(trained(1).save('state'));
    bytes.write('"format":3', bytes.indexOf('"format":2'));
    expect(() => trained(0).restore('state', bytes)).toThrow(NewerFormatError);
  });
});

it('is not blinded by absurd values', async () => {
  const { records, dates } = simulated({ stocks: 1, sessions: 9 });
  const absurd = fc.constantFrom(1e-300, 1e-30, 1e30, 1e300, Number.MAX_VALUE);
  const plants = fc.array(fc.tuple(fc.nat(7 * 390), absurd, fc.constantFrom('all', 'volume', 'high', 'low')), {
    maxLength: 4,
  });
  const property = fc.asyncProperty(plants, async (planted) => {
    const spoilt = [
      ...changing(records, { sessions: [8], from: '14:00', to: '14:01' }, (bar) =>
        volumeTimes(1000)(pricesTimes(1.1)(bar)),
      ),
    ];
    for (const [at, value, field] of planted) {
      const values = field === 'all' ? { open: value, high: value, low: value, close: value } : { [field]: value };
      spoilt[at] = { ...spoilt[at], values: { ...spoilt[at].values, ...values } };
    }
    const found = (await findingsOf(spoilt)).glitches.filter(
      ({ date, clock }) => date === dates[8] && clock === '14:00',
    );
    expect(found.map(({ check }) => check).sort()).toEqual(['bad-tick', 'volume-spike']);
  });
  await fc.assert(property, { seed: 11, numRuns: 40 });
});
