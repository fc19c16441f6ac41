// One session of a deployed feed, in order: each test goes on from the one before.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CreateSecretCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { StartExecutionCommand } from '@aws-sdk/client-sfn';
import { SendMessageCommand } from '@aws-sdk/client-sqs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { DAY, dayOf, MINUTE, minuteOf } from '../../lib/feed/time.js';
import type { AlertJson } from '../../lib/report/alerts.js';
import { DeployedFeed, invoke } from '../../scripts/emulator/deployed-feed.js';
import { until } from '../../scripts/emulator/until.js';
import { loopbackServer } from '../notify/server.js';
import { alarmEvent } from '../runtime/alarm-event.js';
import { check } from '../support/command.js';
import { filesOf, loadBars, STOCKS } from './bars.js';
import { writeFiles } from './files.js';
import { allows, callersOf } from './permissions.js';
import { comparable, lambdasOf, rowsIn, runAs, useEmulator } from './stack.js';

const emulator = useEmulator();
const { folder } = emulator;

const bars = loadBars();
const { date } = bars.at(-1);
const stocks = [...new Set(bars.map(({ stock }) => stock))];
// The planted fault: for ten minutes, half of the stocks are priced in cents.
const faulty = stocks.slice(0, STOCKS / 2);
const today = bars.filter((bar) => bar.date === date);
for (const bar of today) {
  if (faulty.includes(bar.stock) && bar.clock >= '10:20' && bar.clock < '10:30') {
    bar.values = bar.values.map((value, i) => (i < 4 ? Number((value * 100).toFixed(2)) : value));
  }
}
const between = (from, to) => today.filter(({ clock }) => clock >= from && clock < to);
const history = filesOf(
  bars.filter((bar) => bar.date < date),
  ({ stock }) => `history/${stock}.csv`,
);
const opening = filesOf(between('09:30', '10:00'), ({ clock }) => `bars/${clock.replace(':', '')}.csv`);
const hour = filesOf(between('10:00', '11:00'), ({ clock, stock }) => `bars/${clock.replace(':', '')}/${stock}.csv`);
// The feed is dead from 14:00 to 14:20, and again from 15:00 to 15:10.
const rest = filesOf(
  [...between('11:00', '14:00'), ...between('14:20', '15:00'), ...between('15:10', '24:00')],
  () => 'bars/rest of the day+.csv',
);

let feed: DeployedFeed;
let slack: Awaited<ReturnType<typeof loopbackServer>>;
let local: ReturnType<typeof check>;
const at = (clock) => feed.cloud.feed.zone.instantOf(dayOf(date) * DAY + minuteOf(clock) * MINUTE);
const viewer = (...args) => runAs('Viewer', ...args, '--feed', 'bars');
const operator = (...args) => runAs('Operator', ...args, '--feed', 'bars');
const opened = async () => (await feed.alerts()).filter(({ phase }) => phase === 'opened');

beforeAll(async () => {
  slack = await loopbackServer();
  await new SecretsManagerClient({}).send(new CreateSecretCommand({ Name: 'bars/slack', SecretString: slack.url }));
  const config = await emulator.deploy({
    name: 'bars',
    deploy: { clock: 'stored', prefix: 'bars/', slack: { secretName: 'bars/slack', minimumSeverity: 'critical' } },
  });
  feed = await DeployedFeed.open('bars');
  writeFiles(folder, [...history, ...opening, ...hour, ...rest]);
  await runAs('Backfill', 'backfill', join(folder, 'history'), '--feed', 'bars');
  await feed.tickAt(at('09:30'));
  local = check(join(folder, 'history'), join(folder, 'bars'), '--config', config);
});
afterAll(() => slack?.close());

describe('an hour of files, one for each stock and minute, with a fault', () => {
  let alerts: AlertJson[];
  beforeAll(async () => {
    await feed.upload(opening);
    await feed.sealTo(at('10:00'));
    for (let minute = 0; minute < 60; minute += 5) {
      const now = at('10:00') + minute * MINUTE;
      await feed.upload(hour.filter(({ key }) => Math.floor(Number(key.slice(7, 9)) / 5) * 5 === minute));
      await feed.sealTo(now + 5 * MINUTE);
    }
    alerts = await feed.alerts();
  });

  it('raises one alert and one all-clear on the topic', () => {
    expect(hour.length).toBeGreaterThan(2500);
    expect(alerts.map(({ phase }) => phase)).toEqual(['opened', 'resolved']);
    const [{ incident }] = alerts;
    expect(incident.started).toContain(`${date}T10:20`);
    expect(faulty).toEqual(expect.arrayContaining(incident.entities));
    expect(incident.entities.length).toBeGreaterThan(20);
    expect(local.alerts.map(({ id }) => id)).toContain(incident.id);
  });

  it('finds the glitches and SD(t) that `feedwatch check` finds', async () => {
    const expected = local.glitches.filter(({ detected }) => detected > date && detected < `${date}T11`);
    expect(expected.length).toBeGreaterThan(20);
    expect(comparable(await rowsIn(feed.cloud, 'glitches', date))).toEqual(comparable(expected, folder));
    const hours = await rowsIn(feed.cloud, 'hours', date);
    expect(hours).toEqual(local.hours.filter(({ hour }) => hour > date).slice(0, 2));
    expect(Number(hours[1].distortion)).toBeGreaterThan(Number(hours[1].high));
  });

  it('posts the alert to Slack', async () => {
    await until('Slack', async () => slack.posts.length >= 2);
    expect(slack.posts.map(({ message }) => message.text).sort()).toEqual(
      alerts.map(({ headline }) => `[bars] ${headline}`).sort(),
    );
  });
});

describe('whoever is on call', () => {
  it('gets a report on today so far', async () => {
    await feed.upload(rest);
    await feed.sealTo(at('11:30'));
    const out = join(folder, 'today.html');
    expect(await viewer('report', '--out', out)).toContain(`1 session, ${date} to ${date}`);
    const [, text] = /<noscript>(.*)<\/noscript>/s.exec(readFileSync(out, 'utf8'));
    expect(text).toContain(`${date} 10:20 critical`);
    // The half hour since the last hourly step is in it.
    const records = new Set(between('09:30', '11:30').map(({ stock, clock }) => stock + clock)).size;
    expect(text).toContain(`${records.toLocaleString('en-US')} bars`);
  });

  it('is alerted within 3 minutes of when a dead feed was first due', async () => {
    await feed.sealTo(at('14:00'));
    await feed.alerts();
    // Ticks come on the minute, so this is the last one in time.
    const due = at('14:01') + 15_000;
    await feed.tickAt(Math.floor((due + 3 * MINUTE) / MINUTE) * MINUTE);
    expect(await opened()).toMatchObject([
      { severity: 'critical', incident: { started: expect.stringContaining('T14:00') } },
    ]);
  });

  it('sees the watermark, the warm-up, the open incident and the worst stocks', async () => {
    const text = await viewer('status');
    expect(text).toMatch(new RegExp(`Sealed to +${date} 14:03 America/New_York, up to date`));
    expect(text).toMatch(/Learned +through [\d-]+; \d+ of 50 stocks warming up/);
    expect(text).toMatch(/Open incidents +critical: .* since [\d-]+ 14:00/);
    expect(text).toMatch(/Worst stocks +\S+: \d+ glitches in/);
  });

  it('mutes an outage without a deploy, and is alerted once the mute is ended', async () => {
    await feed.sealTo(at('15:00'));
    await feed.alerts();
    await operator('mute', 'vendor maintenance', '--for', '2h');
    await feed.sealTo(at('15:05'));
    expect(await opened()).toEqual([]);
    expect(await viewer('status')).toMatch(
      /Not alerted\. Muted: vendor maintenance.*Muted +vendor maintenance \(all stocks/s,
    );
    await operator('mute', 'vendor maintenance', '--end');
    await feed.sealTo(at('15:06'));
    expect(await opened()).toHaveLength(1);
  });

  it('records an expectation', async () => {
    await operator('expect', 'a split', '--from', `${date} 18:00`, '--for', '1d', '--entity', stocks[0]);
    const { expected, muted } = JSON.parse(await viewer('status', '--json'));
    expect(expected).toMatchObject([
      { reason: 'a split', from: expect.stringContaining('T18:00'), entities: [stocks[0]] },
    ]);
    expect(muted).toEqual([]);
  });

  it('sends dead letters round again', async () => {
    const { sqs, resources } = feed.cloud;
    // An event for a file that is gone by the time it is read.
    const object = { key: 'bars/gone.csv', size: 10, eTag: 'gone' };
    const event = {
      eventName: 'ObjectCreated:Put',
      eventTime: new Date().toISOString(),
      s3: { bucket: { name: resources.watchedBucket }, object },
    };
    const letter = { QueueUrl: feed.deployment.deadLetters[0].from, MessageBody: JSON.stringify({ Records: [event] }) };
    for (let copy = 0; copy < 60; copy++) await sqs.send(new SendMessageCommand(letter));
    expect(await viewer('status')).toMatch(/Dead letters +uploads: 60;/);
    expect(await operator('redrive')).toContain('uploads: sent 60 dead letters back');
    await feed.drained();
    await feed.sealTo(at('16:01'));
    expect(await viewer('status')).toMatch(/Dead letters +none/);
    expect((await rowsIn(feed.cloud, 'glitches', date)).filter(({ file }) => file === object.key)).toHaveLength(1);
  });

  it('gets the digest at the close, and a report on any range of dates', async () => {
    expect((await feed.alerts()).map(({ phase }) => phase)).toContain('digest');
    const out = join(folder, 'range.html');
    expect(await viewer('report', '--from', bars[0].date, '--out', out)).toContain(
      `9 sessions, ${bars[0].date} to ${date}`,
    );
    await expect(viewer('report', '--to', '2001-01-01')).rejects.toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`It has some from ${bars[0].date}`),
    });
  });

  it('has a reference that comes after the close cross-checked by the next execution', async () => {
    const line = (stock, factor) => {
      const values = today.filter((bar) => bar.stock === stock).map((bar) => bar.values);
      return [
        stock,
        date,
        factor * Math.max(...values.map((one) => one[1])),
        Math.min(...values.map((one) => one[2])),
      ].join();
    };
    const [wrong, right] = stocks.slice(-2);
    const body = ['symbol,date,high,low', line(wrong, 1.5), line(right, 1)].join('\n');
    await feed.upload([{ key: 'reference/daily.csv', body }]);
    const { sfn, resources } = feed.cloud;
    await sfn.send(new StartExecutionCommand({ stateMachineArn: resources.stateMachineArn }));
    const found = await until('the cross-check', async () => {
      const rows = (await rowsIn(feed.cloud, 'glitches', date)).filter((row) => row.check === 'reference');
      return rows.length > 0 && rows;
    });
    expect(found).toMatchObject([{ entity: wrong, type: '4' }]);
  });

  it('proves the wiring with a test alert, which Slack gets only at its own severity', async () => {
    expect(await operator('test-alert', '--severity', 'info')).toContain('deploy.slack: not sent');
    await operator('test-alert');
    expect((await opened()).map(({ severity }) => severity)).toEqual(['info', 'critical']);
    const tests = () => slack.posts.map(({ message }) => message.text).filter((text) => text.includes('a test'));
    await invoke(feed.deployment.sealFunction);
    await until('Slack', async () => tests().length >= 2);
    expect(
      tests()
        .map((text) => text.split(':')[0])
        .sort(),
    ).toEqual(['[bars] Critical', '[bars] Recovered']);
  });

  it("hears of the monitor's own alarms", async () => {
    const relay = (await lambdasOf('bars')).find(({ Description }) => Description.includes('alarms'));
    await invoke(relay.FunctionName, alarmEvent('OK', 'ALARM'));
    expect(await opened()).toMatchObject([{ headline: 'Critical: An upload has waited' }]);
  });

  it('is told when no such feed is deployed', async () => {
    await expect(runAs('', 'status', '--feed', 'other')).rejects.toMatchObject({
      code: 2,
      stderr: expect.stringContaining('No feed named "other"'),
    });
  });
});

// Calls can be recorded only in an emulator that the test started.
describe.skipIf(process.env.AWS_ENDPOINT_URL)('the deployed policies', () => {
  let callers: Awaited<ReturnType<typeof callersOf>>;
  beforeAll(async () => {
    callers = await callersOf(await lambdasOf('bars'), 'bars', emulator.calls());
  });

  it('allow every call that each Lambda and command made', () => {
    expect(callers).toHaveLength(9);
    for (const { name, statements, needs } of callers) {
      expect(needs.length, name).toBeGreaterThan(0);
      expect(
        needs.filter((need) => !allows(statements, need)),
        name,
      ).toEqual([]);
    }
  });

  it('grant no action that went unused, but for those that AWS itself needs', () => {
    // Lambda writes the log and polls the queue. Listing turns a 403 into a 404. Only a versioned bucket has versions.
    const unrecorded =
      /^logs:|^sqs:(ReceiveMessage|DeleteMessage|GetQueueAttributes)$|^s3:(ListBucket|GetObjectVersion)$/;
    const unused = callers
      .filter(({ isLambda }) => isLambda)
      .flatMap(({ name, statements, needs }) =>
        statements
          .flatMap(({ Action }) => Action)
          .filter((action) => !unrecorded.test(action) && !needs.some((need) => need.action === action))
          .map((action) => `${name} ${action}`),
      );
    // The hourly step alerts only on what no minute revealed, and this session has nothing of the kind.
    expect(unused.filter((grant) => !/HoursFunction.* sns:Publish/.test(grant))).toEqual([]);
  });

  it('let a viewer change nothing, and an operator nothing that was learned', () => {
    const [viewer, operator, backfill] = ['Viewer', 'Operator', 'Backfill'].map((policy) =>
      callers.find(({ name }) => name === policy),
    );
    const writes = ({ needs }) => needs.filter(({ action }) => /Put|Write|Send|Delete|Publish/.test(action));
    expect(writes(operator).filter((need) => allows(viewer.statements, need))).toEqual([]);
    expect(writes(backfill).length).toBeGreaterThan(0);
    expect(writes(backfill).filter((need) => allows(operator.statements, need))).toEqual([]);
  });
});
