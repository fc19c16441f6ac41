import { expect, it } from 'vitest';
import { windowOf } from '../../lib/cli/override.js';
import { Feed } from '../../lib/feed/feed.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';

const feed = new Feed(resolveSettings({}), [{ id: '968', name: 'HAL', attributes: {} }]);
// Already the next day in UTC.
const now = Date.parse('2024-07-02T21:00-04:00');
const timesOf = (options) => {
  const { from, to } = windowOf(feed, 'why', options, now);
  return [from, to].map((time) => feed.zone.format(time).slice(5, 16));
};

it.each([
  [{ for: '2h' }, '07-02T20:57', '07-02T23:00'],
  [{ until: '22:30' }, '07-02T20:57', '07-02T22:30'],
  [{ from: '9:30', until: '2024-07-05' }, '07-02T09:30', '07-05T00:00'],
  [{ from: '2024-07-03 13:00', for: '3h' }, '07-03T13:00', '07-03T16:00'],
  [{ from: '2024-07-03T17:00Z', for: '90m' }, '07-03T13:00', '07-03T14:30'],
])("reads %j in the feed's zone, and covers the periods that are not yet sealed", (options, from, to) => {
  expect(timesOf(options)).toEqual([from, to]);
});

it.each([
  [{}, 'Say when it ends'],
  [{ for: '2 hours' }, 'Say when it ends'],
  [{ for: '99999999999d' }, 'over a year'],
  [{ until: '14:00' }, 'has already ended'],
  [{ until: '07/03/2024' }, '--until: write a time'],
  [{ from: '1400', for: '1h' }, '--from: write a time'],
])('refuses %j', (options, message) => {
  expect(() => timesOf(options)).toThrow(message);
});

it('takes an entity by its name or its id', () => {
  expect(windowOf(feed, 'why', { for: '1h', entity: ['HAL', '968'] }, now).entities).toEqual(['968', '968']);
});
