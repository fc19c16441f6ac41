import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { csvParse } from 'd3-dsv';
import { afterAll } from 'vitest';

export const ROOT = resolve(import.meta.dirname, '../..');
export const BUILD = resolve(ROOT, process.env.FEEDWATCH_BUILD ?? 'dist');

/** Real feeds that are not part of the project. Tests that read them are skipped where they are absent. */
export const REAL_DATA = resolve(ROOT, '../shared/data');
export const hasRealData = existsSync(REAL_DATA);

const scratches = [];
afterAll(() => {
  for (const folder of scratches.splice(0)) rmSync(folder, { recursive: true, force: true });
});

/** An empty folder that is removed after the file's tests. */
export function scratch() {
  scratches.push(mkdtempSync(join(tmpdir(), 'feedwatch-test-')));
  return scratches.at(-1);
}

/** A scratch folder with some files, given as their lines by path. */
export function folderOf(files) {
  const folder = scratch();
  for (const [name, lines] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), `${lines.join('\n')}\n`);
  }
  return folder;
}

/** Runs the built command. */
export function feedwatch(args, options = {}) {
  const run = spawnSync(process.execPath, [join(BUILD, 'feedwatch.js'), ...args], { encoding: 'utf8', ...options });
  return { status: run.status, stdout: run.stdout, stderr: run.stderr };
}

/** The result files in a folder, parsed. */
export function resultsIn(out) {
  const text = (name) => readFileSync(join(out, name), 'utf8');
  const incidents = text('incidents.jsonl')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  return {
    out,
    summary: JSON.parse(text('summary.json')),
    glitches: csvParse(text('glitches.csv')),
    explained: csvParse(text('explained.csv')),
    hours: csvParse(text('hours.csv')),
    entities: csvParse(text('entities.csv')),
    incidents,
    alerts: incidents.filter(({ alerted }) => alerted),
  };
}

/** Runs `feedwatch check`, which must complete, and returns what it printed and wrote. */
export function check(...args) {
  const out = scratch();
  const run = feedwatch(['check', ...args, '--out', out]);
  if (run.status !== 0) throw new Error(`feedwatch check exited with ${run.status}: ${run.stderr}`);
  return { ...run, ...resultsIn(out) };
}
