import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { csvParse } from 'd3-dsv';
import { feedwatch, scratch } from '../support/command.js';

/** Runs `feedwatch repair`, which must complete, and returns what it printed and wrote. */
export function repair(...args) {
  const out = scratch();
  const run = feedwatch(['repair', ...args, '--out', out]);
  if (run.status !== 0) throw new Error(`feedwatch repair exited with ${run.status}: ${run.stderr}`);
  const text = (...path) => readFileSync(join(out, ...path), 'utf8');
  return {
    ...run,
    out,
    summary: JSON.parse(text('repair.json')),
    log: csvParse(text('changes.csv')),
    files: readdirSync(join(out, 'data')),
    rowsOf: (entity) => csvParse(text('data', `${entity}.csv`)),
  };
}
