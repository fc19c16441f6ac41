import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { csvFormatRows } from 'd3-dsv';
import { stringify } from 'yaml';
import { BAR_FIELDS, type Bar, mergeBars } from './bar.js';
import { BarWriter, DAY_FILE_HEADER } from './csv.js';
import { claimOutput, type Written, writeBarFile, writeLabels } from './output.js';
import { Simulation, type SimulationOptions } from './simulation.js';

export const LAYOUTS = ['stock', 'day', 'minute'] as const;

export interface WriteOptions extends SimulationOptions {
  out: string;
  /** A file for each stock (the default), for each day, or for each stock and minute. */
  layout?: (typeof LAYOUTS)[number];
  gzip?: boolean;
}

const BUFFERED_DAYS = 50_000;

/** Daily bars from the sound minute bars, as an independent source would have them. */
class Reference {
  private readonly pending = new Map<string, string>();
  private days = 0;

  constructor(
    private readonly folder: string,
    tickers: string[],
  ) {
    mkdirSync(folder);
    for (const ticker of tickers) this.pending.set(ticker, 'Date,Open,High,Low,Close,Volume\n');
  }

  add(ticker: string, date: string, bars: Bar[]): void {
    if (bars.length === 0) return;
    const daily = mergeBars(bars);
    const line = [date, ...BAR_FIELDS.map((field) => daily[field])].join();
    this.pending.set(ticker, `${this.pending.get(ticker) ?? ''}${line}\n`);
    if (++this.days % BUFFERED_DAYS === 0) this.flush();
  }

  flush(): void {
    for (const [ticker, text] of this.pending) appendFileSync(join(this.folder, `${ticker}.csv`), text);
    this.pending.clear();
  }
}

function writeMinuteFiles(folder: string, id: string, bars: Bar[], simulation: Simulation, gzip: boolean): number {
  const { zone } = simulation.feed;
  const writer = new BarWriter(zone);
  const minutes = new Map<number, Bar[]>();
  for (const bar of bars) minutes.set(bar.time, [...(minutes.get(bar.time) ?? []), bar]);
  for (const [time, rows] of minutes) {
    const stamp = zone.format(time);
    const parent = join(folder, stamp.slice(0, 10), stamp.slice(11, 16).replace(':', '-'));
    const text = writer.write(rows);
    mkdirSync(parent, { recursive: true });
    // A time shift can move bars onto another session's minutes.
    appendFileSync(join(parent, gzip ? `${id}.csv.gz` : `${id}.csv`), gzip ? gzipSync(text) : text);
  }
  return minutes.size;
}

/** Writes a simulated feed with its labels, table, reference and settings, one stock and session at a time. */
export async function writeSimulation(options: WriteOptions): Promise<Written & { simulation: Simulation }> {
  const { layout = 'stock', gzip = false } = options;
  const simulation = new Simulation(options);
  const { stocks, sessions, feed, plan, faults } = simulation;
  const paths = claimOutput(options.out);
  const reference = new Reference(
    paths.reference,
    stocks.map(({ ticker }) => ticker),
  );
  const writer = new BarWriter(feed.zone);
  let [files, rows, scoredRows] = [0, 0, 0];

  function deliver(stock: number, session: number): Bar[] {
    const sound = simulation.soundBars(stock, session);
    const bars = simulation.bars(stock, session, sound);
    reference.add(stocks[stock].ticker, sessions[session].date, sound);
    rows += bars.length;
    if (session >= plan.warmUp) scoredRows += bars.length;
    return bars;
  }
  function* stockFile(stock: number) {
    for (const session of sessions.keys()) yield writer.write(deliver(stock, session));
  }
  function* dayFile(session: number) {
    yield DAY_FILE_HEADER;
    for (const { index, id } of stocks) yield writer.write(deliver(index, session), id);
  }

  if (layout === 'day') {
    for (const [session, { date }] of sessions.entries()) {
      await writeBarFile(join(paths.bars, `${date}.csv`), dayFile(session), gzip);
    }
    files = sessions.length;
  } else if (layout === 'stock') {
    for (const { index, id } of stocks) await writeBarFile(join(paths.bars, `${id}.csv`), stockFile(index), gzip);
    files = stocks.length;
  } else {
    for (const session of sessions.keys()) {
      for (const { index, id } of stocks) {
        files += writeMinuteFiles(paths.bars, id, deliver(index, session), simulation, gzip);
      }
    }
  }
  reference.flush();

  const table = stocks.map(({ id, ticker, exchange, sector }) => [id, ticker, exchange, sector]);
  writeFileSync(paths.table, `${csvFormatRows([['StockID', 'StockTickerName', 'Exchange', 'Sector'], ...table])}\n`);
  writeFileSync(paths.config, stringify({ entities: basename(paths.table), ...simulation.settings }));
  writeLabels(paths.labels, feed.zone, { plan, sessions, scoredRows, faults });
  return { simulation, paths, files, rows, faults };
}
