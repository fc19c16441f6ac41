import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '../..');
export const BUILD = resolve(ROOT, process.env.FEEDWATCH_BUILD ?? 'dist');
export const COMMAND = resolve(BUILD, 'feedwatch.js');

// Loaded ahead of the program, to tell its peak memory and processor time as it exits.
const PROBE_CODE = `import { isMainThread } from 'node:worker_threads';
  if (isMainThread) process.on('exit', () => console.error('usage', JSON.stringify(process.resourceUsage())));`;

export const PROBE = `data:text/javascript,${encodeURIComponent(PROBE_CODE)}`;

export function usageIn(stderr) {
  const usage = JSON.parse(/^usage (.*)$/m.exec(stderr)[1]);
  return { cpu: (usage.userCPUTime + usage.systemCPUTime) / 1e6, megabytes: usage.maxRSS / 1024 };
}

/** Runs a Node program to its end, as a user would. */
export function measure(args, options = {}) {
  const started = performance.now();
  const run = spawnSync(process.execPath, ['--import', PROBE, ...args.map(String)], { encoding: 'utf8', ...options });
  const seconds = (performance.now() - started) / 1000;
  if (run.status !== 0) throw new Error(`${args.join(' ')} failed:\n${run.stderr}`);
  return { seconds, ...usageIn(run.stderr) };
}

export const feedwatch = (...args) => measure([COMMAND, ...args]);

/** The run of median time for each job. They take turns, so that a busy spell falls on all alike. */
export function medians(rounds, jobs) {
  const runs = Array.from({ length: rounds }, () => jobs.map((job) => job()));
  return jobs.map((_, i) => runs.map((round) => round[i]).sort((a, b) => a.seconds - b.seconds)[rounds >> 1]);
}

export const markdown = (header, rows) =>
  [header, header.map((_, i) => (i === 0 ? '---' : '---:')), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');

export const printTable = (title, header, rows) => console.log(`\n${title}\n\n${markdown(header, rows)}`);
