import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { feedwatch, measure, medians, printTable, ROOT } from './measure.js';
import { printProfile } from './speed-profile.js';

export const REAL_BARS = join(ROOT, '../shared/data/us-2018/bars');
export const BASELINE = join(ROOT, '../shared/yardstick/duckdb-baseline.mjs');
const ROUNDS = 7;

export const installDuckDb = (cwd) =>
  execSync('npm install --prefix . --no-audit --no-fund @duckdb/node-api', { cwd, stdio: 'ignore' });

/** `feedwatch check` beside the paper's checks as SQL on DuckDB. Neither the bars nor the SQL are part of the project. */
export function duckdb(folder) {
  if (!existsSync(BASELINE) || !existsSync(REAL_BARS)) {
    console.log('\nSkipped DuckDB: its script and the real bars are not beside the project, in ../shared.');
    return;
  }
  const bars = join(folder, 'bars');
  mkdirSync(bars);
  for (const name of readdirSync(REAL_BARS)) {
    writeFileSync(join(bars, basename(name, '.gz')), gunzipSync(readFileSync(join(REAL_BARS, name))));
  }
  installDuckDb(folder);
  const runs = medians(ROUNDS, [
    () => feedwatch('check', bars, '--out', join(folder, 'ours')),
    () => measure([BASELINE, bars, 'theirs'], { cwd: folder }),
  ]);
  const figures = ({ seconds, cpu, megabytes }) => [seconds, cpu, megabytes];
  const [ours, theirs] = runs.map(figures);
  const rounded = (values) => values.map((value) => value.toFixed(value > 100 ? 0 : 2));
  printTable(
    `284 real stocks, 4.8 million bars, median of ${ROUNDS}`,
    ['', 'seconds', 'CPU seconds', 'peak MB'],
    [
      ['feedwatch check', ...rounded(ours)],
      ['DuckDB', ...rounded(theirs)],
      ['ratio', ...rounded(ours.map((value, i) => value / theirs[i]))],
    ],
  );
  printProfile(bars, folder);
}
