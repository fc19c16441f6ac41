// `npm run bench [-- PART...]` times whole commands. docs/benchmarks.md gives the method.

import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { forest } from './speed-forest.js';
import { deployed, history, paths, start, year } from './speed-paths.js';
import { duckdb } from './speed-peer.js';
import { state, stateYear, watch, watchFiles, watchGrowing } from './speed-state.js';

const PARTS = {
  duckdb,
  start,
  paths,
  deployed,
  state,
  watch,
  year,
  stateYear,
  watchGrowing,
  watchFiles,
  history,
  forest,
};
/** The years write about 20 GB of temporary files, the other watches take 10 minutes each, and the forest needs Java and Maven. */
const USUAL = ['duckdb', 'start', 'paths', 'deployed', 'state', 'watch'];

const chosen = process.argv.length > 2 ? process.argv.slice(2) : USUAL;
if (!chosen.every((part) => part in PARTS)) throw new Error(`The parts are ${Object.keys(PARTS).join(', ')}.`);
console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}`);
for (const part of chosen) {
  const folder = mkdtempSync(join(tmpdir(), 'feedwatch-bench-'));
  try {
    await PARTS[part](folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
