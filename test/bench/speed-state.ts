// The two ways to run day to day without AWS: `check --state` on one more day, and `watch`.

import { execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE, SECOND } from '../../lib/feed/time.js';
import { DAY_FILE_HEADER } from '../../lib/simulate/csv.js';
import { until } from '../../scripts/emulator/until.js';
import { Market } from './cloud-market.js';
import { COMMAND, feedwatch, measure, medians, PROBE, printTable, ROOT, usageIn } from './measure.js';
import { BASELINE, installDuckDb } from './speed-peer.js';

const STOCKS = 2000;
const ROUNDS = 5;

function simulate(out, sessions, layout) {
  const shape = ['--stocks', STOCKS, '--sessions', sessions, '--layout', layout];
  feedwatch('simulate', '--out', out, '--seed', 77, ...shape, '--stock-faults', 0, '--feed-faults', 0);
  return join(out, 'bars');
}

/** A job that checks the last of some sessions, given the folder of them all and a state of the others. */
function oneMoreDay(folder, sessions) {
  const bars = simulate(join(folder, `days-${sessions}`), sessions, 'day');
  const [state, copy, out] = [`state-${sessions}`, 'copy', 'results'].map((name) => join(folder, name));
  const earlier = readdirSync(bars).sort().slice(0, -1);
  feedwatch('check', ...earlier.map((name) => join(bars, name)), '--state', state, '--out', out);
  return () => {
    rmSync(copy, { recursive: true, force: true });
    cpSync(state, copy, { recursive: true });
    execSync('sync');
    const run = feedwatch('check', bars, '--state', copy, '--out', out);
    return { ...run, state: Number(execSync(`du -sm "${copy}"`).toString().split('\t')[0]) };
  };
}

function compare(folder, lengths) {
  const jobs = Object.fromEntries(
    lengths.map((sessions) => [`check --state, ${sessions - 1} sessions behind`, oneMoreDay(folder, sessions)]),
  );
  if (existsSync(BASELINE)) {
    installDuckDb(folder);
    const bars = simulate(join(folder, 'stocks'), 26, 'stock');
    for (const name of readdirSync(bars)) {
      // The SQL reads the date and the time of day from columns of their own.
      const rows = readFileSync(join(bars, name), 'utf8')
        .replace(/^.*/, '')
        .replace(/ (\d\d:\d\d),\d+,/g, ',$1:00,');
      writeFileSync(join(bars, name), `date,ToD,open,high,low,close,volume${rows}`);
    }
    jobs['DuckDB, on the 26 sessions that it needs'] = () => measure([BASELINE, bars, 'theirs'], { cwd: folder });
  }
  const runs = medians(ROUNDS, Object.values(jobs));
  const rows = runs.map(({ seconds, cpu, megabytes, state = '' }, i) => [
    Object.keys(jobs)[i],
    seconds.toFixed(2),
    cpu.toFixed(2),
    megabytes.toFixed(0),
    state,
  ]);
  printTable(
    `One more day of ${STOCKS} stocks, median of ${ROUNDS}`,
    ['', 'seconds', 'CPU seconds', 'peak MB', 'state, MB'],
    rows,
  );
}

export const state = (folder) => compare(folder, [26]);
export const stateYear = (folder) => compare(folder, [26, 251]);

/** A minute of the feed lasts this long. The work for each is the same as on the real clock. */
const MINUTE_LASTS = { 'a file a minute': 250, 'one file that grows': 1500, 'a file for each stock and minute': 1500 };

/** Watches one session and its close on a fast clock, and gives the processor time as a share of the real session's. */
async function watchSession(folder, layout, history, market) {
  const [bars, state] = ['live', 'watched'].map((name) => join(folder, name));
  for (const path of [bars, state]) rmSync(path, { recursive: true, force: true });
  mkdirSync(bars);
  cpSync(history, state, { recursive: true });
  const { starts, periods } = market.sessions.at(-1);
  const lines = market.lastSessionByPeriod();
  const clock = {
    CLOCK_FROM: starts[0] - MINUTE,
    CLOCK_AT: Date.now() + 1000,
    CLOCK_SPEED: MINUTE / MINUTE_LASTS[layout],
  };
  const preload = ['--import', join(ROOT, 'test/local/fast-clock.mjs'), '--import', PROBE];
  const child = spawn(process.execPath, [...preload, COMMAND, 'watch', bars, '--state', state], {
    env: { ...process.env, ...clock },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  const waitFor = (time) =>
    sleep(Math.max(0, clock.CLOCK_AT + (time - clock.CLOCK_FROM) / clock.CLOCK_SPEED - Date.now()));
  for (const [period, own] of lines.entries()) {
    await waitFor(starts[period + 1] - 20 * SECOND);
    if (layout === 'a file a minute')
      writeFileSync(join(bars, `${period}.csv`), `${DAY_FILE_HEADER}${own.join('\n')}\n`);
    else if (layout === 'one file that grows')
      appendFileSync(join(bars, 'today.csv'), `${period ? '' : DAY_FILE_HEADER}${own.join('\n')}\n`);
    else {
      mkdirSync(join(bars, `${period}`));
      for (const line of own)
        writeFileSync(join(bars, `${period}`, `${line.split(',')[0]}.csv`), `${DAY_FILE_HEADER}${line}\n`);
    }
  }
  await until('the close', async () => existsSync(join(state, 'results/summaries')));
  child.kill('SIGTERM');
  await once(child, 'close');
  const { cpu, megabytes } = usageIn(stderr);
  const { totals } = JSON.parse(
    execSync(`"${process.execPath}" "${COMMAND}" status --json --state "${state}"`, { maxBuffer: 2 ** 26 }).toString(),
  );
  return [layout, ((100 * cpu * SECOND) / (starts[periods] - starts[0])).toFixed(1), megabytes.toFixed(0), totals.late];
}

const watchIn = (layouts) => async (folder) => {
  const market = new Market(STOCKS, 7);
  const history = join(folder, 'history');
  feedwatch('check', market.writeHistory(join(folder, 'bars')), '--state', history, '--out', join(folder, 'results'));
  const rows = [];
  for (const layout of layouts) rows.push(await watchSession(folder, layout, history, market));
  printTable(`Watching a session of ${STOCKS} stocks`, ['', '% of a core', 'peak MB', 'late rows'], rows);
};

export const watch = watchIn(['a file a minute']);
export const watchGrowing = watchIn(['one file that grows']);
export const watchFiles = watchIn(['a file for each stock and minute']);
