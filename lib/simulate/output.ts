import { createWriteStream, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { Session } from '../feed/calendar.js';
import type { Zone } from '../feed/zone.js';
import { claimPaths } from '../replay/claim.js';
import type { Fault } from './faults.js';
import type { PlanOptions } from './plan.js';

const NAMES = {
  bars: 'bars',
  labels: 'labels.json',
  table: 'tickers.csv',
  reference: 'reference',
  config: 'feedwatch.yaml',
};

export type OutputPaths = Record<keyof typeof NAMES, string>;

export interface Written {
  paths: OutputPaths;
  files: number;
  rows: number;
  faults: readonly Fault[];
  /** Real files that could not be read to their end. */
  refused?: { file: string; reason: string }[];
}

/** What labels.json holds. */
export interface Labels {
  seed: number;
  /** The date of the first session after the warm-up, if there is one. */
  scoredFrom?: string;
  /** How many sessions, and how many rows, follow the warm-up. */
  scoredSessions: number;
  scoredRows: number;
  faults: readonly Fault[];
}

/** Where a simulation goes in a folder. Refuses a folder in which it would overwrite anything. */
export const claimOutput = (out: string): OutputPaths => claimPaths(out, NAMES);

export async function writeBarFile(
  path: string,
  chunks: Iterable<Buffer | string> | AsyncIterable<Buffer | string>,
  gzip = false,
): Promise<void> {
  mkdirSync(dirname(path), { recursive: true });
  const file = createWriteStream(gzip ? `${path}.gz` : path, { flags: 'wx', highWaterMark: 1 << 20 });
  if (gzip) await pipeline(chunks, createGzip({ level: 1, chunkSize: 1 << 16 }), file);
  else await pipeline(chunks, file);
}

export function writeLabels(
  path: string,
  zone: Zone,
  run: { plan: PlanOptions; sessions: readonly Session[]; scoredRows: number; faults: readonly Fault[] },
): void {
  const { plan, sessions, scoredRows } = run;
  const scored = sessions.slice(plan.warmUp);
  const faults = run.faults.map((fault) => ({ ...fault, from: zone.format(fault.from), to: zone.format(fault.to) }));
  const labels = { seed: plan.seed, scoredFrom: scored[0]?.date, scoredSessions: scored.length, scoredRows, faults };
  writeFileSync(path, `${JSON.stringify(labels, undefined, 2)}\n`);
}

export const readLabels = (path: string): Labels =>
  JSON.parse(readFileSync(path, 'utf8'), (key, value) => (key === 'from' || key === 'to' ? Date.parse(value) : value));
