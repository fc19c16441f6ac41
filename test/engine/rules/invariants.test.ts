import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Random } from '../../../lib/simulate/random.js';
import { feedOf, run } from './support.js';

const SETTINGS = `
period: 30m
calendar: { name: weekdays, open: "09:00", close: "16:00" }
warmUpSessions: 2
fields:
  x: { required: false, min: -5 }
  y: { groupBy: a }
  n: { behaves: other }
  a: { type: category }
  b: { type: category, required: false }
series: { move: { change: x }, ratio: { expression: x / y }, lag: { lag: true } }
rules:
  - { name: row, assert: 'a != "p" || ratio < 0.4', except: { entities: [E1] }, severity: critical }
  - { name: back, assert: 'move < 4 && (previous(b) != b || lag < 2)' }
  - { name: bounded, field: x, between: [-3, y], except: { when: 'previous(a) == "q"' } }
  - { name: set, field: b, oneOf: [b0, b1, b2, b3], severity: info }
  - { name: shape, field: b, pattern: 'b[0-3]', severity: info }
  - { name: pair, field: b, implies: x }
  - { name: once, unique: [n, a], remember: 40 }
  - { name: once-each, unique: n, scope: entity, remember: 4 }
  - { name: depends, key: b, determines: a, remember: 3 }
  - { name: depends-each, key: [a, b], determines: n, scope: entity }
  - { name: rises, field: n, order: increasing, perSession: true }
  - { name: rises-by, field: x, order: strictly-increasing, by: y }
  - { name: steps, field: n, step: { min: 0, max: 9 } }
  - { name: slow, field: ratio, speed: { min: -0.1, max: 0.1 } }
  - { name: answered, when: x > 2, then: 'b.endsWith("1")', within: 2h }
  - { name: together, correlate: [x, y], window: 6, min: 0 }`;

const SESSIONS = 7;

/** Noisy rows, with gaps, repeats and empty cells. The mix of a changes for the last two sessions. */
function rowsFrom(seed) {
  const random = new Random(seed);
  const seldom = (chance) => random.uniform() < chance;
  const rows = [];
  for (let session = 0; session < SESSIONS; session++) {
    for (let period = 0; period < 15; period++) {
      for (let entity = 0; entity < 12; entity++) {
        for (let copies = seldom(0.1) ? 0 : seldom(0.02) ? 2 : 1; copies > 0; copies--) {
          const a = session < 5 ? random.pick(['p', 'q', 'r']) : seldom(0.8) ? 'p' : 'new';
          const y = (a === 'p' ? 10 : 100) * (seldom(0.01) ? 30 : random.between(0.9, 1.1));
          const x = seldom(0.03) ? undefined : 2 * random.normal();
          const b = seldom(0.1) ? undefined : `b${random.integer(0, 4)}`;
          rows.push({ entity: `E${entity}`, session, period, x, y, a, b, n: random.integer(0, 20) });
        }
      }
    }
  }
  return rows;
}

const asStored = (value) => JSON.parse(JSON.stringify(value));
const findingsOf = ({ glitches, explained, alerts }) => asStored({ glitches, explained, alerts });
const forSeeds = (numRuns, test) =>
  fc.assert(
    fc.property(fc.nat(), (seed) => test(rowsFrom(seed))),
    { seed: 7, numRuns, endOnFailure: true },
  );

it('the rows of these tests break every rule and every check on categories', () => {
  const feed = feedOf(SETTINGS);
  const checks = new Set([1, 2].flatMap((seed) => run(feed, rowsFrom(seed)).glitches.map(({ check }) => check)));
  const names = [...feed.settings.rules.map(({ name }) => name), 'a-new-value', 'a-vanished', 'y-outlier'];
  expect(names.filter((name) => !checks.has(name))).toEqual([]);
});

it('scoring period by period, from stored state, gives what scoring whole sessions gives', () => {
  forSeeds(4, (rows) => {
    expect(findingsOf(run(feedOf(SETTINGS), rows, { stepwise: true }))).toEqual(
      findingsOf(run(feedOf(SETTINGS), rows)),
    );
  });
});

it('the split over shards changes no finding and no state', () => {
  forSeeds(4, (rows) => {
    const [one, five] = [1, 5].map((shards) => run(feedOf(SETTINGS), rows, { shards }));
    expect(findingsOf(five)).toEqual(findingsOf(one));
    expect(five.monitor.state.across).toEqual(one.monitor.state.across);
  });
});

it('later records change nothing that was found before them', () => {
  forSeeds(4, (rows) => {
    const known = rows.filter(({ session, period }) => session < 5 || (session === 5 && period < 8));
    const [early, all] = [known, rows].map((given) => run(feedOf(SETTINGS), given).glitches);
    expect(all.slice(0, early.length)).toEqual(early);
    expect(all[early.length].detected).toBeGreaterThan(early.at(-1).detected);
  });
});

it("state stays the same size, and the monitor's and the findings hold only finite numbers", () => {
  forSeeds(2, (rows) => {
    const [first, all] = [rows.filter(({ session }) => session < 2), rows].map((given) => run(feedOf(SETTINGS), given));
    const numbersIn = (bytes) => bytes.length - new DataView(bytes.buffer).getUint32(0, true);
    for (const part of ['state', 'model', 'memory']) {
      expect(numbersIn(all.shards[0].save(part))).toBe(numbersIn(first.shards[0].save(part)));
    }
    const { across } = all.monitor.state;
    expect(across.keys.map(({ ring }) => ring.length)).toEqual([2 + 40, 2 + 3 * 3]);
    const odd = [];
    JSON.stringify([across, all.glitches], (key, value) => {
      if (typeof value === 'number' && !Number.isFinite(value)) odd.push(key);
      return value;
    });
    expect(odd).toEqual([]);
  });
});
