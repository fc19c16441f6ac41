// Measures the detectors on labelled faults. docs/simulator.md gives the method.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { csvParse } from 'd3-dsv';
import { feedFrom } from '../../lib/cli/feed-options.js';
import { wholeNumber } from '../../lib/cli/options.js';
import { type Labels, readLabels } from '../../lib/simulate/output.js';
import { type GlitchRow, scoreFeed, scoreStocks } from './accuracy-score.js';
import { feedTable, stockTable } from './accuracy-tables.js';
import { COMMAND } from './measure.js';

const bench = new Command('npm run bench:accuracy --')
  .argument('[folder]', 'real minute bars; without them, bars are simulated')
  .option('--config <file>', 'settings that describe the real bars')
  .option('--seeds <count>', 'how many seeds to run', wholeNumber(1, 100), 3)
  .option('--first-seed <number>', 'the first of them', wholeNumber(0, 1e9), 1)
  .option('--stocks <count>', 'stocks to simulate', wholeNumber(2, 10_000), 120)
  .option('--sessions <count>', 'sessions to simulate', wholeNumber(2, 2500), 44)
  .option('--warm-up <sessions>', 'sessions that are not scored', wholeNumber(1, 2500), 25)
  .option('--stock-faults <count>', 'faults in single stocks, for each seed', wholeNumber(1, 100_000), 600)
  .option('--feed-faults <count>', 'feed-wide faults, for each seed', wholeNumber(1, 2500), 13)
  .option('--subtle', 'plant short and small faults')
  .option('--detectors <names>', 'separated by commas', 'adaptive,fit,tr')
  .parse();
const [folder] = bench.args;
const options = bench.opts();
const detectors: string[] = options.detectors.split(',');
const source = folder
  ? ['--from', folder, ...(options.config ? ['--config', options.config] : [])]
  : ['--stocks', options.stocks, '--sessions', options.sessions];

if (options.subtle) source.push('--subtle');

const feedwatch = (...args: (string | number)[]) =>
  execFileSync(process.execPath, [COMMAND, ...args.map(String)], { stdio: ['ignore', 'ignore', 'inherit'] });

/** For each seed, plants faults, checks them with each detector, and scores one of the result files. */
async function measure<Result>(
  faults: (string | number)[],
  file: string,
  score: (labels: Labels, text: string, pair?: string[]) => Result,
): Promise<Map<string, Result[]>> {
  const results = new Map(detectors.map((detector) => [detector, [] as Result[]]));
  for (let seed = options.firstSeed; seed < options.firstSeed + options.seeds; seed++) {
    const out = mkdtempSync(join(tmpdir(), 'feedwatch-accuracy-'));
    try {
      feedwatch('simulate', ...source, ...faults, '--seed', seed, '--warm-up', options.warmUp, '--out', out);
      const labels = readLabels(join(out, 'labels.json'));
      const config = join(out, 'feedwatch.yaml');
      const feed = await feedFrom({ config });
      const pair = feed.settings.groups[0]?.entities.map((name) => feed.idOf(name));
      for (const [detector, runs] of results) {
        feedwatch('check', join(out, 'bars'), '--config', config, '--detector', detector, '--out', join(out, detector));
        runs.push(score(labels, readFileSync(join(out, detector, file), 'utf8'), pair));
      }
    } finally {
      rmSync(out, { recursive: true });
    }
  }
  return results;
}

const bars = folder ?? `${options.stocks} simulated stocks over ${options.sessions} sessions`;
const seeds = `seeds ${options.firstSeed} to ${options.firstSeed + options.seeds - 1}${options.subtle ? ', subtle' : ''}`;

const stocks = await measure(['--stock-faults', options.stockFaults], 'glitches.csv', (labels, text, pair) =>
  scoreStocks(labels, csvParse<keyof GlitchRow>(text), pair),
);
console.log(`Faults in single stocks: ${bars}, ${seeds}\n\n${stockTable(stocks)}\n`);

const feeds = await measure(['--feed-faults', options.feedFaults], 'incidents.jsonl', (labels, text) =>
  scoreFeed(
    labels,
    text.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : [])),
  ),
);
console.log(`Feed-wide faults: ${bars}, ${seeds}\n\n${feedTable(feeds)}`);
