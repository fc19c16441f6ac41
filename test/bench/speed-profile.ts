import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { median, sum } from '../../lib/feed/lists.js';
import { COMMAND, measure, printTable } from './measure.js';

/** By the source of a function. Node's own functions count for their caller. */
const STAGES = [
  ['Splitting CSV into cells: the libraries, and the test of each block', /udsv|d3-dsv|lib\/read\/csv/],
  ['Cells to numbers and times', /lib\/read\//],
  ['Checks and learning', /lib\/engine\/(?!monitor)/],
  ['Reading files, and sorting rows by session', /lib\/replay\/(lane|sorter|spool|loader)/],
  ['The monitors and the results', /lib\/(engine\/(monitor|incidents|diagnose)|report|replay)/],
];
const OTHER = 'Starting, and garbage collection';

const ROUNDS = 5;

const bundles = new Map();

/** The bundler heads each module with its path. */
function sourceOf({ url, lineNumber }) {
  if (!url.startsWith('file:')) return '';
  if (!bundles.has(url)) bundles.set(url, readFileSync(new URL(url), 'utf8').split('\n'));
  return bundles.get(url).findLast((line, i) => i <= lineNumber && /^\/\/ (lib|node_modules)\//.test(line)) ?? '';
}

function secondsByStage(bars, folder) {
  const args = ['check', bars, '--workers', 1, '--out', join(folder, 'profiled')];
  measure(['--cpu-prof', '--cpu-prof-name=check.cpuprofile', COMMAND, ...args], { cwd: folder });
  const { nodes, samples, timeDeltas } = JSON.parse(readFileSync(join(folder, 'check.cpuprofile'), 'utf8'));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const place = (node, callers) => {
    const source = sourceOf(node.callFrame);
    node.stage = STAGES.find(([, pattern]) => pattern.test(source))?.[0] ?? callers;
    for (const id of node.children ?? []) place(byId.get(id), node.stage);
  };
  place(nodes[0], OTHER);
  const spent = new Map();
  for (const [i, id] of samples.entries()) {
    const { stage } = byId.get(id);
    spent.set(stage, (spent.get(stage) ?? 0) + timeDeltas[i] / 1e6);
  }
  return spent;
}

/** Where one thread spends its time on a check. */
export function printProfile(bars, folder) {
  const runs = Array.from({ length: ROUNDS }, () => secondsByStage(bars, folder));
  const stages = [...STAGES.map(([stage]) => stage), OTHER];
  const seconds = stages.map((stage) => median(runs.map((run) => run.get(stage))));
  printTable(
    `The same check on one thread, under the profiler, median of ${ROUNDS}`,
    ['', 'seconds', 'share'],
    stages.map((stage, i) => [stage, seconds[i].toFixed(2), `${Math.round((100 * seconds[i]) / sum(seconds))}%`]),
  );
}
