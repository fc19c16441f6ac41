import { createWriteStream, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { UserError } from '../feed/errors.js';
import type { Feed } from '../feed/feed.js';
import type { Fault } from './faults.js';

const NAMES = {
  bars: 'bars',
  labels: 'labels.json',
  table: 'tickers.csv',
  reference: 'reference',
  config: 'feedwatch.yaml',
};

export type OutputPaths = Record<keyof typeof NAMES, string>;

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
export function claimOutput(out: string): OutputPaths {
  const paths = Object.entries(NAMES).map(([part, name]) => [part, join(out, name)]);
  const taken = paths.find(([, path]) => existsSync(path));
  if (taken) throw new UserError(`${taken[1]} already exists. Name another folder, or remove the old simulation.`);
  mkdirSync(join(out, NAMES.bars), { recursive: true });
  return Object.fromEntries(paths);
}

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

export function writeLabels(path: string, feed: Feed, labels: Labels): void {
  const faults = labels.faults.map((fault) => ({
    ...fault,
    from: feed.zone.format(fault.from),
    to: feed.zone.format(fault.to),
  }));
  writeFileSync(path, `${JSON.stringify({ ...labels, faults }, undefined, 2)}\n`, { flag: 'wx' });
}

export const readLabels = (path: string): Labels =>
  JSON.parse(readFileSync(path, 'utf8'), (key, value) => (key === 'from' || key === 'to' ? Date.parse(value) : value));
