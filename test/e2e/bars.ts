import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { csvParseRows } from 'd3-dsv';
import { Simulation } from '../../lib/simulate/simulation.js';
import { hasRealData, REAL_DATA } from '../support/command.js';

export const STOCKS = 50;
const SESSIONS = 9;

function realBars() {
  const folder = join(REAL_DATA, 'us-2018/bars');
  const stocks = readdirSync(folder)
    .sort()
    .slice(0, STOCKS)
    .map((file) => {
      const rows = csvParseRows(gunzipSync(readFileSync(join(folder, file))).toString()).slice(1);
      return rows.map(([date, time, ...values]) => ({
        stock: file.replace('.csv.gz', ''),
        date,
        clock: time.slice(0, 5),
        values: values.map(Number),
      }));
    });
  const last = [...new Set(stocks[0].map(({ date }) => date))][SESSIONS - 1];
  return stocks.flatMap((bars) => bars.filter(({ date }) => date <= last));
}

function simulatedBars() {
  const simulation = new Simulation({ seed: 7, stocks: STOCKS, sessions: SESSIONS, faults: [] });
  return simulation.stocks.flatMap(({ index, ticker }) =>
    simulation.sessions.flatMap(({ date }, session) =>
      simulation.bars(index, session).map(({ time, open, high, low, close, volume }) => ({
        stock: ticker,
        date,
        clock: simulation.feed.zone.format(time).slice(11, 16),
        values: [open, high, low, close, volume],
      })),
    ),
  );
}

/** Nine sessions of 50 stocks: real ones where they are at hand. */
export const loadBars = () => (hasRealData && !process.env.FEEDWATCH_SIMULATED ? realBars() : simulatedBars());

/** Bars as CSV files, each under the key that `keyOf` gives it. */
export function filesOf(bars, keyOf) {
  const files = new Map();
  for (const bar of bars) {
    const lines = files.get(keyOf(bar)) ?? ['symbol,time,open,high,low,close,volume'];
    lines.push([bar.stock, `${bar.date} ${bar.clock}`, ...bar.values].join());
    files.set(keyOf(bar), lines);
  }
  return [...files].map(([key, lines]) => ({ key, body: `${lines.join('\n')}\n` }));
}
