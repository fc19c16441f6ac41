// FEEDWATCH_WRITE_FIXTURE=1 writes the fixture of the present format. Those of released formats are never rewritten.

import { readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { ScanCommand } from '@aws-sdk/client-dynamodb';
import { beforeAll, describe, expect, it } from 'vitest';
import { Feed } from '../../lib/feed/feed.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { HOUR } from '../../lib/feed/time.js';
import { FORMAT, fromJson, toJson } from '../../lib/runtime/store/format.js';
import { alone } from '../../lib/runtime/store/items.js';
import { liveStack, play, Scenario } from './support/scenario.js';
import { Stack, useEmulator } from './support/stack.js';

useEmulator();

const fixtureOf = (format) => new URL(`fixtures/format-${format}.json.gz`, import.meta.url);

async function itemsOf({ dynamo, resources }) {
  const { Items } = await dynamo.send(new ScanCommand({ TableName: resources.table }));
  return Items.map(({ body, ...rest }) => ({
    ...Object.fromEntries(Object.entries(rest).map(([name, { S, N }]) => [name, S ?? Number(N)])),
    body: body && Buffer.from(body.B).toString('base64'),
  }));
}

/** A table in mid-outage, a session after a backfill, with a file in the inbox. It also holds the files to come. */
async function writeFixture() {
  const faults = [
    { kind: 'outage', session: -1, at: '09:48', minutes: 6 },
    { kind: 'bad-tick', session: -1, at: '10:04', entities: ['104'] },
  ];
  const scenario = new Scenario({ faults });
  const [first, second] = scenario.live;
  const stack = await liveStack(scenario);
  const [sealed] = await play(stack, scenario, first);
  await play(stack, scenario, second, 0, 22);
  const [waiting, ...files] = Array.from(second.starts.slice(24, -1), (start) => scenario.minute(start));
  await stack.upload(waiting.key, waiting.body, waiting.uploaded);
  const { totals } = await stack.status();
  const fixture = {
    settings: scenario.simulation.settings,
    table: scenario.feed.table,
    items: await itemsOf(stack),
    incident: stack.alerts.at(-1).key,
    totals,
    waiting,
    files,
    sealed,
  };
  writeFileSync(fixtureOf(FORMAT), gzipSync(JSON.stringify(fixture)));
}

async function open(format) {
  const fixture = JSON.parse(gunzipSync(readFileSync(fixtureOf(format))));
  const stack = await Stack.create(new Feed(resolveSettings(fixture.settings), fixture.table));
  await stack.cloud.store.put(
    fixture.items.map((item) => ({ ...item, body: item.body && Buffer.from(item.body, 'base64') })),
  );
  stack.time = fixture.files.at(-1).uploaded + HOUR;
  return { stack, ...fixture };
}

describe('stored state', () => {
  beforeAll(() => process.env.FEEDWATCH_WRITE_FIXTURE && writeFixture());

  it.each(Array.from({ length: FORMAT }, (_, i) => i + 1))('of format %i carries on where it was', async (format) => {
    const { stack, incident, totals, waiting, files, sealed } = await open(format);
    for (const { key, body, uploaded } of [...files, { ...sealed, key: 'again.csv' }])
      await stack.upload(key, body, uploaded);
    await stack.tick();

    const rows = (...some) => some.reduce((sum, { body }) => sum + body.split('\n').length - 2, 0);
    expect((await stack.status()).totals).toMatchObject({
      accepted: totals.accepted + rows(waiting, ...files),
      duplicate: rows(sealed),
    });
    expect(stack.alerts.filter(({ key }) => key === incident).map(({ phase }) => phase)).toEqual(['resolved']);
    expect(await stack.results('glitches')).toContainEqual(
      expect.objectContaining({ entity: '104', check: 'bad-tick' }),
    );
    expect((await stack.status()).entities.filter(({ warmingUp }) => warmingUp)).toEqual([]);
  });

  it('of format 1 keeps a wrong unit and a freeze open until they end at 10:00, and keeps its mute', async () => {
    const { stack, incidents, files } = await open('1-incidents');
    for (const { key, body, uploaded } of files) await stack.upload(key, body, uploaded);
    await stack.tick();
    const messages = stack.alerts.filter(({ phase }) => phase !== 'digest');
    expect(incidents).toHaveLength(2);
    expect(messages.map(({ key, phase, time }) => [key, phase, time.slice(11, 15)]).sort()).toEqual(
      incidents.map((id) => [id, 'resolved', '10:0']).sort(),
    );
    expect((await stack.status()).overrides.muted).toMatchObject([{ reason: 'ticket 12', entities: ['108'] }]);
  });

  it('of a newer format stops every handler, and is left as it is', async () => {
    const { stack, waiting } = await open(FORMAT);
    const items = await stack.cloud.store.get(['seal', 'watermark'].map(alone));
    for (const { body } of items) body[0] = FORMAT + 1;
    await stack.cloud.store.put(items);
    const before = await itemsOf(stack);
    for (const work of [() => stack.tick(), () => stack.execute(), () => stack.upload('new.csv', waiting.body)]) {
      await expect(work()).rejects.toMatchObject({ name: 'NewerFormatError' });
    }
    expect((await itemsOf(stack)).filter(({ pk }) => pk !== 'lease')).toEqual(
      before.filter(({ pk }) => pk !== 'lease'),
    );
  });

  it('keeps the values that JSON lacks', () => {
    const value = {
      low: -Infinity,
      time: Number.NaN,
      band: Float64Array.of(1, Number.NaN, 3).subarray(1),
      text: '{"$number":"1"}',
    };
    expect(fromJson(toJson(value))).toEqual(value);
  });
});
