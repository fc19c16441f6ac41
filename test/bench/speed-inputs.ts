import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { stringify } from 'yaml';
import { BAR_FIELDS } from '../../lib/simulate/bar.js';
import { Simulation } from '../../lib/simulate/simulation.js';

const FORMATS = {
  jsonl: (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join(''),
  parquet: (rows) => {
    const column = (name) => ({
      name,
      data: rows.map((row) => row[name]),
      type: BAR_FIELDS.includes(name) ? 'DOUBLE' : 'STRING',
    });
    return Buffer.from(parquetWriteBuffer({ columnData: Object.keys(rows[0]).map(column) }));
  },
};

/** Simulated bars as a file for each day, in a format that `feedwatch simulate` does not write. */
export function writeDays(folder, format, options) {
  const simulation = new Simulation({ ...options, faults: [] });
  mkdirSync(folder);
  for (const [session, { date }] of simulation.sessions.entries()) {
    const rows = simulation.stocks.flatMap(({ id }, stock) =>
      simulation
        .bars(stock, session)
        .map((bar) => ({ symbol: id, ...bar, time: simulation.feed.zone.format(bar.time) })),
    );
    writeFileSync(join(folder, `${date}.${format}`), FORMATS[format](rows));
  }
  return folder;
}

export function writeSettings(path, settings) {
  writeFileSync(path, stringify(settings));
  return path;
}

/** Twenty rules that sound bars keep, of five kinds. */
export const RULES = [2, 3, 4, 5].flatMap((n) => [
  { name: `range-${n}`, field: 'volume', between: [0, n * 1e9] },
  { name: `row-${n}`, assert: `high <= ${n}.0 * low && (volume > 0 || high == low)` },
  { name: `speed-${n}`, field: 'close', speed: { min: -1000 * n, max: 1000 * n, per: '1m' } },
  { name: `step-${n}`, field: 'open', step: { min: -1000 * n, max: 1000 * n } },
  { name: `together-${n}`, correlate: ['high', 'low'], window: 30 * n, min: -0.99 },
]);
