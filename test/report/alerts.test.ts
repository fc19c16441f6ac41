import { describe, expect, it } from 'vitest';
import { Feed } from '../../lib/feed/feed.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { alertJson, alertText, plainText } from '../../lib/report/alerts.js';
import { csvLine } from '../../lib/report/tables.js';

const feed = new Feed(resolveSettings(), [{ id: '968', name: 'HAL', attributes: {} }]);
const started = Date.parse('2019-08-12T15:18:00-04:00');
const incident = {
  id: 'feedwatch-outage-20190812T1918Z',
  kind: 'outage',
  severity: 'critical',
  started,
  detected: started,
  alerted: true,
  summary: 'No bars from 9 of 14 stocks',
  cause: 'missing',
  explanation: 'Part of the feed has stopped.',
  advice: "Ask the feed's producer.",
  entities: ['968', ...'23456789'],
  observed: '5 stocks reporting',
  expected: 'about 14',
  file: 'bars/968.csv',
};
const alertOf = (phase, changes = {}) => ({
  id: `${incident.id}:${phase}`,
  time: started + 600_000,
  severity: 'critical',
  phase,
  incident: { ...incident, ...changes },
});

describe('an alert', () => {
  it('says what, since when, who, how far off, why, where to look and how to mark it as expected', () => {
    expect(plainText(alertText(feed, alertOf('opened'))).split('\n')).toEqual([
      'Critical: No bars from 9 of 14 stocks',
      '',
      'Since: 2019-08-12 15:18 America/New_York',
      'Stocks: HAL, 2, 3, 4, 5 and 4 more',
      'Observed: 5 stocks reporting; expected about 14',
      'Likely cause: Part of the feed has stopped.',
      "What to do: Ask the feed's producer.",
      'Look at: bars/968.csv',
      'If expected: run `feedwatch expect`, or add { name: REASON, date: 2019-08-12, from: "15:18" } to `events` in the settings',
      'Incident: feedwatch-outage-20190812T1918Z',
    ]);
  });

  it('suggests an event for its own stocks alone when they are few', () => {
    expect(plainText(alertText(feed, alertOf('opened', { entities: ['968', '2'] })))).toContain(
      'entities: ["HAL","2"] }',
    );
  });

  it('says whether it ended by recovering or as the new normal, under the same key', () => {
    const [recovered, normal] = ['recovered', 'new normal'].map((resolution) =>
      alertJson(feed, alertOf('resolved', { resolution })),
    );
    expect([recovered.headline, normal.headline].map((text) => text.split(':')[0])).toEqual([
      'Recovered',
      'New normal',
    ]);
    expect(recovered.key).toBe(alertJson(feed, alertOf('opened')).key);
  });

  it('fits SNS whatever the files hold', () => {
    const entities = Array.from({ length: 100_000 }, (_, i) => `${'é'.repeat(190)}\n${i}`);
    const json = alertJson(feed, alertOf('opened', { entities, summary: `${entities[0]}\r\nBcc: x` }));
    expect(json.subject).toMatch(/^[ -~]{1,99}$/);
    expect(plainText(json).split('\n')).toHaveLength(10);
    expect(Buffer.byteLength(JSON.stringify(json))).toBeLessThan(200 * 1024);
  });
});

it('keeps text in a CSV cell from being run by a spreadsheet, and leaves numbers alone', () => {
  expect(csvLine(['=1+1', '@A1', ' +x', '-2+3', 'a,"b"', -2.5, Number.NaN])).toBe(
    `'=1+1,'@A1,' +x,'-2+3,"a,""b""",-2.5,\n`,
  );
});
