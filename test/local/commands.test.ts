import { appendFileSync, cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { StateFolder } from '../../lib/adapters/local/state-folder.js';
import { Feed } from '../../lib/feed/feed.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { MINUTE } from '../../lib/feed/time.js';
import { until } from '../../scripts/emulator/until.js';
import { loopbackServer } from '../notify/server.js';
import { resultsIn, scratch } from '../support/command.js';
import { command, envFor, Market, phasesAt, start, WEBHOOK } from './support.js';

const FAULTS = [
  { kind: 'outage', session: 7, at: '09:50', minutes: 8 },
  { kind: 'outage', session: 8, at: '10:40', minutes: 20 },
];

function setUp(options = {}) {
  const market = new Market({ faults: FAULTS, ...options });
  const out = join(market.folder, 'results');
  const args = (...more) => ['check', market.bars, ...market.flags, '--out', out, ...more];
  for (const session of market.sessions.slice(0, 9)) market.write(session);
  return { market, out, args };
}

describe('feedwatch check --state', () => {
  it('sends what is open in history, then each message once, and keeps its secrets', async () => {
    const { market, out, args } = setUp({ settings: WEBHOOK });
    const hook = await loopbackServer();
    const run = () => command(args('--fail-on', 'critical'), { env: envFor(hook) });
    const runs = [await run(), await run()];
    expect([phasesAt(hook), resultsIn(out).alerts.length]).toEqual([['missing opened'], 2]);
    for (const session of market.sessions.slice(9, 11)) market.write(session);
    runs.push(await run(), await run());
    hook.close();
    expect(runs.map(({ status }) => status)).toEqual([1, 1, 0, 0]);
    expect(phasesAt(hook)).toEqual(['missing opened', 'missing resolved']);
    const written = readdirSync(market.folder, { recursive: true }).map((name) => join(market.folder, name));
    const texts = written.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, 'latin1'));
    expect([...texts, JSON.stringify(runs)].filter((text) => text.includes('hush'))).toEqual([]);
  });

  it('keeps an alert for a destination that is down, says so, and sends it with the next run', async () => {
    const { market, args } = setUp({ settings: WEBHOOK });
    const hook = await loopbackServer([[404, '']]);
    expect((await command(args())).stderr).toContain('"hook": the environment variable HOOK_URL is not set');
    const first = await command(args(), { env: envFor(hook) });
    expect([first.status, first.stderr]).toEqual([0, expect.stringContaining('"hook": it answered 404')]);
    expect((await command(['status', '--state', market.state])).stdout).toContain('hook: FAILING');
    await command(args(), { env: envFor(hook) });
    expect((await command(['test-alert', '--state', market.state], { env: envFor(hook) })).stdout).toContain(
      'hook: sent',
    );
    hook.close();
    expect(phasesAt(hook)).toEqual(['missing opened', 'missing opened', 'unknown opened', 'unknown resolved']);
  });

  it('can be muted, and gives a report, by its folder alone', async () => {
    const { market, out, args } = setUp({ faults: [{ kind: 'outage', session: 9, at: '09:50', minutes: 8 }] });
    await command(args());
    const { date } = market.sessions[9];
    expect(
      (await command(['mute', 'vendor move', '--from', date, '--for', '1d', '--state', market.state])).status,
    ).toBe(0);
    market.write(market.sessions[9]);
    expect(
      (await command(['check', market.bars, '--state', market.state, '--out', out, '--fail-on', 'warning'])).status,
    ).toBe(0);
    expect(resultsIn(out).incidents).toMatchObject([{ alerted: false, explanation: 'Muted: vendor move.' }]);
    const report = await command([
      'report',
      '--from',
      market.sessions[8].date,
      '--state',
      market.state,
      '--out',
      join(out, 'days.html'),
    ]);
    expect(report.stdout).toContain('2 sessions');
  });

  it('refuses a second run while one holds the state', async () => {
    const { market, args } = setUp();
    const held = StateFolder.claim(market.state);
    expect(await command(args())).toMatchObject({ status: 2, stderr: expect.stringContaining('Another run is using') });
    held.release();
    expect((await command(args())).status).toBe(0);
  });

  it('leaves the state whole when it is killed or the disk is full', async () => {
    const { market, out, args } = setUp();
    await market.run();
    for (const session of market.sessions.slice(9)) market.write(session);
    const copy = join(scratch(), 'state');
    cpSync(market.state, copy, { recursive: true });

    /** Runs the command, and has `what` happen as it writes one of the state's files. */
    const interrupted = (file, what) => {
      const preload = `import fs from 'node:fs'; import { syncBuiltinESMExports } from 'node:module';
        const write = fs.writeFileSync; let left = ${file};
        fs.writeFileSync = (path, ...rest) => { write(path, ...rest); if (/values/.test(path) && --left === 0) ${what}; };
        syncBuiltinESMExports();`;
      return command(args(), { nodeArgs: ['--import', `data:text/javascript,${encodeURIComponent(preload)}`] });
    };
    const full = await interrupted(30, "throw new Error('ENOSPC: no space left on device')");
    expect([full.status, full.stderr]).toEqual([
      2,
      `Cannot use the state in ${market.state}: ENOSPC: no space left on device\n`,
    ]);
    expect(readdirSync(join(market.state, 'values'))).toEqual(readdirSync(join(copy, 'values')));
    for (const file of [1, 60])
      expect((await interrupted(file, "process.kill(process.pid, 'SIGKILL')")).status).toBe(null);
    expect(readFileSync(join(market.state, 'state.json'), 'utf8')).toBe(readFileSync(join(copy, 'state.json'), 'utf8'));

    await command(args());
    const since = ({ hour }) => hour > market.sessions[9].date;
    expect([...resultsIn(out).hours]).toEqual((await market.whole()).hours.filter(since));
    const { entries } = JSON.parse(readFileSync(join(market.state, 'state.json'), 'utf8'));
    expect(readdirSync(join(market.state, 'values'))).toHaveLength(entries.length);
  });

  it("reads a database's export from standard input, day by day", async () => {
    const { market, out } = setUp();
    const runs = [];
    for (const [from, to] of [
      [0, 7],
      [5, 9],
    ]) {
      const input = market.scenario.csv(market.sessions[from].starts[0], market.sessions[to].starts[0]);
      await command(['check', '-', ...market.flags, '--out', out], { input });
      runs.push(resultsIn(out));
    }
    expect(runs.flatMap(({ hours }) => [...hours])).toEqual((await market.whole()).hours);
    expect(runs[1].summary).toMatchObject({ duplicate: 0, late: 0, revised: [] });
  });
});

describe('feedwatch watch', () => {
  const SPEED = 90;

  it('sends one alert and one all-clear for an outage in which it is killed', async () => {
    const market = new Market({ settings: WEBHOOK });
    const session = market.sessions[9];
    for (const earlier of market.sessions.slice(0, 9)) market.write(earlier);
    await market.run(undefined, { feed: new Feed(resolveSettings({ calendar: market.feed.settings.calendar })) });
    const hook = await loopbackServer();
    const watchFrom = async (period) => {
      const clock = { CLOCK_FROM: session.starts[period], CLOCK_AT: Date.now(), CLOCK_SPEED: SPEED };
      const nodeArgs = ['--import', join(import.meta.dirname, 'fast-clock.mjs')];
      const run = start(['watch', market.bars, ...market.flags], {
        env: { ...envFor(hook), ...clock },
        nodeArgs,
      });
      return Object.assign(run, { now: () => clock.CLOCK_FROM + (Date.now() - clock.CLOCK_AT) * SPEED });
    };
    const text = (period) => market.scenario.csv(session.starts[period], session.starts[period + 1]);
    const today = join(market.bars, 'today.csv');
    writeFileSync(today, market.scenario.csv(session.starts[0], session.starts[10]));

    const first = await watchFrom(11);
    await until('the alert', async () => hook.posts.length > 0);
    await until(
      'the outbox to empty',
      async () => !readFileSync(join(market.state, 'state.json'), 'utf8').includes('outbox/'),
    );
    first.child.kill('SIGKILL');
    await first.ended;
    const between = await command(
      ['check', market.bars, '--state', market.state, '--out', scratch(), '--fail-on', 'critical'],
      { env: envFor(hook) },
    );
    expect(between.status).toBe(1);

    // The feed is back from period 40 on, in a file that grows by half a line at a time.
    const rest = Array.from({ length: 40 }, (_, i) => text(40 + i).replace(/.*\n/, '')).join('');
    const second = await watchFrom(40);
    for (let written = 0; written < rest.length && phasesAt(hook).length < 2; await sleep(50)) {
      const due = Math.floor((rest.length * (second.now() + 4 * MINUTE - session.starts[40])) / (40 * MINUTE));
      appendFileSync(today, rest.slice(written, due));
      written = due;
    }
    const status = JSON.parse((await command(['status', '--state', market.state, '--json'])).stdout);
    second.child.kill('SIGTERM');
    const ended = await second.ended;
    hook.close();

    expect(phasesAt(hook)).toEqual(['missing opened', 'missing resolved']);
    expect(hook.posts[1].message.key).toBe(hook.posts[0].message.key);
    expect([ended.status, ended.stderr]).toEqual([0, '']);
    expect(status.totals).toMatchObject({ duplicate: 0, restated: 0, rejected: 0 });
    const verdict = readFileSync(
      join(market.state, 'results/verdicts', `date=${session.date}`, '0900-0400.json'),
      'utf8',
    );
    expect(JSON.parse(verdict)).toMatchObject({ verdict: 'fail', incidents: [{ cause: 'missing' }] });
  });
});
