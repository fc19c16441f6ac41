import { hoursOf } from '../../../lib/feed/calendar.js';
import { Feed } from '../../../lib/feed/feed.js';
import { resolveSettings } from '../../../lib/feed/settings/resolve.js';
import { dayOf } from '../../../lib/feed/time.js';
import { REPORT_DATA_FORMAT } from '../../../lib/report/html/report-data.js';

export const barFeed = (settings = {}) => new Feed(resolveSettings(settings));

const CHECKS = ['gap', 'bad-tick', 'volume-spike', 'flat-run'];

/** Generated digests of a troubled feed. Their numbers are noisy, so that they compress no better than real ones. */
export function* generatedDigests(feed, { stocks, sessions }) {
  let seed = 1;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  const below = (most) => Math.floor(random() * most);
  const price = (around) => Math.round(around * (99 + 2 * random())) / 100;
  const entity = Array.from({ length: stocks }, (_, i) => `S${i}`);
  const measure = (around) => ({
    observed: around * (0.99 + random() / 50),
    expected: around,
    low: 0.9 * around,
    high: 1.1 * around,
    anomalous: false,
  });
  let session = feed.calendar.after(dayOf('2011-11-01'));
  for (let s = 0; s < sessions; s++, session = feed.calendar.after(session.day)) {
    const { day, periods, starts, date } = session;
    const each = (make) => Array.from({ length: periods }, make);
    const flag = (id) => ({
      entity: id,
      time: starts[below(periods)],
      type: 3,
      check: CHECKS[below(4)],
      field: 'close',
      score: price(5),
      observed: price(90),
      expected: price(80),
      low: price(79),
      high: price(81),
      detail: `+${price(9)}%`,
      file: `bars/${date}/${id}.csv`,
      line: below(1e5),
    });
    const ours = entity.map((_, i) => price(20 + (i % 400)));
    const panel = (field, make) => ({
      field,
      fields: [field],
      amount: field === 'volume',
      values: each(make),
      glitched: [7],
      tr: [5],
      band: { expected: each(make), low: each(make), high: each(make) },
    });
    const sketch = (id) => ({
      entity: id,
      day,
      flags: [flag(id)],
      glitches: 1,
      trGlitches: 1,
      panels: [panel('close', () => price(80) + below(100) / 1e4), panel('volume', () => below(1e5))],
    });
    const incident = (i) => {
      const entities = i === 0 ? entity.slice(below(stocks / 2)) : [entity[below(stocks)]];
      return {
        id: `${date}-${i}`,
        kind: i === 0 ? 'outage' : 'silent',
        severity: 'warning',
        alerted: i < 2,
        entities,
        started: starts[60],
        detected: starts[61],
        resolved: starts[70],
        resolution: 'recovered',
        summary: `No bars from ${entities.length} stocks`,
        explanation: 'Part of the feed has stopped.',
        files: entities.slice(0, 100).map((id) => `bars/${date}/${id}.csv`),
      };
    };
    const incidents = [0, 1, 2, 3, 4].map(incident);
    const counts = entity.filter(() => random() < 0.4).map((id) => [id, CHECKS[below(4)], 1 + below(3)]);
    yield {
      format: REPORT_DATA_FORMAT,
      day,
      spoiled: [],
      counts,
      incidents,
      series: { arrivals: each(() => stocks - below(stocks / 10)), glitches: each(() => below(6)) },
      hours: hoursOf(session).map(({ start }) => ({
        hour: start,
        records: 60 * stocks,
        glitches: [0, 0, below(200), 0],
        rate: measure(stocks),
        distortion: measure(0.001),
      })),
      checks: [{ check: 'gap', type: 3, glitches: counts.reduce((sum, count) => sum + count[2], 0), explained: 0 }],
      days: {
        entity,
        records: entity.map(() => periods - below(120)),
        warmingUp: entity.map(() => 0),
        ours,
        theirs: ours.map(price),
      },
      flags: counts.slice(0, 600).map(([id]) => flag(id)),
      sketches: [sketch(incidents[1].entities[0])],
    };
  }
}
