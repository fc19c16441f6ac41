// A feed that is not about stocks, in a bucket that existed before, watched by two stacks of one account.
import { join } from 'node:path';
import {
  CreateBucketCommand,
  GetBucketNotificationConfigurationCommand,
  PutBucketNotificationConfigurationCommand,
  S3Client,
} from '@aws-sdk/client-s3';
import { CreateTopicCommand, SNSClient } from '@aws-sdk/client-sns';
import { beforeAll, expect, it } from 'vitest';
import { DAY, dateOf, dayOf, HOUR } from '../../lib/feed/time.js';
import { readResults } from '../../lib/runtime/results/read.js';
import { DeployedFeed } from '../../scripts/emulator/deployed-feed.js';
import { check } from '../support/command.js';
import { writeFiles } from './files.js';
import { comparable, rowsIn, runAs, useEmulator } from './stack.js';

const emulator = useEmulator();
const Bucket = 'city-counters';
const FIRST = dayOf('2024-05-06');
const DAYS = 5;
const [firstDate, lastDate] = [dateOf(FIRST), dateOf(FIRST + DAYS - 1)];

/** A day of 12 bicycle counters, hour by hour. On the last day, none reports from 09:00 to 13:00. */
function dayFile(day) {
  const lines = [];
  for (let hour = 0; hour < 24; hour++) {
    if (day === DAYS - 1 && hour >= 9 && hour < 13) continue;
    for (let counter = 1; counter <= 12; counter++) {
      const noise = Math.sin(7919 * (counter + 13 * hour + 317 * day)) / 10;
      const bikes = Math.round((20 + counter) * (2 - Math.cos((hour / 12) * Math.PI)) * (1 + noise));
      const time = new Date((FIRST + day) * DAY + hour * HOUR).toISOString();
      const battery = counter === 3 && hour === 20 ? 5 : 80;
      lines.push(JSON.stringify({ counter: `bridge-${counter}`, time, bikes, battery }));
    }
  }
  return { key: `counts/day=${dateOf(FIRST + day)}/all.jsonl`, body: lines.join('\n') };
}
const files = Array.from({ length: DAYS }, (_, day) => dayFile(day));

const settingsOf = (name, deploy) => ({
  name,
  words: { entity: 'counter', record: 'reading' },
  period: '1h',
  timezone: 'UTC',
  calendar: 'always',
  warmUpSessions: 2,
  input: { entity: { column: 'counter' } },
  fields: { bikes: { type: 'integer', min: 0 }, battery: { behaves: 'other', min: 10 } },
  deploy: { clock: 'stored', prefix: 'counts/', shards: 2, ...deploy },
});

let live: DeployedFeed;
let shadow: DeployedFeed;
let local: ReturnType<typeof check>;
let notifications: object;
const s3 = () => new S3Client({});
const readNotifications = async () => {
  const { $metadata, ...configuration } = await s3().send(new GetBucketNotificationConfigurationCommand({ Bucket }));
  return configuration;
};
const sealBothTo = (time) => Promise.all([live, shadow].map((feed) => feed.sealTo(time)));

beforeAll(async () => {
  const { TopicArn } = await new SNSClient({}).send(new CreateTopicCommand({ Name: 'uploads' }));
  await s3().send(new CreateBucketCommand({ Bucket }));
  const NotificationConfiguration = {
    EventBridgeConfiguration: {},
    TopicConfigurations: [{ TopicArn, Events: ['s3:ObjectCreated:*'] }],
  };
  await s3().send(new PutBucketNotificationConfigurationCommand({ Bucket, NotificationConfiguration }));
  notifications = await readNotifications();

  const [config] = await Promise.all([
    emulator.deploy(settingsOf('bikes', { bucket: { name: Bucket } })),
    emulator.deploy(settingsOf('trial', { bucket: { name: Bucket, topicArn: TopicArn }, shadow: true })),
  ]);
  [live, shadow] = await Promise.all(['bikes', 'trial'].map(DeployedFeed.open));
  await sealBothTo(FIRST * DAY - HOUR);
  await live.upload([...files, { key: 'invoices/may.csv', body: 'not,a\nfeed,file' }]);
  await shadow.drained();
  await sealBothTo((FIRST + DAYS - 1) * DAY + 12 * HOUR);

  writeFiles(emulator.folder, files);
  local = check(join(emulator.folder, 'counts'), '--config', config);
});

const statusOf = async (name) => JSON.parse(await runAs('', 'status', '--json', '--feed', name));

it('keeps what it learned and its open incident through a deploy in mid-session', async () => {
  const before = await statusOf('bikes');
  expect(before).toMatchObject({
    learnedThrough: dateOf(FIRST + DAYS - 2),
    openIncidents: [{ cause: 'invalid' }, { cause: 'missing', severity: 'critical' }],
  });
  await emulator.deploy({
    ...settingsOf('bikes', { bucket: { name: Bucket } }),
    distortion: { suspectAbovePercent: 0 },
  });
  const after = await statusOf('bikes');
  expect(after.entities.filter(({ suspect }) => suspect)).not.toEqual([]);
  expect({ ...after, entities: [] }).toEqual({ ...before, entities: [] });
  await sealBothTo((FIRST + DAYS) * DAY);
});

it('alerts on what `feedwatch check` alerts on, in its own words', async () => {
  const alerts = (await live.alerts()).filter(({ phase }) => phase === 'opened');
  expect(alerts.map(({ incident }) => incident.id)).toEqual(local.alerts.map(({ id }) => id));
  expect(alerts.at(-1).incident.started).toBe(`${lastDate}T09:00:00+00:00`);
  expect(alerts.at(-1).headline).toMatch(/counter|reading/);
});

it('finds the same glitches, hours and counts, through EventBridge and through a topic', async () => {
  expect(local.glitches.filter(({ field }) => field === 'battery')).toHaveLength(DAYS);
  for (const { cloud } of [live, shadow]) {
    expect(comparable(await rowsIn(cloud, 'glitches', firstDate, lastDate))).toEqual(
      comparable(local.glitches, emulator.folder),
    );
    expect(await rowsIn(cloud, 'hours', firstDate, lastDate)).toEqual([...local.hours]);
    const { totals } = await statusOf(cloud.feed.settings.name);
    expect(local.summary).toMatchObject(totals);
  }
});

it('records alerts and sends none in shadow mode', async () => {
  const recorded = (await readResults(shadow.cloud, 'alerts', lastDate, lastDate)).map((bytes) => JSON.parse(bytes));
  expect(recorded).toContainEqual(expect.objectContaining({ phase: 'opened', severity: 'critical', sent: false }));
  expect(await shadow.alerts()).toEqual([]);
});

it("leaves the bucket's notifications as they were", async () => {
  expect(await readNotifications()).toEqual(notifications);
});
