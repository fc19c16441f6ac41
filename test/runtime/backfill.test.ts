import { describe, expect, it } from 'vitest';
import { readValue } from '../../lib/runtime/store/documents.js';
import { BACKFILL } from '../../lib/runtime/store/state.js';
import {
  backfillFrom,
  checkLocally,
  folderOf,
  HISTORY_SESSIONS,
  liveStack,
  play,
  Scenario,
  sorted,
} from './support/scenario.js';
import { Stack, useEmulator } from './support/stack.js';

useEmulator();

const scenario = new Scenario({
  live: 3,
  settings: { groups: [] },
  faults: [
    { kind: 'outage', session: HISTORY_SESSIONS - 1, at: '09:40', minutes: 10 },
    { kind: 'bad-tick', session: -3, at: '09:35', entities: ['102'] },
    { kind: 'bad-tick', session: -2, at: '09:35', entities: ['102'] },
  ],
});
const [first, second, third] = scenario.live;
const load = (stack, files) => backfillFrom(stack, [folderOf(files)], { workers: 1 });
const on = ({ date }, rows) => sorted(rows.filter(({ detected }) => detected.startsWith(date)));
const badTicks = async (stack) =>
  (await stack.results('glitches')).filter(({ check }) => check === 'bad-tick').map(({ time }) => time.slice(0, 10));

describe('backfill', () => {
  it('alerts no one, changes nothing when repeated, and has the first live period scored', async () => {
    const stack = await Stack.create(scenario.feed);
    await stack.tick(first.starts[0]);
    const folder = folderOf(scenario.history);
    expect(await backfillFrom(stack, [folder])).toMatchObject({
      sessions: HISTORY_SESSIONS,
      entities: 8,
      atOnce: true,
    });
    const loaded = await readValue(stack.cloud, BACKFILL);
    await play(stack, scenario, first, 0, 3);
    await backfillFrom(stack, [folder]);
    expect(await readValue(stack.cloud, BACKFILL)).toEqual(loaded);
    await play(stack, scenario, first, 3);
    expect((await stack.results('incidents')).map(({ kind }) => kind)).toContain('outage');
    expect(stack.alerts).toEqual([]);
    expect(await badTicks(stack)).toEqual([first.date]);
  });

  it('takes effect on a live stack at the session boundary, and keeps the live session', async () => {
    const stack = await Stack.create(scenario.feed);
    await stack.tick(first.starts[0]);
    const files = await play(stack, scenario, first, 0, 3);
    expect((await load(stack, scenario.history)).atOnce).toBe(false);
    files.push(...(await play(stack, scenario, first, 3)), ...(await play(stack, scenario, second)));
    expect(await badTicks(stack)).toEqual([second.date]);
    const local = await checkLocally(scenario.feed, [...scenario.history, ...files]);
    expect(on(second, await stack.results('glitches'))).toEqual(on(second, local.glitches));
  });

  it("relearns from one stock's corrected day and the sealed records, and revises that day alone", async () => {
    const stack = await liveStack(scenario);
    await play(stack, scenario, first);
    await play(stack, scenario, second);
    const sound = new Scenario({ live: 3 });
    const stock = scenario.ids.indexOf('102');
    const corrected = { key: 'corrected.csv', body: sound.csv(first.starts[0], second.starts[0], [stock]) };
    await expect(load(stack, [corrected])).rejects.toThrow(
      'has learned from 10 sessions, and this would leave it with 2',
    );

    const records = async () => (await stack.results('hours')).map((hour) => hour.records);
    const before = await records();
    const { revised, sessions } = await load(stack, [...scenario.history, corrected]);
    expect([revised.at(-1), sessions]).toEqual([first.date, 10]);
    expect(await badTicks(stack)).toEqual([second.date]);
    expect(await records()).toEqual(before);

    const others = [...scenario.ids.keys()].filter((other) => other !== stock);
    const truth = [
      { key: 'others.csv', body: scenario.csv(first.starts[0], second.starts[0], others) },
      { key: 'second.csv', body: scenario.csv(second.starts[0], third.starts[0]) },
      ...(await play(stack, scenario, third)),
    ];
    const local = await checkLocally(scenario.feed, [...scenario.history, corrected, ...truth]);
    expect((await stack.results('hours')).slice(-2)).toEqual(local.hours.slice(-2));
    expect((await stack.status()).backfillWaiting).toBeUndefined();
  });

  it('reads history from a bucket, without its references, and names each file by its key', async () => {
    const stack = await Stack.create(scenario.feed);
    for (const { key, body } of [...scenario.history, { key: 'reference/daily.csv', body: 'no feed' }])
      await stack.put(key, body);
    expect(await backfillFrom(stack, [`s3://${stack.resources.watchedBucket}`])).toMatchObject({
      sessions: HISTORY_SESSIONS,
      refused: [],
    });
    expect(new Set((await stack.results('glitches')).map(({ file }) => file))).toEqual(
      new Set(['archive/history.csv']),
    );
  });

  it('names the cause when the files hold nothing to learn from', async () => {
    const stack = await Stack.create(scenario.feed);
    await expect(load(stack, [{ key: 'a.csv', body: '' }])).rejects.toThrow(/no record .*a\.csv: it is empty/);
    await expect(backfillFrom(stack, [`s3://${stack.resources.watchedBucket}/none/`])).rejects.toThrow(
      'no files under',
    );
  });
});
