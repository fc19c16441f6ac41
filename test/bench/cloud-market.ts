import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MINUTE } from '../../lib/feed/time.js';
import { BarWriter } from '../../lib/simulate/csv.js';
import { Simulation } from '../../lib/simulate/simulation.js';

const MOST_IN_A_SIMULATION = 10_000;

/** Any number of sound stocks, from as many simulations as that takes. */
export class Market {
  stocks = [];

  constructor(stocks, sessions) {
    for (let seed = 1; this.stocks.length < stocks; seed++) {
      const count = Math.min(MOST_IN_A_SIMULATION, stocks - this.stocks.length);
      const simulation = new Simulation({ seed, stocks: count, sessions, faults: [] });
      for (const { index, id } of simulation.stocks) {
        this.stocks.push({ symbol: `${seed}-${id}`, bars: (session) => simulation.bars(index, session) });
      }
      this.sessions = simulation.sessions;
      this.writer = new BarWriter(simulation.feed.zone);
    }
  }

  /** Writes every session but the last. */
  writeHistory(folder) {
    mkdirSync(folder);
    for (const { symbol, bars } of this.stocks) {
      const all = this.sessions.slice(0, -1).flatMap((_, session) => bars(session));
      writeFileSync(join(folder, `${symbol}.csv`), this.writer.write(all));
    }
    return folder;
  }

  /** Each period's CSV lines. */
  lastSessionByPeriod() {
    const { starts, periods } = this.sessions.at(-1);
    const byPeriod = Array.from({ length: periods }, () => []);
    for (const { symbol, bars } of this.stocks) {
      const day = bars(this.sessions.length - 1);
      const lines = this.writer.write(day, symbol).toString().split('\n');
      for (const [i, { time }] of day.entries()) byPeriod[(time - starts[0]) / MINUTE].push(lines[i]);
    }
    return byPeriod;
  }
}
