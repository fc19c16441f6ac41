import { episodeKey } from '../../lib/engine/episodes/episode.js';
import { Feed } from '../../lib/feed/feed.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { dayOf } from '../../lib/feed/time.js';

export const barFeed = new Feed(resolveSettings({}));
export const sensorFeed = new Feed(
  resolveSettings({ period: '1m', fields: { temperature: { behaves: 'level' }, power: {} } }),
);
export const session = sensorFeed.calendar.session(dayOf('2024-01-08'));

/** A faulty episode from period `from` of `session`. */
export function episode(entity, symptom, { field = '', from = 0, ...more } = {}) {
  const measures = { evidence: 0, observed: 0, expected: 1, traits: 0 };
  const key = episodeKey(entity, symptom, field);
  return {
    key,
    entity,
    symptom,
    field,
    check: symptom,
    state: 'faulty',
    since: session.starts[from],
    ...measures,
    ...more,
  };
}

export const entities = (count) => Array.from({ length: count }, (_, i) => `e${i + 1}`);
