// `npm run local`: deploys the stack to an emulator, uploads a simulated morning, and prints what comes out of SNS.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { UserError } from '../lib/feed/errors.js';
import { MINUTE } from '../lib/feed/time.js';
import { clockText, plainText } from '../lib/report/alerts.js';
import { BarWriter } from '../lib/simulate/csv.js';
import { Simulation } from '../lib/simulate/simulation.js';
import { bootstrap, deploy } from './emulator/cdk.js';
import { DeployedFeed } from './emulator/deployed-feed.js';
import { startEmulator } from './emulator/start.js';

const BUILD = process.env.FEEDWATCH_BUILD ?? 'dist';
const LIVE_MINUTES = 90;

const simulation = new Simulation({
  stocks: 20,
  sessions: 9,
  faults: [
    { kind: 'outage', session: -1, at: '09:50', minutes: 8 },
    { kind: 'feed-unit', session: -1, at: '10:25', minutes: 10 },
  ],
});
const { stocks, sessions } = simulation;
const writer = new BarWriter(simulation.feed.zone);
const today = sessions.length - 1;

const feedwatch = (...args: string[]) =>
  execFileSync(process.execPath, [join(BUILD, 'feedwatch.js'), ...args], { stdio: 'inherit' });

function writeHistory(folder: string): string {
  mkdirSync(folder);
  for (const { index, ticker } of stocks) {
    const bars = sessions.slice(0, today).flatMap((_, session) => simulation.bars(index, session));
    writeFileSync(join(folder, `${ticker}.csv`), writer.write(bars));
  }
  return folder;
}

async function goLive(feed: DeployedFeed): Promise<void> {
  const { starts, date } = sessions[today];
  const bars = stocks.flatMap(({ index, ticker }) => simulation.bars(index, today).map((bar) => ({ ticker, bar })));
  await feed.tickAt(starts[0]);
  for (const start of starts.subarray(0, LIVE_MINUTES)) {
    const minute = clockText(simulation.feed, start).slice(11).replace(':', '');
    const due = bars.filter(({ bar }) => bar.time === start);
    await feed.upload(
      due.map(({ ticker, bar }) => ({ key: `${date}/${minute}/${ticker}.csv`, body: writer.write([bar]) })),
    );
    await feed.sealTo(start + MINUTE);
    for (const alert of await feed.alerts()) {
      console.log(`\nFrom SNS, for ${alert.time}:\n${plainText(alert).replace(/^(?=.)/gm, '  ')}`);
    }
  }
}

async function main(): Promise<void> {
  console.log('Starting the emulator...');
  const emulator = await startEmulator();
  try {
    mkdirSync('demo', { recursive: true });
    const folder = mkdtempSync('demo/local-');
    // An emulator that is kept running has the feeds of earlier runs.
    const name = folder.slice('demo/'.length);
    const config = join(folder, 'feedwatch.yaml');
    writeFileSync(config, stringify({ name, deploy: { clock: 'stored' } }));

    console.log(`Running cdk bootstrap and cdk deploy against ${emulator.endpoint}...`);
    await bootstrap();
    await deploy(BUILD, config);
    const feed = await DeployedFeed.open(name);

    console.log(`\n$ feedwatch backfill (${today} simulated sessions of ${stocks.length} stocks)`);
    feedwatch('backfill', writeHistory(join(folder, 'history')), '--feed', name);
    console.log(`\nUploading ${LIVE_MINUTES} minutes, a file for each stock and minute. Two faults are planted.`);
    await goLive(feed);

    console.log('\n$ feedwatch status');
    feedwatch('status', '--feed', name);
    console.log('\n$ feedwatch report');
    feedwatch('report', '--feed', name, '--out', join(folder, 'report.html'));
  } finally {
    await emulator.stop();
  }
}

await main().catch((error) => {
  console.error(error instanceof UserError ? error.message : error);
  process.exitCode = 2;
});
