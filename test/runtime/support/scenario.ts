import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { openBuckets } from '../../../lib/adapters/aws/buckets.js';
import { historyFiles } from '../../../lib/adapters/aws/history.js';
import { MINUTE, SECOND } from '../../../lib/feed/time.js';
import { listFiles } from '../../../lib/read/list-files.js';
import { withSources } from '../../../lib/read/sources.js';
import { checkFiles } from '../../../lib/replay/check.js';
import { backfill } from '../../../lib/runtime/history/backfill.js';
import { BarWriter, DAY_FILE_HEADER } from '../../../lib/simulate/csv.js';
import { Simulation } from '../../../lib/simulate/simulation.js';
import { resultsIn, scratch } from '../../support/command.js';
import { Stack } from './stack.js';

export const HISTORY_SESSIONS = 8;

/** A small feed whose sessions last 40 minutes and span two hours. Its first sessions are history. */
export class Scenario {
  constructor({ faults = [], settings = {}, live = 2, stocks = 8 } = {}) {
    this.simulation = new Simulation({
      stocks,
      sessions: HISTORY_SESSIONS + live,
      warmUp: HISTORY_SESSIONS,
      faults,
      settings: { calendar: { name: 'nyse', close: '10:10' }, ...settings, deploy: { shards: 3, ...settings.deploy } },
    });
    this.feed = this.simulation.feed;
    this.ids = this.simulation.stocks.map(({ id }) => id);
    this.live = this.simulation.sessions.slice(HISTORY_SESSIONS);
    this.writer = new BarWriter(this.feed.zone);
    this.bars = this.simulation.sessions.map((_, session) =>
      this.ids.map((_, stock) => this.simulation.bars(stock, session)),
    );
  }

  /** The bars from `from` up to `to`, of some stocks or all, as a file. */
  csv(from, to, stocks = [...this.ids.keys()], change = (bar) => bar) {
    const lines = stocks.map((stock) => {
      const bars = this.bars.flatMap((session) => session[stock]).filter(({ time }) => time >= from && time < to);
      return this.writer.write(bars.map(change), this.ids[stock]);
    });
    return DAY_FILE_HEADER + lines.join('');
  }

  /** The file for one minute, uploaded five seconds after it. */
  minute(start, stocks?, name = 'all', change?) {
    const key = `bars/${new Date(start).toISOString().slice(0, 16).replace(':', '')}-${name}.csv`;
    return { key, body: this.csv(start, start + MINUTE, stocks, change), uploaded: start + MINUTE + 5 * SECOND };
  }

  get history() {
    return [{ key: 'archive/history.csv', body: this.csv(0, this.live[0].starts[0]) }];
  }
}

/** When a period is sealed under the default settings. */
export const sealTime = (start) => start + 2 * MINUTE;

export function folderOf(files) {
  const folder = scratch();
  for (const { key, body } of files) {
    mkdirSync(dirname(join(folder, key)), { recursive: true });
    writeFileSync(join(folder, key), body);
  }
  return folder;
}

/** What `feedwatch check` makes of some files, each named by its key. */
export async function checkLocally(feed, files) {
  const [folder, out] = [folderOf(files), scratch()];
  const reference = files.some(({ key }) => key.startsWith('reference/')) ? join(folder, 'reference') : undefined;
  const { alerts } = await checkFiles(feed, [folder], { out, reference, workers: 1 });
  return JSON.parse(JSON.stringify({ ...resultsIn(out), alerts }).replaceAll(`${folder}/`, ''));
}

/** `feedwatch backfill`, of local paths and prefixes. */
export const backfillFrom = (stack, paths, options = { workers: 1 }) =>
  withSources(openBuckets, async (sources) =>
    backfill(stack.cloud, await historyFiles(stack.cloud, sources, paths), options),
  );

/** Loads the history, and makes the first tick. */
export async function goLive(stack, scenario, start = scenario.live[0].starts[0] - MINUTE) {
  stack.time = start;
  const folder = folderOf(scenario.history);
  const files = listFiles([folder]).map((file) => {
    const copy = { descriptor: openSync(file.path, 'r'), offset: 0 };
    return { ...file, path: relative(folder, file.path), copy };
  });
  await backfill(stack.cloud, files, { workers: 1 }).finally(() => files.map(({ copy }) => closeSync(copy.descriptor)));
  await stack.tick();
}

/** Uploads a file for each of some periods, and then seals them. */
export async function play(stack, scenario, session, from = 0, to = session.periods) {
  const files = Array.from(session.starts.slice(from, to), (start) => scenario.minute(start));
  await stack.deliver(await Promise.all(files.map(({ key, body, uploaded }) => stack.put(key, body, uploaded))));
  await stack.tick(sealTime(session.starts[to - 1]));
  return files;
}

export const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();

export async function liveStack(scenario, start?) {
  const stack = await Stack.create(scenario.feed);
  await goLive(stack, scenario, start);
  return stack;
}
