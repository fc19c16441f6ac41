import { ScanCommand } from '@aws-sdk/client-dynamodb';
import { describe, expect, it } from 'vitest';
import { Feed } from '../../lib/feed/feed.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { DAY, HOUR, MINUTE } from '../../lib/feed/time.js';
import { driveClock } from '../../lib/runtime/clock.js';
import { hours } from '../../lib/runtime/hourly/hours.js';
import { addOverride } from '../../lib/runtime/overrides.js';
import { readReportData } from '../../lib/runtime/results/read.js';
import { seal } from '../../lib/runtime/seal/seal.js';
import { alone } from '../../lib/runtime/store/items.js';
import { Busy } from '../../lib/runtime/store/lease.js';
import { Random } from '../../lib/simulate/random.js';
import { checkLocally, HISTORY_SESSIONS, liveStack, play, Scenario, sealTime, sorted } from './support/scenario.js';
import { Stack, useEmulator } from './support/stack.js';

useEmulator();

const outage = { faults: [{ kind: 'outage', session: -2, at: '09:40', minutes: 10 }] };
const scenario = new Scenario(outage);
const [first, second] = scenario.live;
const phases = (stack) => stack.alerts.map(({ phase, incident }) => `${incident.kind} ${phase}`);
const withSettings = (more) => new Feed(resolveSettings(scenario.simulation.settings, more), scenario.feed.table);

describe('a deploy in mid-session', () => {
  it('keeps what was learned and the open incident when a threshold and a rule change', async () => {
    const stack = await liveStack(scenario);
    await play(stack, scenario, first, 0, 15);
    expect(phases(stack)).toEqual(['outage opened']);
    const rules = [{ name: 'small', field: 'volume', between: [0, 1e12] }];
    stack.deploy(withSettings({ adaptive: { falseFlagsPer1000: 0.5 }, rules, deploy: { shards: 5 } }));
    await play(stack, scenario, first, 15);
    await play(stack, scenario, second);
    expect(phases(stack)).toEqual(['outage opened', 'outage resolved']);
    expect((await stack.status()).entities.filter(({ warmingUp }) => warmingUp)).toEqual([]);
  });

  it.each([
    ['an early close', { earlyClose: { [first.date]: '09:33' } }],
    ['a closure', { closed: [first.date] }],
  ])(
    'goes on to the next session when the calendar gains %s, and accounts for the rows that were waiting',
    async (_, calendar) => {
      const stack = await liveStack(scenario);
      await play(stack, scenario, first, 0, 5);
      const { key, body, uploaded } = scenario.minute(first.starts[5]);
      await stack.upload(key, body, uploaded);
      stack.deploy(withSettings({ calendar }));
      await stack.tick(first.starts[8]);
      await play(stack, scenario, second);
      await stack.tick();
      expect(await stack.status()).toMatchObject({
        learnedThrough: second.day,
        totals: { outOfSession: body.split('\n').length - 2 },
      });
    },
  );
});

describe('alerts', () => {
  it('are recorded and not sent in shadow mode', async () => {
    const stack = await liveStack(new Scenario({ ...outage, settings: { deploy: { shadow: true } } }));
    await play(stack, scenario, first);
    expect(stack.published).toEqual([]);
    const recorded = (await stack.results('alerts')).map(({ phase, sent }) => `${phase} ${sent}`);
    expect(recorded.sort()).toEqual(['digest false', 'opened false', 'resolved false']);
  });

  it('wait while the topic fails, and sealing goes on', async () => {
    const stack = await liveStack(scenario);
    stack.cloud = stack.lambda((command, send) =>
      command.input.TopicArn ? Promise.reject(new Error('no topic')) : send(command),
    );
    await expect(play(stack, scenario, first, 0, 15)).rejects.toThrow('no topic');
    await expect(play(stack, scenario, first, 15, 28)).rejects.toThrow('no topic');
    stack.deploy(scenario.feed);
    expect((await stack.status()).sealedTo).toBe(first.starts[28]);
    await stack.tick();
    expect(phases(stack)).toEqual(['outage opened', 'outage resolved']);
    const [{ Message, MessageAttributes }] = stack.published;
    expect(MessageAttributes.severity.StringValue).toBe('critical');
    expect(JSON.parse(Message).email).toContain(
      `Report: https://console.aws.amazon.com/s3/buckets/${stack.resources.resultsBucket}?`,
    );
  });

  it.each([
    ['muted', 'fail'],
    ['expected', 'pass'],
  ])('stop with the next tick once %s, and the verdict is %s', async (kind, verdict) => {
    const stack = await liveStack(scenario);
    await play(stack, scenario, first, 0, 10);
    const window = { reason: 'maintenance', from: first.starts[10], to: first.starts[25] };
    await addOverride(stack.cloud, kind, window);
    expect((await stack.status()).overrides[kind]).toEqual([window]);
    await play(stack, scenario, first, 10);
    expect(stack.alerts).toEqual([]);
    expect((await stack.results('verdicts')).at(-2).verdict).toBe(verdict);
  });
});

describe('results', () => {
  it('give each hour a verdict, and each session a report and counts that add up', async () => {
    const stack = await liveStack(scenario);
    await play(stack, scenario, first);
    await stack.upload('bars/again.csv', scenario.minute(first.starts[0]).body);
    await play(stack, scenario, second, 0, 5);
    const digests = await readReportData(stack.cloud, first.date, second.date);
    expect(digests.map(({ series }) => series.arrivals.filter((count) => count !== null).length)).toEqual([41, 5]);
    await play(stack, scenario, second, 5);

    const verdicts = await stack.results('verdicts');
    expect(verdicts[0]).toMatchObject({ verdict: 'unknown', reason: 'The monitor is warming up.' });
    const [broken, sound] = verdicts.slice(-4);
    expect(broken).toMatchObject({
      hour: `${first.date}T09:00:00-04:00`,
      verdict: 'fail',
      incidents: [{ kind: 'outage' }],
    });
    expect(broken.entities.length).toBeGreaterThan(4);
    expect(sound).toMatchObject({ verdict: 'pass', entities: [] });
    const reports = await stack.results('reports');
    expect(reports).toHaveLength(HISTORY_SESSIONS + 2);
    expect(reports.at(-2)).toContain('<html');
    const summaries = await stack.results('summaries');
    expect(summaries[0].rows + summaries[1].rows).toBe((await stack.status()).totals.rows);
  });

  it('take in a reference that lands after the close, once, and then its correction', async () => {
    const stack = await liveStack(scenario);
    await play(stack, scenario, first);
    const high = Math.max(...scenario.bars[HISTORY_SESSIONS][1].map((bar) => bar.high));
    const low = Math.min(...scenario.bars[HISTORY_SESSIONS][1].map((bar) => bar.low));
    const reference = async (key, value) => {
      stack.time += HOUR;
      await stack.upload(key, `symbol,date,high,low\n${scenario.ids[1]},${first.date},${value},${low}\n`);
      await stack.execute();
      const mismatches = (await stack.results('glitches')).filter(({ type }) => type === '4');
      return [mismatches.map(({ entity, field }) => `${entity} ${field}`), (await stack.results('hours')).at(-1).g4];
    };
    expect(await reference('reference/a.csv', 1.1 * high)).toEqual([[`${scenario.ids[1]} high`], '1']);
    expect(await reference('reference/b.csv', 1.1 * high)).toEqual([[`${scenario.ids[1]} high`], '1']);
    expect(await reference('reference/c.csv', high)).toEqual([[], '0']);
  });
});

it('gives a feed that never closes the findings of a local check, across midnights and under a stored clock', async () => {
  const fields = { load: {}, mode: { type: 'category' } };
  const rules = [{ name: 'known-mode', field: 'mode', oneOf: ['on', 'off'] }];
  const feed = new Feed(
    resolveSettings({
      period: '1h',
      timezone: 'Europe/Berlin',
      fields,
      rules,
      warmUpSessions: 2,
      detector: 'fit',
      deploy: { clock: 'stored', shards: 2 },
    }),
  );
  // The clocks go back on the fifth day.
  const start = Date.parse('2024-10-23T00:00+02:00');
  const random = new Random(1);
  const files = Array.from({ length: 6 * 24 + 1 }, (_, hour) => {
    const line = (name) =>
      `${name},${new Date(start + hour * HOUR).toISOString()},${hour === 130 && name === 'a' ? 1e7 : random.integer(90, 110)},${hour === 70 ? `odd ${name}` : 'on'}\n`;
    return { key: `${hour}.csv`, body: `entity,time,load,mode\n${['a', 'b', 'c'].map(line).join('')}` };
  });
  const stack = await Stack.create(feed);
  const tick = async () => {
    const output = await seal(stack.cloud);
    if (stack.started) await stack.execute();
    return output;
  };
  await driveClock(stack.cloud, start, tick);
  await stack.deliver(await Promise.all(files.map(({ key, body }) => stack.put(key, body))));
  await driveClock(stack.cloud, start + 6 * DAY + HOUR + MINUTE, tick);

  const local = await checkLocally(feed, files);
  expect(local.glitches.map(({ observed }) => observed)).toEqual(expect.arrayContaining(['odd a', '10000000']));
  for (const kind of ['glitches', 'hours']) expect(sorted(await stack.results(kind))).toEqual(sorted(local[kind]));
  expect(await stack.results('verdicts')).toHaveLength(files.length);

  // Only what was learned, and the baselines that the five held sessions began with, stay for good.
  const { Items } = await stack.dynamo.send(new ScanCommand({ TableName: stack.resources.table }));
  const lasting = Items.filter(({ expires }) => !expires).map(({ pk }) => pk.S);
  expect(lasting.filter((pk) => !pk.startsWith('blob/')).sort()).toEqual([
    'clock',
    'hourly',
    'progress',
    'seal',
    'watermark',
  ]);
  expect(lasting.filter((pk) => pk.includes('/model/'))).toHaveLength(12);
  expect(Items.filter(({ pk }) => /^(in|out)box/.test(pk.S))).toEqual([]);
});

it('carries on from the sealed records alone once a checkpoint has expired', async () => {
  const stack = await liveStack(scenario);
  const files = await play(stack, scenario, first, 0, 22);
  const { Items } = await stack.dynamo.send(new ScanCommand({ TableName: stack.resources.table }));
  const checkpoints = Items.filter(({ pk }) => /^blob\/[^/]+\/state\//.test(pk.S));
  expect(checkpoints).toHaveLength(1);
  await stack.cloud.store.delete([alone(checkpoints[0].pk.S)]);
  stack.deploy(scenario.feed);
  files.push(...(await play(stack, scenario, first, 22)));
  expect(sorted(await stack.results('glitches'))).toEqual(
    sorted((await checkLocally(scenario.feed, [...scenario.history, ...files])).glitches),
  );
});

it('never scores with the window state that a warm Lambda kept while another one sealed', async () => {
  const stack = await liveStack(scenario);
  const lambdas = [stack.lambda(), stack.lambda()];
  const files = [];
  for (let from = 0; from < first.periods; from += 4) {
    stack.cloud = lambdas.reverse()[0];
    files.push(...(await play(stack, scenario, first, from, Math.min(first.periods, from + 4))));
  }
  const local = await checkLocally(scenario.feed, [...scenario.history, ...files]);
  expect(sorted(await stack.results('glitches'))).toEqual(sorted(local.glitches));
});

it('keeps a second execution from writing results until the first is done, or has been dead for 11 minutes', async () => {
  const stack = await liveStack(scenario);
  await play(stack, scenario, first, 0, 29);
  stack.time = sealTime(first.starts[29]);
  await seal(stack.cloud);
  // The first never gets past its first write to the bucket.
  await new Promise((writing) =>
    hours(stack.lambda((command, send) => (command.input.Bucket ? new Promise(writing) : send(command)))),
  );
  await expect(stack.execute()).rejects.toThrow(Busy);
  stack.time += 11 * MINUTE;
  await stack.execute();
  expect((await stack.results('verdicts')).at(-1).hour).toBe(`${first.date}T09:00:00-04:00`);
});
