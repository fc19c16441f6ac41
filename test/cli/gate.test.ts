// Exit status 0 is said only of data that was checked and is sound.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { clockText } from '../../lib/report/alerts.js';
import { feedwatch, folderOf, resultsIn, scratch } from '../support/command.js';
import { barFeed } from '../support/episodes.js';
import { minuteBars, restamp, spoil } from '../support/feeds.js';

// Seven sessions, from 2024-01-08 to 2024-01-17.
const feed = minuteBars({ entities: 6, sessions: 7, start: '2024-01-08' });
const [one] = feed.entities;
const LAST = 6 * 390;
const stampOf = (time) => clockText(barFeed, time);
const daily = ({ entity, time }) => `${entity}/${stampOf(time).slice(0, 10)}.csv`;

/** Writes records as CSV. A file's columns are those of its first record. */
function written({ records }, fileOf = ({ entity }) => `${entity}.csv`) {
  const files = {};
  for (const record of records) {
    const cells = Object.entries(record.values).filter(([, value]) => value !== undefined);
    files[fileOf(record)] ??= [['time', ...cells.map(([name]) => name)]];
    files[fileOf(record)].push([stampOf(record.time), ...cells.map(([, value]) => value)]);
  }
  return folderOf(files);
}

function gate(folder, ...options) {
  const out = scratch();
  return { ...feedwatch(['check', folder, '--fail-on', 'warning', '--out', out, ...options]), ...resultsIn(out) };
}

const sound = written(feed);
const cutShort = written(spoil(feed, { from: LAST + 5 }, () => null));

it('sound bars pass', () => expect(gate(sound)).toMatchObject({ status: 0, alerts: [] }));

describe('the last session', () => {
  it('is due whole, so a feed that dies in it is a critical outage', () => {
    expect(gate(cutShort)).toMatchObject({
      status: 1,
      alerts: [{ cause: 'missing', severity: 'critical', started: '2024-01-17T09:35:00-05:00', resolved: null }],
    });
  });

  it('is due only up to a time given in --until', () => {
    expect(gate(cutShort, '--until', '2024-01-17 09:35').status).toBe(0);
    expect(gate(cutShort, '--until', '2024-01-17 09:45').status).toBe(1);
  });

  it('is followed by those up to a date given in --until', () => {
    expect(gate(sound, '--until', '2024-01-17').status).toBe(0);
    expect(gate(sound, '--until', '2024-01-18').alerts).toMatchObject([{ started: '2024-01-18T09:30:00-05:00' }]);
  });

  it('cannot be set by an --until that is no time', () => {
    const run = feedwatch(['check', sound, '--until', 'yesterday', '--out', scratch()]);
    expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining('--until: write a date') });
  });
});

describe('data that could not be checked fails', () => {
  it.each([240, 315])('when most rows are out of session, being %i minutes late', (minutes) => {
    const { status, alerts } = gate(written(restamp(feed, {}, minutes)));
    expect(status).toBe(1);
    expect(alerts).toMatchObject([{ cause: 'clock' }]);
  });

  it('when a whole stock is out of session', () => {
    expect(gate(written(restamp(feed, { entities: [one] }, -9 * 60)))).toMatchObject({
      status: 1,
      alerts: [{ kind: 'out-of-session', entities: [one] }],
    });
  });

  it("but not for an exchange's extended hours", () => {
    const early = restamp({ records: feed.records.filter(({ tick }) => tick % 390 < 240) }, feed, -240);
    const { status, summary } = gate(written({ records: [...early.records, ...feed.records] }));
    expect([status, summary.outOfSession]).toEqual([0, early.records.length]);
  });

  it("when the newest day's file holds a vendor's error", () => {
    const folder = written(feed, daily);
    writeFileSync(join(folder, one, '2024-01-18.csv'), 'error,message\n429,rate limit exceeded\n');
    expect(gate(folder)).toMatchObject({ status: 1, alerts: [{ cause: 'missing' }] });
  });

  it("when a stock's file is only a header", () => {
    const folder = written(feed);
    writeFileSync(join(folder, `${one}.csv`), 'time,open,high,low,close,volume\n');
    expect(gate(folder)).toMatchObject({ status: 1, alerts: [{ kind: 'files', cause: 'unreadable' }] });
  });
});

describe('a column', () => {
  const adjusted = spoil(feed, {}, ({ close }) => ({ adjusted: close }));

  it.each([
    ['added', spoil(feed, { from: LAST }, () => ({ trades: 7 })), 'column trades is new'],
    ['dropped', spoil(adjusted, { from: LAST }, () => ({ adjusted: undefined })), 'column adjusted is gone'],
    [
      'renamed',
      spoil(feed, { from: LAST }, ({ volume }) => ({ volume: undefined, lots: volume })),
      'volume is now lots',
    ],
  ])('that is %s is one alert, which names it', (_, changed, text) => {
    expect(gate(written(changed, daily)).alerts).toMatchObject([
      { cause: 'schema', summary: expect.stringContaining(text) },
    ]);
  });

  it('that a file lacks leaves its other columns checked', () => {
    const lacking = spoil(feed, { entities: [one], from: LAST }, () => ({ volume: undefined }));
    const { glitches } = gate(
      written(
        spoil(lacking, { from: LAST + 60, to: LAST + 61 }, () => ({ low: -1 })),
        daily,
      ),
    );
    expect(glitches).toContainEqual(expect.objectContaining({ entity: one, field: 'low', observed: '-1' }));
  });
});

it('bars that return after 38 days follow an outage, and are kept by check and by repair', () => {
  const back = restamp(
    { records: feed.records.filter(({ tick }) => tick >= LAST && tick < LAST + 5) },
    feed,
    40 * 1440,
  );
  const folder = written({ records: [...feed.records, ...back.records] });
  const { summary, alerts } = gate(folder, '--until', '2024-02-26 09:35');
  expect(summary).toMatchObject({ rejected: 0, accepted: feed.records.length + back.records.length });
  expect(alerts).toMatchObject([{ cause: 'missing', severity: 'critical' }]);
  const out = join(scratch(), 'clean');
  expect(feedwatch(['repair', folder, '--out', out]).status).toBe(0);
  expect(readFileSync(join(out, 'data', `${one}.csv`), 'utf8')).toContain('2024-02-26');
});

it("alerts.jsonl holds each message in order, as the topic's JSON", () => {
  const { out, alerts } = gate(written(spoil(feed, { from: LAST + 60, to: LAST + 70 }, () => null)));
  const lines = readFileSync(join(out, 'alerts.jsonl'), 'utf8').trim().split('\n');
  const shared = { format: 1, key: alerts[0].id, incident: { cause: 'missing' } };
  expect(lines.map((line) => JSON.parse(line)).filter(({ time }) => time >= '2024-01-17')).toMatchObject([
    { ...shared, phase: 'opened', time: '2024-01-17T10:30:00-05:00' },
    { ...shared, phase: 'resolved' },
    { phase: 'digest' },
  ]);
});
