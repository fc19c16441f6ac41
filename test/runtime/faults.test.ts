// `npm run test:faults` runs 10,000 seeds in memory, and 25 on the emulator.

import { beforeAll, describe, expect, it } from 'vitest';
import { Feed } from '../../lib/feed/feed.js';
import { slices } from '../../lib/feed/lists.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { MINUTE, SECOND } from '../../lib/feed/time.js';
import { deliver as deliverAlerts } from '../../lib/runtime/deliver.js';
import { seal } from '../../lib/runtime/seal/seal.js';
import { Busy } from '../../lib/runtime/store/lease.js';
import { Random } from '../../lib/simulate/random.js';
import { faultyLambda, InjectedFault } from './support/faults.js';
import { MemoryStack } from './support/memory-stack.js';
import { faultyProcess } from './support/port-faults.js';
import { checkLocally, goLive, Scenario, sealTime, sorted } from './support/scenario.js';
import { Stack, useEmulator } from './support/stack.js';

const SEEDS = Number(process.env.FEEDWATCH_FAULT_SEEDS ?? 100);
const EMULATED_SEEDS = Number(process.env.FEEDWATCH_EMULATED_SEEDS ?? 2);
const COUNTS = ['files', 'rows', 'accepted', 'duplicate', 'restated', 'late', 'outOfSession', 'rejected'];

const scenario = new Scenario({
  settings: { deploy: { prefix: 'bars/' } },
  faults: [
    { kind: 'outage', session: -2, at: '09:42', minutes: 6 },
    { kind: 'bad-tick', session: -2, at: '09:59' },
    { kind: 'feed-unit', session: -1, at: '09:45', minutes: 5, size: 100 },
  ],
});

/** Two files a minute, with a repeat, a correction, a bad row and a row after hours here and there. */
function liveFiles() {
  const files = scenario.live.flatMap((session) =>
    [...session.starts.slice(0, -1).entries()].flatMap(([period, start]) => {
      const own = [scenario.minute(start, [0, 1, 2], 'a'), scenario.minute(start, [3, 4, 5, 6, 7], 'b')];
      if (period % 11 === 3) own.push(scenario.minute(start, [1], 'c again'));
      if (period % 13 === 5)
        own.push(scenario.minute(start, [0], 'd+fixed', (bar) => ({ ...bar, volume: bar.volume + 100 })));
      if (period === 25)
        own[0].body += `${scenario.ids[2]},${session.date} 09:55,x,1,1,1,1\n${scenario.ids[2]},${session.date} 04:00,1,1,1,1,1\n`;
      return own.map((file, i) => ({ ...file, uploaded: file.uploaded + i * SECOND }));
    }),
  );
  const [{ date, starts }] = scenario.live;
  const body = `symbol,date,high,low\n${scenario.ids[0]},${date},9999,1\n`;
  return [...files, { key: 'reference/daily.csv', body, uploaded: starts[35] }].sort((a, b) => a.uploaded - b.uploaded);
}

describe('under every passing fault', () => {
  const files = liveFiles();
  let local = null;
  let counts = null;

  beforeAll(async () => {
    local = await checkLocally(scenario.feed, [...scenario.history, ...files]);
    counts = (await checkLocally(scenario.feed, files)).summary;
  });

  const upload = (stack) =>
    Promise.all(
      files.map(async ({ key, body, uploaded }) => ({ ...(await stack.put(key, body, uploaded)), uploaded })),
    );

  it('has a scenario with something of every kind to lose', () => {
    for (const kind of ['duplicate', 'restated', 'outOfSession', 'rejected']) expect(counts[kind]).toBeGreaterThan(0);
    expect(local.alerts.length).toBeGreaterThanOrEqual(4);
    expect(new Set(local.glitches.map(({ type }) => type))).toEqual(new Set(['1', '3', '4']));
  });

  async function run(stack, messages, seed, faulty) {
    const generator = new Random(seed);
    const random = () => generator.uniform();
    const met = {};
    const lambdas = [];
    /** Calls a handler in one of a few Lambdas, some of them warm. Only an injected fault may fail it. */
    const invoke = async (handler, input?) => {
      const lambda =
        (random() < 0.85 && lambdas.splice(Math.floor(random() * lambdas.length), 1)[0]) || faulty(stack, random, met);
      try {
        return await handler(lambda.cloud, input);
      } finally {
        if (!lambda.dead && lambdas.length < 2) lambdas.push(lambda);
      }
    };
    const surviving = (work) =>
      work.catch((error) =>
        error instanceof InjectedFault || error instanceof Busy ? undefined : Promise.reject(error),
      );
    const deliver = async (batch) => {
      for (let left = batch; left.length > 0; )
        left = (await surviving(invoke((cloud) => stack.deliver(left, cloud)))) ?? left;
    };
    const inBatches = (some) => {
      const batches = [[], [], []];
      for (const message of some) {
        const batch = batches[Math.floor(random() * batches.length)];
        batch.splice(Math.floor(random() * (batch.length + 1)), 0, message);
      }
      return batches.map(deliver);
    };
    const times = (most) => Array.from({ length: Math.floor(random() * (most + 1)) });

    const end = sealTime(scenario.live.at(-1).starts.at(-1));
    let delivered = 0;
    while (stack.time < end) {
      const skipped = MINUTE * Math.ceil(6 * random() ** 2);
      const time = Math.max(stack.time, (messages[delivered]?.uploaded ?? end) - MINUTE) + skipped;
      const fresh = messages.slice(delivered).filter(({ uploaded }) => uploaded <= time);
      delivered += fresh.length;
      await Promise.all(inBatches([...fresh, ...fresh.filter(() => random() < 0.2)]));
      stack.time = time;
      await Promise.all([
        ...inBatches(
          times(3)
            .map(() => messages[Math.floor(delivered * random() ** 0.3)] ?? messages[0])
            .filter(() => delivered > 0),
        ),
        ...times(2).map(() => surviving(invoke((runtime) => seal(runtime).finally(() => deliverAlerts(runtime))))),
        ...(stack.started ? times(2) : []).map(() => surviving(stack.execute(invoke))),
      ]);
    }
    // By then the lease of any Lambda that died has lapsed.
    await stack.tick(stack.time + 15 * MINUTE);
    await stack.execute();
    await deliverAlerts(stack.cloud);
    return met;
  }

  async function expectFindingsOfCheck(stack, seed) {
    for (const kind of ['glitches', 'explained', 'hours'])
      expect(sorted(await stack.results(kind)), `${kind}, seed ${seed}`).toEqual(sorted(local[kind]));
    const incidents = new Map((await stack.results('incidents')).map((incident) => [incident.id, incident]));
    expect(sorted([...incidents.values()]), `seed ${seed}`).toEqual(sorted(local.incidents));
    expect((await stack.results('entities')).slice(-scenario.ids.length), `seed ${seed}`).toEqual(local.entities);
    expect((await stack.status()).totals, `seed ${seed}`).toEqual(
      Object.fromEntries(COUNTS.map((key) => [key, counts[key]])),
    );
    expect(new Set(stack.alerts.map(({ id }) => id)), `seed ${seed}`).toEqual(
      new Set(local.alerts.map(({ id }) => id)),
    );
  }

  const seedsTo = (count) => Array.from({ length: count }, (_, i) => i + 1);

  describe('in memory', () => {
    const destinations = { hook: { type: 'webhook', url: { env: 'URL' }, key: { env: 'KEY' } } };
    const feed = new Feed(resolveSettings(scenario.simulation.settings, { destinations }), scenario.feed.table);
    const live = new MemoryStack(feed);
    let messages = null;
    beforeAll(async () => {
      await goLive(live, scenario);
      messages = await upload(live);
    });

    async function simulate(seed) {
      const stack = new MemoryStack(feed, live);
      return { stack, met: await run(stack, messages, seed, faultyProcess) };
    }

    it.each(slices(seedsTo(SEEDS), 25).map((seeds) => [seeds[0], seeds]))(
      'finds, counts and alerts as a local check does: seeds from %i',
      async (_, seeds) => {
        for (const seed of seeds) {
          const { stack, met } = await simulate(seed);
          expect(met.crash).toBeGreaterThan(0);
          await expectFindingsOfCheck(stack, seed);
          // A crash may repeat a message, but none is lost or overtaken.
          const sent = new Set(stack.sent.filter(({ phase }) => phase !== 'digest').map(({ id }) => id));
          expect([...sent], `seed ${seed}`).toEqual(local.alerts.map(({ id }) => id));
        }
      },
    );

    it('does exactly the same for the same seed, and not for another', async () => {
      const traceOf = async (seed) => {
        const { stack, met } = await simulate(seed);
        return [
          met,
          stack.store.items.values().map(({ pk, sk }) => `${pk} ${sk}`),
          stack.published.map(({ json }) => json.id),
        ];
      };
      expect(await traceOf(7)).toEqual(await traceOf(7));
      expect(await traceOf(7)).not.toEqual(await traceOf(8));
    });
  });

  describe('on the emulator', () => {
    useEmulator();

    it.each(seedsTo(EMULATED_SEEDS))('finds, counts and alerts as a local check does: seed %i', async (seed) => {
      const stack = await Stack.create(scenario.feed);
      await goLive(stack, scenario);
      expect((await run(stack, await upload(stack), seed, faultyLambda)).crash).toBeGreaterThan(0);
      await expectFindingsOfCheck(stack, seed);
      await stack.destroy();
    });
  });
});
