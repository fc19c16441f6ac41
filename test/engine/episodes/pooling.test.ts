import { describe, expect, it } from 'vitest';
import { pool } from '../../../lib/engine/episodes/pooling.js';
import { isWithin } from '../../../lib/feed/distance.js';
import { entities, episode, sensorFeed as feed, session } from '../../support/episodes.js';

const context = {
  feed,
  time: session.starts[100],
  live: 100,
  isWithin: (...args) => isWithin(feed, ...args),
  isMoving: () => false,
};

/** The sizes of the groups that some suspects form. `more` gives what sets the nth apart. */
const groups = (count, symptom, more = () => ({})) =>
  pool(
    entities(count).map((id, i) => episode(id, symptom, { state: 'suspect', evidence: 2.7, from: 100, ...more(i) })),
    context,
  ).map(({ length }) => length);

describe('suspects are a fault together', () => {
  it('if many fall silent at once', () => expect(groups(10, 'missing')).toEqual([10]));
  it('but not if they are few', () => expect(groups(2, 'missing')).toEqual([]));
  it('nor if they often do', () => expect(groups(10, 'missing', () => ({ evidence: 1.5 }))).toEqual([]));
  it('nor if they began apart', () => expect(groups(10, 'missing', (i) => ({ from: 10 * i }))).toEqual([]));

  it('if they freeze at different values, and not at one that they may share a source for', () => {
    expect(groups(10, 'frozen', (i) => ({ observed: i }))).toEqual([10]);
    expect(groups(10, 'frozen', () => ({ observed: 7 }))).toEqual([]);
  });

  it('if an amount falls further than a holiday takes it', () => {
    const fall = (observed) => () => ({ field: 'power', observed, evidence: 4 });
    expect(groups(20, 'low', fall(0.2))).toEqual([20]);
    expect(groups(20, 'low', fall(0.7))).toEqual([]);
  });

  it('in each field by itself', () => {
    expect(groups(20, 'zero', (i) => ({ field: i < 12 ? 'power' : 'temperature' }))).toEqual([12, 8]);
  });
});
