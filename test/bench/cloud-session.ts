// Sends one simulated session through the real handlers, and keeps what each invocation used.

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { slices } from '../../lib/feed/lists.js';
import { HOUR, MINUTE, SECOND } from '../../lib/feed/time.js';
import { DAY_FILE_HEADER } from '../../lib/simulate/csv.js';
import { TableLedger } from './cloud-meter.js';

const BATCH = 100;
/** These periods come as a file for each stock, and the rest as one file. They span one checkpoint of seal. */
export const SAMPLE = { from: 150, to: 170 };
const SEAL_RESTARTS_EVERY = 120;

class Lambdas {
  invocations = [];
  table = new TableLedger();
  processes = new Map();

  constructor(private readonly setup) {}

  async invoke(name, now, event, labels) {
    const cold = !this.processes.has(name);
    if (cold)
      this.processes.set(
        name,
        fork(join(import.meta.dirname, 'cloud-lambda.ts'), [JSON.stringify({ ...this.setup, name })]),
      );
    const child = this.processes.get(name);
    child.send({ now, event });
    const stop = new AbortController();
    const [answer] = await Promise.race(['message', 'exit'].map((what) => once(child, what, stop)));
    stop.abort();
    if (!answer?.usage) throw new Error(`${name} stopped.`);
    const { output, usage, ...rest } = answer;
    const { writes, ...counted } = usage;
    const payload =
      name === 'ingest' ? 0 : Math.max(...[event, output].map((value) => JSON.stringify(value ?? null).length));
    this.invocations.push({
      name,
      now,
      cold,
      payload,
      units: this.table.apply(writes),
      ...counted,
      ...rest,
      ...labels,
    });
    return output;
  }

  stop(names = [...this.processes.keys()]) {
    for (const name of names) {
      this.processes.get(name)?.kill();
      this.processes.delete(name);
    }
  }

  /** What the state machine does. */
  async runHourly(now, part) {
    const state = await this.invoke('hours', now, {}, { part });
    if (!state.closing) return;
    const learned = [];
    for (const shard of state.shards) learned.push(await this.invoke('learn', now, shard, { part }));
    await this.invoke('close', now, { ...state, learned }, { part });
  }
}

/** Invocations are labelled with their `part`: `single` and `perStock` minutes, `hourly` steps, and `idle` ones. */
export async function runSession(market, settings, resources) {
  const objects = new Map();
  let executionStarted = false;
  const server = createServer((request, response) => {
    executionStarted ||= request.method === 'POST';
    response.end(request.method === 'POST' ? '{}' : objects.get(request.url.split(/[/?]/).slice(2, 4).join('/')));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const lambdas = new Lambdas({ settings, resources, endpoint: `http://127.0.0.1:${server.address().port}` });

  const { starts, periods, date } = market.sessions.at(-1);
  const tick = async (now, part) => {
    const { waitingFor } = await lambdas.invoke('seal', now, {}, { part });
    if (waitingFor) throw new Error(`Seal is waiting for ${waitingFor}.`);
    if (executionStarted) await lambdas.runHourly(now, 'hourly');
    executionStarted = false;
  };
  const message = (key, uploaded) => {
    const object = { key, size: objects.get(key).length, eTag: 'f'.repeat(32), sequencer: uploaded.toString(16) };
    const event = {
      eventName: 'ObjectCreated:Put',
      eventTime: new Date(uploaded),
      s3: { bucket: { name: resources.watchedBucket }, object },
    };
    return { messageId: key, body: JSON.stringify({ Records: [event] }) };
  };

  try {
    await tick(starts[0], 'first');
    const files = { single: 0, perStock: 0 };
    for (const [period, lines] of market.lastSessionByPeriod().entries()) {
      const part = period >= SAMPLE.from && period < SAMPLE.to ? 'perStock' : 'single';
      const folder = `${date}-${period}`;
      objects.clear();
      if (part === 'perStock')
        for (const line of lines) objects.set(`${folder}/${line.split(',')[0]}.csv`, DAY_FILE_HEADER + line);
      else objects.set(`${folder}/all.csv`, DAY_FILE_HEADER + lines.join('\n'));
      files[part] += objects.size;
      const end = starts[period + 1];
      for (const keys of slices([...objects.keys()], BATCH)) {
        const Records = keys.map((key, i) => message(key, end + 5 * SECOND + i));
        const { batchItemFailures } = await lambdas.invoke('ingest', end + 10 * SECOND, { Records }, { part });
        if (batchItemFailures.length > 0) throw new Error('Ingest failed.');
      }
      if (period % SEAL_RESTARTS_EVERY === 0) lambdas.stop(['seal']);
      await tick(end + MINUTE, part);
    }
    const evening = starts[periods] + HOUR;
    for (let minute = 0; minute < 10; minute++) await tick(evening + minute * MINUTE, 'idle');
    await lambdas.runHourly(evening + HOUR, 'idle');
    return { invocations: lambdas.invocations, table: lambdas.table, files, periods, evening };
  } finally {
    lambdas.stop();
    server.close();
  }
}
