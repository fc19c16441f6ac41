import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { csvParse } from 'd3-dsv';
import { StateFolder } from '../../lib/adapters/local/state-folder.js';
import { Feed } from '../../lib/feed/feed.js';
import { sum } from '../../lib/feed/lists.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { checkWithState } from '../../lib/local/check-state.js';
import { checkFiles } from '../../lib/replay/check.js';
import { Scenario } from '../runtime/support/scenario.js';
import { BUILD, scratch } from '../support/command.js';

/** A small simulated market with sessions of 90 minutes, and a folder to hand its files over in. */
export class Market {
  folder = scratch();
  bars = join(this.folder, 'bars');
  state = join(this.folder, 'state');
  config = join(this.folder, 'feedwatch.yaml');
  /** The command's options for its settings and its state. */
  flags = ['--config', this.config, '--state', this.state];

  constructor({ settings = {}, ...options } = {}) {
    this.scenario = new Scenario({
      live: 5,
      settings: { calendar: { name: 'nyse', close: '11:00' }, ...settings },
      ...options,
    });
    this.sessions = this.scenario.simulation.sessions;
    this.feed = new Feed(resolveSettings(this.scenario.simulation.settings));
    mkdirSync(this.bars);
    writeFileSync(this.config, JSON.stringify(this.scenario.simulation.settings));
  }

  /** Writes a session's periods from `from` up to `to` as a file, and returns its path. */
  write(session, { name = `${session.date}.csv`, from = 0, to = session.periods, stocks, change } = {}) {
    writeFileSync(join(this.bars, name), this.scenario.csv(session.starts[from], session.starts[to], stocks, change));
    return join(this.bars, name);
  }

  /** One run of `check --state`, in this process. */
  async run(paths = [this.bars], options = {}) {
    const [folder, out] = [StateFolder.claim(this.state), scratch()];
    const result = await checkWithState(options.feed ?? this.feed, folder, paths, {
      out,
      workers: 1,
      ...options,
    }).finally(() => folder.release());
    return { ...result, ...linesIn(out) };
  }

  /** One `check` of all the files, with no state. */
  async whole(options = {}) {
    const out = scratch();
    return { ...(await checkFiles(this.feed, [this.bars], { out, workers: 1, ...options })), ...linesIn(out) };
  }
}

function linesIn(out) {
  const text = (name) => readFileSync(join(out, name), 'utf8');
  const messages = text('alerts.jsonl')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const [glitches, explained, hours, entities] = ['glitches', 'explained', 'hours', 'entities'].map((name) => [
    ...csvParse(text(`${name}.csv`)),
  ]);
  return { out, messages, glitches, explained, hours, entities };
}

export const sizeOfFolder = (folder) =>
  sum(
    readdirSync(folder, { recursive: true, withFileTypes: true }).map((entry) =>
      entry.isFile() ? statSync(join(entry.parentPath, entry.name)).size : 0,
    ),
  );

/** Starts the built command without holding up this process's own servers. */
export function start(args, { env = {}, nodeArgs = [], input } = {}) {
  const child = spawn(process.execPath, [...nodeArgs, join(BUILD, 'feedwatch.js'), ...args], {
    env: { ...process.env, ...env },
  });
  const run = { child, stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'])
    child[stream].on('data', (chunk) => Object.assign(run, { [stream]: run[stream] + chunk }));
  child.stdin.end(input);
  run.ended = once(child, 'close').then(([status]) => ({ status, stdout: run.stdout, stderr: run.stderr }));
  return run;
}

export const command = (args, options?) => start(args, options).ended;

export const WEBHOOK = {
  destinations: { hook: { type: 'webhook', url: { env: 'HOOK_URL' }, key: { env: 'HOOK_KEY' } } },
};
export const envFor = ({ url }) => ({ HOOK_URL: url, HOOK_KEY: 'hush-key' });
export const phasesAt = ({ posts }) =>
  posts.flatMap(({ message }) => (message.incident ? `${message.incident.cause} ${message.phase}` : []));
