import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { until } from '../../scripts/emulator/until.js';
import { command, Market, start } from '../local/support.js';
import { Stack, useEmulator } from '../runtime/support/stack.js';
import { resultsIn, scratch } from '../support/command.js';

useEmulator();

async function bucketOf(market, count) {
  const stack = await Stack.create(market.feed);
  const upload = (session) => stack.put(`bars/é ${session.date}.csv`, readFileSync(market.write(session)));
  for (const session of market.sessions.slice(0, count)) await upload(session);
  await stack.put('bars-old/broken.csv', 'no feed');
  return { stack, upload, url: `s3://${stack.resources.watchedBucket}` };
}

it('checks a prefix and a reference as it would the same files, and with a state fetches only what is new', async () => {
  const market = new Market();
  const { stack, upload, url } = await bucketOf(market, 8);
  await stack.put('daily/highs.csv', `symbol,date,high,low\n101,${market.sessions[7].date},9999,9998\n`);
  const out = scratch();
  const check = async () => {
    await command(['check', `${url}/bars`, '--reference', `${url}/daily/`, ...market.flags, '--out', out]);
    return resultsIn(out);
  };
  const first = await check();
  expect([first.summary.accepted, first.summary.refused]).toEqual([(await market.whole()).summary.accepted, []]);
  expect(first.glitches.filter(({ type }) => type === '4')).toMatchObject([{ file: `${url}/daily/highs.csv` }]);
  await upload(market.sessions[8]);
  expect((await check()).summary).toMatchObject({ files: 1, sessions: 1, duplicate: 0 });
});

it('learns settings from a prefix, and a watch learns its history', async () => {
  const market = new Market();
  const { url } = await bucketOf(market, 3);
  const [remote, local] = await Promise.all(
    [`${url}/bars/`, market.bars].map((path) => command(['init', path, '--out', '-'])),
  );
  expect([remote.status, remote.stdout]).toEqual([0, local.stdout]);

  const watch = start(['watch', `${url}/bars/`, ...market.flags]);
  await until('the watch', async () => watch.stdout.includes('Watching') || watch.stderr);
  watch.child.kill('SIGTERM');
  expect(await watch.ended).toMatchObject({
    status: 0,
    stderr: '',
    stdout: expect.stringContaining('is left unchecked'),
  });
  const { totals } = JSON.parse((await command(['status', '--json', '--state', market.state])).stdout);
  expect(totals.accepted).toBe((await market.whole()).summary.accepted);
});

it('names a bucket that does not exist', async () => {
  expect(await command(['check', 's3://absent/bars', '--out', scratch()])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^Cannot list s3:\/\/absent\/bars: .*\n$/),
  });
});

it('loads no SDK for local paths', async () => {
  const market = new Market();
  market.write(market.sessions[0]);
  const probe = `import { createRequire } from 'node:module'; const { cache } = createRequire(process.execPath);
    process.on('exit', () => console.log('SDK:', Object.keys(cache).some((path) => path.includes('@aws-sdk'))));`;
  const nodeArgs = ['--import', `data:text/javascript,${encodeURIComponent(probe)}`];
  const loads = async (...args) => /SDK: (\w+)/.exec((await command(args, { nodeArgs })).stdout)[1];
  expect(await loads('check', market.bars, ...market.flags, '--out', scratch())).toBe('false');
  expect(await loads('status', '--state', market.state)).toBe('false');
  expect(await loads('check', 's3://absent', '--out', scratch())).toBe('true');
});
