import { gzipSync } from 'node:zlib';
import { DeleteObjectCommand, PutBucketVersioningCommand } from '@aws-sdk/client-s3';
import { describe, expect, it } from 'vitest';
import { HOUR, MINUTE } from '../../lib/feed/time.js';
import { MAX_UPLOAD_BYTES } from '../../lib/runtime/ingest/buffer.js';
import { checkLocally, liveStack, play, Scenario, sealTime, sorted } from './support/scenario.js';
import { Stack, useEmulator } from './support/stack.js';

useEmulator();

const scenario = new Scenario();
const [first, second] = scenario.live;
const upload = (stack, { key, body, uploaded }, time = uploaded) => stack.upload(key, body, time);
const ofChecks = (rows, ...checks) => rows.filter(({ check }) => checks.includes(check));
const balanced = ({ rows, files: _, ...parts }) => Object.values(parts).reduce((sum, part) => sum + part) === rows;
const opened = (stack) => stack.alerts.filter(({ phase }) => phase === 'opened');

describe('after a seal', () => {
  it.each([
    ['minutes', first, 10],
    ['a day', second, 1],
  ])('tells late, duplicate, restated and redelivered bars apart %s later', async (_, session, period) => {
    const stack = await liveStack(scenario);
    await play(stack, scenario, first, 0, 3);
    const start = first.starts[3];
    const original = await upload(stack, scenario.minute(start, [1, 2, 3, 4, 5, 6, 7]));
    await play(stack, scenario, first, 4, session === first ? period : undefined);
    if (session === second) await play(stack, scenario, second, 0, period);
    const before = (await stack.status()).totals;

    const louder = (bar) => ({ ...bar, volume: bar.volume + 1 });
    const files = [
      [[0], 'late'],
      [[0], 'late-again'],
      [[1], 'same'],
      [[2], 'other', louder],
    ];
    const messages = [];
    for (const [i, file] of files.entries())
      messages.push(await upload(stack, scenario.minute(start, ...file), stack.time + i));
    await stack.deliver([original]);
    await stack.tick();
    await stack.deliver([original, ...messages]);
    await stack.tick();

    const { totals } = await stack.status();
    expect(totals).toEqual({
      ...before,
      files: before.files + 4,
      rows: before.rows + 4,
      late: 1,
      duplicate: 2,
      restated: 1,
    });
    await play(stack, scenario, session, period);
    const brief = (rows) =>
      ofChecks(rows, 'late', 'duplicate', 'restated').map(({ entity, check, time }) => [
        scenario.ids.indexOf(entity),
        check,
        Date.parse(time),
      ]);
    expect(sorted(brief(await stack.results('glitches')))).toEqual(
      sorted([
        [0, 'duplicate', start],
        [1, 'duplicate', start],
        [2, 'restated', start],
      ]),
    );
    // The gap was judged at the seal, so the late bar is no second glitch.
    expect(brief(await stack.results('explained'))).toEqual([[0, 'late', start]]);
  });

  it('raises one alert for a mass re-upload, and seals the live minute in its first turn', async () => {
    const stack = await liveStack(scenario);
    await play(stack, scenario, first);
    await play(stack, scenario, second, 0, 5);
    await stack.upload('bars/everything.csv', scenario.csv(0, second.starts[0]));
    await upload(stack, scenario.minute(second.starts[5]));
    stack.time = sealTime(second.starts[5]);
    stack.cloud = stack.lambda((command, send) => {
      // The first commit uses up the tick's time.
      if (command.input.TransactItems) stack.time += 41_000;
      return send(command);
    });
    expect(await stack.tick()).toEqual({ sealedTo: second.starts[6], waitingFor: 'time' });
    stack.deploy(scenario.feed);
    await stack.tick();
    await play(stack, scenario, second, 6);

    expect(opened(stack).map(({ incident }) => incident.kind)).toEqual(['duplicates']);
    const { totals } = await stack.status();
    expect(totals.duplicate).toBe(scenario.csv(first.starts[0], second.starts[0]).split('\n').length - 2);
    expect(totals.late).toBe(scenario.history[0].body.split('\n').length - 2);
    expect(balanced(totals)).toBe(true);
  });
});

describe('files', () => {
  it('names each bad file and its cause, in one alert, and reads the rest of the batch', async () => {
    const stack = await liveStack(scenario);
    const good = scenario.minute(first.starts[0]);
    stack.time = good.uploaded;
    const bad = {
      'bars/empty.csv': ['', /empty/],
      'bars/cut.csv.gz': [gzipSync(good.body).subarray(0, 14), /trunc|damaged|cut/],
      'bars/binary.csv': [Buffer.from([0, 159, 146, 150, 0, 255, 1, 2]), /binary/],
      'bars/bomb.csv.gz': [gzipSync(Buffer.alloc(MAX_UPLOAD_BYTES + 1), { level: 1 }), /over the limit of 128 MiB/],
      'reference/bomb.csv.gz': [
        gzipSync(Buffer.alloc(MAX_UPLOAD_BYTES + 1), { level: 1 }),
        /over the limit of 128 MiB/,
      ],
      'bars/huge.csv': ['x', /over the limit of 128 MiB/],
      'bars/gone.csv': ['x', /deleted/],
    };
    const messages = await Promise.all(Object.entries(bad).map(([key, [body]]) => stack.put(key, body)));
    messages[5].body = messages[5].body.replace('"size":1', `"size":${MAX_UPLOAD_BYTES + 1}`);
    await stack.s3.send(new DeleteObjectCommand({ Bucket: stack.resources.watchedBucket, Key: 'bars/gone.csv' }));
    messages.push(await stack.put('bars/é +%&=?#/__proto__.csv', good.body), await stack.put('bars/_SUCCESS', ''));
    expect(await stack.deliver(messages)).toEqual([]);
    await stack.tick(sealTime(first.starts[0]));
    expect((await stack.status()).totals.accepted).toBe(good.body.split('\n').length - 2);

    await play(stack, scenario, first, 1);
    const glitches = ofChecks(await stack.results('glitches'), 'file');
    expect(glitches.map(({ file }) => file).sort()).toEqual(Object.keys(bad).sort());
    for (const { file, detail } of glitches) expect(detail).toMatch(bad[file][1]);
    expect(opened(stack).map(({ headline }) => headline)).toEqual(['Warning: 7 files could not be used']);
  });

  it('hands back only the messages that failed for a passing reason', async () => {
    const stack = await liveStack(scenario);
    const messages = await Promise.all(
      [3, 1].map((stock) =>
        stack.put(`bars/${stock}.csv`, scenario.minute(first.starts[0], [stock]).body, first.starts[1]),
      ),
    );
    const flaky = stack.lambda((command, send) =>
      command.input.Key === 'bars/1.csv' ? Promise.reject(new Error('SlowDown')) : send(command),
    );
    const garbage = { messageId: 'garbage', body: 'not JSON' };
    expect(await stack.deliver([...messages, garbage], flaky)).toEqual([messages[1], garbage]);
    await stack.deliver([messages[1]]);
    await stack.tick(sealTime(first.starts[0]));
    expect((await stack.status()).totals).toMatchObject({ files: 2, rows: 2, accepted: 2 });
  });

  it.each([
    ['reads the version that each event names', true, { rows: 2, accepted: 1, restated: 1 }],
    ['never takes a later upload for the one that it replaced', false, { rows: 1, accepted: 1 }],
  ])('%s', async (_, versioned, counts) => {
    const stack = await liveStack(scenario);
    const VersioningConfiguration = { Status: 'Enabled' };
    if (versioned)
      await stack.s3.send(
        new PutBucketVersioningCommand({ Bucket: stack.resources.watchedBucket, VersioningConfiguration }),
      );
    const { key, body, uploaded } = scenario.minute(first.starts[0], [1]);
    const messages = [
      await stack.put(key, body.replace(/\d+\n$/, '-5\n'), uploaded),
      await stack.put(key, body, uploaded),
    ];
    await stack.deliver(messages.reverse());
    await play(stack, scenario, first, 1, 2);
    const { totals } = await stack.status();
    const others = scenario.minute(first.starts[1]).body.split('\n').length - 2;
    expect(totals).toMatchObject({ ...counts, rows: counts.rows + others, accepted: counts.accepted + others });
    await play(stack, scenario, first, 2);
    expect((await stack.results('glitches')).filter(({ type }) => type === '1')).toEqual([]);
  });

  it('rejects a record from the future, which then moves neither the clock nor the state', async () => {
    const stack = await liveStack(scenario);
    const files = await play(stack, scenario, first, 0, 5);
    await upload(
      stack,
      scenario.minute(first.starts[20], [0], 'early', (bar) => ({ ...bar, volume: 1e9 })),
      stack.time,
    );
    await stack.upload('bars/far.csv', scenario.minute(first.starts[20], [0]).body.replace('2024-', '2094-'));
    expect((await stack.tick()).sealedTo).toBe(first.starts[5]);
    files.push(...(await play(stack, scenario, first, 5)));
    const glitches = await stack.results('glitches');
    const future = glitches.filter(({ detail }) => detail === 'it is stamped in the future');
    expect(future).toHaveLength(2);
    expect((await stack.status()).totals).toMatchObject({ rejected: 2, restated: 0 });
    const local = await checkLocally(scenario.feed, [...scenario.history, ...files]);
    expect(sorted(glitches.filter((glitch) => !future.includes(glitch)))).toEqual(sorted(local.glitches));
  });

  it('takes a file a day for each stock, given the delay', async () => {
    const daily = new Scenario({
      settings: { deploy: { expectedDelay: '2h' } },
      faults: [{ kind: 'bad-tick', session: -2, at: '09:50' }],
    });
    const stack = await liveStack(daily);
    const files = daily.ids.map((id, stock) => ({
      key: `bars/${id}.csv`,
      body: daily.csv(first.starts[0], second.starts[0], [stock]),
    }));
    for (const file of files) await upload(stack, file, first.starts[0] + 1.5 * HOUR);
    await stack.tick(first.starts[0] + 3 * HOUR);
    const local = await checkLocally(daily.feed, [...daily.history, ...files]);
    expect(ofChecks(local.glitches, 'bad-tick')).not.toEqual([]);
    expect(sorted(await stack.results('glitches'))).toEqual(sorted(local.glitches));
  });
});

describe('time', () => {
  it('alerts on a dead feed within three minutes of its first missing file, despite a message in the queue', async () => {
    const stack = await liveStack(scenario);
    for (const stock of scenario.ids.keys()) await upload(stack, scenario.minute(first.starts[0], [stock], `${stock}`));
    await stack.tick(sealTime(first.starts[0]));
    stack.queued = 1;
    // The file was due 15 s after its minute.
    await stack.tick(first.starts[2] + 15_000 + 2 * MINUTE);
    expect(stack.alerts).toMatchObject([{ severity: 'critical', incident: { kind: 'outage' } }]);
  });

  it('waits for a queue that is behind, for ten minutes at most, and then blames the monitor', async () => {
    const stack = await liveStack(scenario);
    await play(stack, scenario, first, 0, 3);
    stack.queued = 50;
    expect(await stack.tick(sealTime(first.starts[3]) + 9 * MINUTE)).toEqual({
      sealedTo: first.starts[3],
      waitingFor: 'queue',
    });
    expect(stack.measured.at(-1).lag).toBe(540);
    expect((await stack.tick(stack.time + MINUTE)).sealedTo).toBe(first.starts[4]);
    stack.queued = 0;
    await play(stack, scenario, first, 3);

    const late = ofChecks(await stack.results('explained'), 'late');
    expect(new Set(late.map(({ explanation }) => explanation.split(':')[0]))).toEqual(
      new Set(["The monitor's own delay"]),
    );
    expect(stack.measured.flatMap(({ ingestedLate }) => ingestedLate ?? [])).toEqual([late.length]);
    expect((await stack.results('verdicts')).at(-2)).toMatchObject({
      verdict: 'unknown',
      reason: 'The monitor was behind.',
    });
  });

  it('gives a feed that is always late one alert, which names the setting', async () => {
    const stack = await Stack.create(scenario.feed);
    await stack.tick(first.starts[0]);
    for (let period = 0; period < 30; period++) {
      const file = scenario.minute(first.starts[period] - 3 * MINUTE);
      if (period >= 3) await upload(stack, file, file.uploaded + 3 * MINUTE);
      await stack.tick(sealTime(first.starts[period]));
    }
    expect(stack.alerts).toHaveLength(1);
    expect(stack.alerts[0].incident.explanation).toContain('set `deploy.expectedDelay` to 4m');
  });

  it('starts in mid-session without a finding for the files that were under way', async () => {
    const delayed = new Scenario({ settings: { deploy: { expectedDelay: '15m' } } });
    const stack = await liveStack(delayed, first.starts[20]);
    await stack.upload('bars/under-way.csv', delayed.csv(first.starts[6], first.starts[20]), first.starts[20]);
    await stack.upload('bars/rest.csv', delayed.csv(first.starts[20], first.starts[35]), first.starts[35]);
    await stack.upload('bars/last.csv', delayed.csv(first.starts[35], second.starts[0]), first.starts[41]);
    await stack.tick(first.starts[41] + HOUR);
    expect(stack.alerts).toEqual([]);
    expect(ofChecks(await stack.results('explained'), 'late')).toEqual([]);
    expect(balanced((await stack.status()).totals)).toBe(true);
    expect((await stack.results('verdicts')).slice(-2).map(({ verdict }) => verdict)).toEqual(['unknown', 'pass']);
  });
});
