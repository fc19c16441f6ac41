import { describe, expect, it } from 'vitest';
import { NO_OVERRIDES } from '../../../lib/engine/findings.js';
import { Incidents } from '../../../lib/engine/incidents/incidents.js';
import { entities, episode, sensorFeed as feed, session } from '../../support/episodes.js';

/** Plays faults, each `[entities, symptom, from, to, more]`, for 300 periods. Those that start as one list are pooled. */
function messages(faults, overrides = NO_OVERRIDES) {
  const incidents = new Incidents(feed, []);
  return Array.from({ length: 300 }, (_, period) => {
    const groups = faults
      .filter(([, , from, to]) => period >= from && period < to)
      .map(([ids, symptom, from, , more]) => ids.map((id) => episode(id, symptom, { from, ...more })));
    const pool = (loose) =>
      groups.map((group) => group.filter((one) => loose.includes(one))).filter(({ length }) => length > 2);
    const tick = { time: session.starts[period], session, overrides, faults: [], live: 20, records: 1, pool };
    return incidents.advance({ ...tick, episodes: groups.flat() }).alerts.map((alert) => ({ ...alert, period }));
  }).flat();
}

const story = (...args) =>
  messages(...args).map(({ period, phase, incident }) => `${period} ${phase} ${incident.cause}`);
const POWER = { field: 'power' };

describe('one incident holds', () => {
  it('entities that began together', () => {
    expect(
      story([
        [['e1'], 'missing', 10, 60],
        [['e2'], 'missing', 12, 60],
      ]),
    ).toEqual(['10 opened missing', '25 escalated missing', '62 resolved missing']);
  });

  it('a symptom that follows from its cause', () => {
    expect(
      story([
        [['e1'], 'zero', 10, 100, POWER],
        [['e1'], 'frozen', 70, 100, POWER],
      ]),
    ).toEqual(['10 opened zeros', '102 resolved zeros']);
  });

  it('a fault that comes back at once, under one id', () => {
    const sent = messages([
      [['e1'], 'zero', 10, 20, POWER],
      [['e1'], 'zero', 30, 40, POWER],
    ]);
    expect(new Set(sent.map(({ incident }) => incident.id)).size).toBe(1);
    expect(new Set(sent.map(({ id }) => id)).size).toBe(4);
  });
});

describe('two incidents, with ids of their own, hold', () => {
  it.each([
    [
      'the same fault in another entity, much later',
      [['e1'], 'zero', 10, 60, POWER],
      [['e2'], 'zero', 100, 160, POWER],
    ],
    ['different faults that start in one period', [['e1'], 'zero', 10, 60, POWER], [['e2'], 'missing', 10, 60]],
    [
      'a later fault in another field',
      [['e1'], 'zero', 10, 200, POWER],
      [['e1'], 'frozen', 100, 200, { field: 'temperature' }],
    ],
    ['a freeze just after an outage', [entities(20), 'missing', 10, 20], [entities(20), 'frozen', 21, 60]],
  ])('%s', (_, ...faults) => {
    const opened = messages(faults).filter(({ phase }) => phase === 'opened');
    expect(new Set(opened.map(({ incident }) => incident.id)).size).toBe(2);
  });
});

describe('an incident', () => {
  it('tells again when it becomes critical', () => {
    const sent = messages([
      [entities(3), 'missing', 10, 90],
      [entities(12).slice(3), 'missing', 14, 90],
    ]);
    expect(sent.map(({ phase, severity }) => `${phase} ${severity}`)).toEqual([
      'opened warning',
      'escalated critical',
      'resolved critical',
    ]);
  });

  it('tells again when its cause becomes known, and keeps its kind', () => {
    const sent = messages([
      [['e1'], 'missing', 10, 90],
      [['e1'], 'clock', 40, 90, { observed: 1 }],
    ]);
    expect(sent[1]).toMatchObject({ period: 40, phase: 'escalated', incident: { kind: 'silent', cause: 'clock' } });
  });

  it('recovers only with its last entity', () => {
    expect(
      story([
        [entities(5), 'missing', 10, 40],
        [['e1'], 'missing', 10, 200],
      ]).at(-1),
    ).toBe('202 resolved missing');
  });

  it('drops an entity whose short gap only fell together with it', () => {
    const sent = messages([
      [entities(8), 'missing', 10, 200],
      [['thin'], 'missing', 10, 15, { state: 'suspect', evidence: 3, check: 'missing' }],
    ]);
    expect(sent.at(-1).incident).toMatchObject({ entities: entities(8), summary: 'No records from 8 of 20 entities' });
  });

  it('alerts when it outlasts its mute, and not if it ends within it', () => {
    const overrides = { expected: [], muted: [{ reason: 'work', from: 0, to: session.starts[50] }] };
    expect(story([[['e1'], 'missing', 10, 90]], overrides)).toEqual(['50 opened missing', '92 resolved missing']);
    expect(story([[['e1'], 'missing', 10, 40]], overrides)).toEqual([]);
  });
});
