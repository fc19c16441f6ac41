import { describe, expect, it } from 'vitest';
import { diagnose } from '../../../lib/engine/diagnose/diagnose.js';
import { Trait } from '../../../lib/engine/episodes/episode.js';
import { barFeed, entities, episode, sensorFeed } from '../../support/episodes.js';

function diagnosis(episodes, feed = sensorFeed) {
  const found = diagnose(episodes, { feed, live: 20, isShared: false, records: 19, columns: {} });
  return { ...found, summary: found.headline.join('e1') };
}

const step = (expected, observed, traits = Trait.relative, field = 'power') => ({ field, expected, observed, traits });

it.each([
  ['missing', 'missing', {}, 'No records from e1'],
  ['frozen', 'frozen', { field: 'power', observed: 5 }, 'e1: power is frozen'],
  ['replayed', 'replayed', { observed: 2 }, 'e1: the records of 2 sessions ago have come again'],
  ['twin', 'twin', { detail: 'e2' }, 'e1 carries the records of e2'],
  ['zeros', 'zero', { field: 'power' }, 'e1: power is zero'],
  ['empty', 'empty', { field: 'power' }, 'Empty power in e1'],
  ['placeholder', 'shift', step(20, -9999, 0), 'e1: power holds the stand-in -9999'],
  ['invalid', 'invalid', { check: 'in-range', severity: 'warning' }, 'Rule in-range is broken by e1'],
  ['duplicates', 'duplicate', {}, 'Repeated records from e1'],
  ['scale', 'low', step(1, 0.01), 'e1: power is 1/100 of usual'],
  ['scale', 'shift', step(20, 2000), 'Wrong unit in e1: power is 100 times its last value'],
  ['scale', 'shift', step(20, 68, 0, 'temperature'), 'e1: temperature looks like Fahrenheit'],
  ['shift', 'shift', step(20, 26), 'e1: power has risen by 30.0% at once'],
  ['precision', 'precision', step(3, 0), 'e1: power has lost 3 decimals'],
  ['cumulative', 'high', step(1, 40, Trait.runningTotal), 'e1: power has become a running total'],
  ['clock', 'clock', { observed: -1 }, 'e1: stamps are 1 hour early'],
  ['schema', 'schema', {}, 'e1: column list has changed'],
  ['spike', 'spike', step(20, 700), 'e1: power is 700, far from its expected 20'],
  ['noise', 'wide', { field: 'power' }, 'e1: power keeps moving far more than usual'],
  ['unknown', 'erratic', { field: 'power' }, 'e1: power keeps raising glitches'],
])('the cause %s is read from the symptom %s, with what to do', (cause, symptom, more, summary) => {
  expect(diagnosis([episode('e1', symptom, more)])).toMatchObject({
    cause,
    summary,
    advice: expect.stringMatching(/\w/),
  });
});

describe('of several symptoms', () => {
  it('the one that explains the others is the cause', () => {
    expect(diagnosis([episode('e1', 'shift', step(20, 26)), episode('e1', 'twin', { detail: 'e2' })]).cause).toBe(
      'twin',
    );
  });

  it('one that few entities have is not', () => {
    const silent = entities(6).map((id) => episode(id, 'missing'));
    expect(diagnosis([...silent, episode('e1', 'clock', { observed: 1 })]).cause).toBe('missing');
  });
});

it('an overnight fall to a quarter is a split in bars alone', () => {
  const fall = (field) => [episode('e1', 'shift', step(100, 25, Trait.relative | Trait.overnight, field))];
  expect(diagnosis(fall('close'), barFeed).summary).toBe('e1: probable 4-for-1 split');
  expect(diagnosis(fall('temperature')).cause).toBe('scale');
});
