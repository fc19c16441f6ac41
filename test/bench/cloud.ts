// `npm run bench:cloud [-- STOCKS...]`: what the deployed stack costs a month, and how near it comes to AWS's limits.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { UpdateTimeToLiveCommand } from '@aws-sdk/client-dynamodb';
import { LambdaClient, ListFunctionsCommand } from '@aws-sdk/client-lambda';
import { stringify } from 'yaml';
import { HANDLERS, METRICS, TABLE } from '../../lib/adapters/aws/contract.js';
import { openDeployment } from '../../lib/adapters/aws/deployment.js';
import { readStatus } from '../../lib/runtime/status.js';
import { bootstrap, deploy } from '../../scripts/emulator/cdk.js';
import { startEmulator } from '../../scripts/emulator/start.js';
import { billOf, sum } from './cloud-bill.js';
import { Market } from './cloud-market.js';
import { runSession } from './cloud-session.js';

const BUILD = process.env.FEEDWATCH_BUILD ?? 'dist';
const HISTORY = 3;
/** With Slack and the schedules, as test/infra asserts. */
const ALARMS = 7;
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [2000, 20_000];

async function sizesOfLambdas(name) {
  const { Functions } = await new LambdaClient({}).send(new ListFunctionsCommand({}));
  const sizeOf = (handler) =>
    Functions.find(({ FunctionName }) => new RegExp(`^${name}-.*${handler}Function`, 'i').test(FunctionName))
      .MemorySize;
  return Object.fromEntries(HANDLERS.map((handler) => [handler, sizeOf(handler)]));
}

async function measure(stocks, folder) {
  const name = `b${stocks}`;
  const config = join(folder, `${name}.yaml`);
  writeFileSync(config, stringify({ name, warmUpSessions: HISTORY, deploy: { clock: 'stored' } }));
  await deploy(BUILD, config);
  const market = new Market(stocks, HISTORY + 1);
  const history = market.writeHistory(join(folder, name));
  execFileSync(process.execPath, [join(BUILD, 'feedwatch.js'), 'backfill', history, '--feed', name]);

  const { cloud } = await openDeployment(name);
  const { settings } = cloud.feed;
  // The handlers are told that it is the session's day, so by the emulator's clock all that they write has expired.
  const TimeToLiveSpecification = { AttributeName: TABLE.timeToLive, Enabled: false };
  await cloud.dynamo.send(new UpdateTimeToLiveCommand({ TableName: cloud.resources.table, TimeToLiveSpecification }));
  // The handlers run as on a schedule, with the checks on uploads, and are told the time.
  const session = await runSession(
    market,
    { ...settings, deploy: { ...settings.deploy, clock: 'schedule' } },
    cloud.resources,
  );
  const { totals, learnedThrough, entities } = await readStatus(cloud);
  if (totals.accepted !== totals.rows || learnedThrough !== market.sessions.at(-1).day)
    throw new Error('The session was not scored whole.');
  const stack = { megabytes: await sizesOfLambdas(name), alarms: ALARMS, metrics: Object.keys(METRICS).length };
  return { stocks, session, stack, totals, warm: entities.filter(({ warmingUp }) => !warmingUp).length };
}

const quantile = (values, q) => values.toSorted((a, b) => a - b)[Math.floor(q * (values.length - 1))];
const most = (values) => quantile(values, 1);

function figuresOf({ session: { invocations, table }, totals, warm }) {
  const of = (name, part) => invocations.filter((one) => one.name === name && (!part || one.part === part));
  const cpu = (some) => some.map((one) => one.cpu);
  const warmSeals = (part) => cpu(of('seal', part).filter(({ cold }) => !cold));
  // As if all that a minute's ingests, or one other invocation, write to a partition came in the same second.
  const bursts = new Map();
  for (const [i, { name, now, units }] of invocations.entries()) {
    for (const [pk, count] of units) {
      const burst = `${name === 'ingest' ? now : i} ${pk}`;
      if (!pk.startsWith('blob/')) bursts.set(burst, (bursts.get(burst) ?? 0) + count);
    }
  }
  const sampled = new Set(of('ingest', 'perStock').map(({ now }) => now)).size;
  return {
    'Bars in the session': totals.accepted,
    'Stocks past warm-up': warm,
    'Seal CPU, one file, median (ms)': quantile(warmSeals('single'), 0.5),
    'Seal CPU, one file, 95th percentile (ms)': quantile(warmSeals('single'), 0.95),
    'Seal CPU, file per stock, median (ms)': quantile(warmSeals('perStock'), 0.5),
    'Seal CPU after a cold start, most (ms)': most(cpu(of('seal').filter(({ cold }) => cold))),
    'Ingest CPU a minute, one file (ms)': quantile(cpu(of('ingest', 'single')), 0.5),
    'Ingest CPU a minute, file per stock (ms)': sum(cpu(of('ingest', 'perStock'))) / sampled,
    ...Object.fromEntries(
      ['hours', 'learn', 'close'].map((name) => [`CPU of ${name}, most (ms)`, most(cpu(of(name)))]),
    ),
    ...Object.fromEntries(
      HANDLERS.map((name) => [`Memory of ${name} (MB)`, most(of(name).map(({ megabytes }) => megabytes))]),
    ),
    'Largest item (KB, of 400)': table.largestItem / 1024,
    'Largest transaction (items, of 100)': most(invocations.map((one) => one.transactionItems)),
    'Largest transaction (KB, of 4,096)': most(invocations.map((one) => one.transactionBytes)) / 1024,
    'Busiest partition (write units, of 1,000 a second)': most([...bursts.values()]),
    'Largest payload (KB, of 256)': most(invocations.map(({ payload }) => payload)) / 1024,
    'Steps in the longest execution': of('learn').length + 2,
  };
}

function print(title, columns, digits) {
  const names = Object.keys(columns);
  const cell = (value) =>
    value.toLocaleString('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });
  const rows = Object.keys(columns[names[0]]).map((row) => [row, ...names.map((name) => cell(columns[name][row]))]);
  const lines = [[title, ...names], ['---', ...names.map(() => '---:')], ...rows];
  console.log(`\n${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`);
}

const folder = mkdtempSync(join(tmpdir(), 'feedwatch-bench-'));
const emulator = await startEmulator();
try {
  await bootstrap();
  const runs = [];
  for (const stocks of sizes) {
    console.error(`Measuring ${stocks} stocks...`);
    runs.push(await measure(stocks, folder));
  }
  console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}`);
  const bills = runs.flatMap(({ stocks, session, stack }) => [
    [`${stocks}, file per stock`, billOf(session, 'perStock', stack)],
    [`${stocks}, one file`, billOf(session, 'single', stack)],
  ]);
  print('US dollars a month', Object.fromEntries(bills), 2);
  print('Stocks', Object.fromEntries(runs.map((run) => [`${run.stocks} `, figuresOf(run)])), 0);
} finally {
  await emulator.stop();
  rmSync(folder, { recursive: true });
}
