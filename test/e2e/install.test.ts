import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { openDeployment } from '../../lib/adapters/aws/deployment.js';
import { bootstrap, deploy } from '../../scripts/emulator/cdk.js';
import { startEmulator } from '../../scripts/emulator/start.js';
import { ROOT, scratch } from '../support/command.js';

// As in a user's shell, and not inside `npm test`.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/i.test(name)),
);
const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
const npmInstall = (cwd, ...specs) =>
  run(cwd, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', ...specs);

const NOT_SOURCE = /^(\.git|node_modules|dist|\.build|\.emulator|cdk\.out|demo|feedwatch-\w+)$/;
const checkout = scratch();
const specs = { 'a git URL': `git+${pathToFileURL(checkout)}` };
const projects = { 'a tarball': scratch(), 'a git URL': scratch() };
const emulator = {};

beforeAll(async () => {
  cpSync(ROOT, checkout, { recursive: true, filter: (path) => !NOT_SOURCE.test(relative(ROOT, path)) });
  run(checkout, 'git', 'init', '--quiet');
  run(checkout, 'git', 'add', '.');
  run(
    checkout,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    '-c',
    'commit.gpgsign=false',
    'commit',
    '--quiet',
    '-m',
    'Test',
  );
  symlinkSync(join(ROOT, 'node_modules'), join(checkout, 'node_modules'));
  run(checkout, 'npm', 'pack');
  specs['a tarball'] = join(
    checkout,
    readdirSync(checkout).find((name) => name.endsWith('.tgz')),
  );
  Object.assign(emulator, await startEmulator());
  await bootstrap();
});
afterAll(() => emulator.stop?.());

const PROGRAM = `
import { checkRecords, Feed, type FeedRecord, resolveSettings } from 'feedwatch';
const feed = new Feed(resolveSettings({ period: '1h', fields: { celsius: { behaves: 'level', max: 60 } } }));
const records: FeedRecord[] = [21, 22, 99].map((celsius, hour) => ({
  entity: 'boiler', time: Date.UTC(2024, 0, 1, hour), values: { celsius },
}));
const { glitches } = await checkRecords(feed, records);
// @ts-expect-error A type is 1 to 4.
glitches.some(({ type }) => type === 5);
console.log(glitches.map(({ check, observed }) => check + ' ' + observed).join());`;

const appOf = (name) => `
import { App, Stack } from 'aws-cdk-lib';
import { Feedwatch } from 'feedwatch/cdk';
const stack = new Stack(new App(), '${name}');
new Feedwatch(stack, 'Bars', { settings: { name: '${name}', deploy: { clock: 'stored' } } });`;

describe.each(Object.keys(projects))('installed from %s', (source) => {
  const project = projects[source];
  const compile = (name, text) => {
    writeFileSync(join(project, `${name}.ts`), text);
    const options = ['--strict', '--skipLibCheck', '--module', 'nodenext', '--target', 'es2023'];
    run(project, process.execPath, join(ROOT, 'node_modules/typescript/bin/tsc'), ...options, `${name}.ts`);
  };
  beforeAll(() => {
    writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
    npmInstall(project, specs[source]);
  });

  it('runs the main job, without the CDK', () => {
    expect(run(project, join(project, 'node_modules/.bin/feedwatch'), 'demo')).toContain('No bars from any stock');
    expect(['aws-cdk-lib', 'esbuild'].filter((name) => existsSync(join(project, 'node_modules', name)))).toEqual([]);
  });

  it("checks records in a user's typed program", () => {
    compile('program', PROGRAM);
    expect(run(project, process.execPath, 'program.js').trim()).toBe('range 99');
  });

  it('deploys from a small CDK app, with ready-built Lambdas', async () => {
    const name = source.replaceAll(' ', '-');
    npmInstall(project, 'aws-cdk-lib', 'constructs');
    compile('app', appOf(name));
    await deploy(project, 'unused');
    expect((await openDeployment(name)).cloud.feed.settings.name).toBe(name);
  });
});
