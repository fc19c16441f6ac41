import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { csvParse } from 'd3-dsv';
import { Zone } from '../../lib/feed/zone.js';
import { readLabels } from '../../lib/simulate/output.js';
import { scoreStocks } from './accuracy-score.js';
import { stockTable } from './accuracy-tables.js';
import { feedwatch } from './measure.js';
import { REAL_BARS } from './speed-peer.js';

const VERSION = '3.8.0';
const EVERY = 12;
const HARD_RULES = ['duplicate', 'missing-value', 'negative-value', 'out-of-range'];

/** A forest wants series that keep their level, and vary alike, so it gets move and range in basis points, and ten times log volume and lag. */
function featuresOf(bars) {
  const zone = new Zone('America/New_York');
  const before = new Map();
  return readdirSync(bars).flatMap((day) =>
    csvParse(readFileSync(join(bars, day), 'utf8')).flatMap(({ symbol, time, high, low, close, volume }) => {
      const instant = zone.instantOf(Date.parse(`${time.replace(' ', 'T').slice(0, 16)}Z`));
      const last = before.get(symbol)?.day === day ? before.get(symbol) : { close, instant: instant - 60_000 };
      before.set(symbol, { day, close, instant });
      const features = [
        1e4 * Math.log(close / last.close),
        1e4 * Math.log(high / low),
        10 * Math.log1p(volume),
        (instant - last.instant) / 6000,
      ];
      return features.every(Number.isFinite) ? `${symbol},${zone.format(instant)},${features}\n` : [];
    }),
  );
}

/** AWS's Random Cut Forest, one for each stock, beside `feedwatch check` on the same bars and faults. */
export function forest(folder) {
  if (!existsSync(REAL_BARS)) {
    console.log('\nSkipped the forest: the real bars are not beside the project, in ../shared.');
    return;
  }
  const at = (name) => join(folder, name);
  mkdirSync(at('sample'));
  for (const name of readdirSync(REAL_BARS).filter((_, i) => i % EVERY === 0))
    cpSync(join(REAL_BARS, name), join(at('sample'), name));
  feedwatch('simulate', '--from', at('sample'), '--warm-up', 25, '--stock-faults', 280, '--out', at('planted'));
  for (const part of ['core', 'parkservices']) {
    const artifact = `-Dartifact=software.amazon.randomcutforest:randomcutforest-${part}:${VERSION}`;
    execFileSync('mvn', ['-q', 'dependency:copy', artifact, `-DoutputDirectory=${at('jars')}`], { cwd: folder });
  }
  const features = featuresOf(at('planted/bars'));
  writeFileSync(at('features.csv'), features.join(''));
  execFileSync('javac', ['-cp', at('jars/*'), '-d', folder, join(import.meta.dirname, 'forest/Forest.java')]);

  const started = performance.now();
  const flags = execFileSync('java', ['-cp', `${at('jars/*')}:${folder}`, 'Forest', at('features.csv')], {
    maxBuffer: 2 ** 30,
  });
  const seconds = (performance.now() - started) / 1000;
  const ours = feedwatch('check', at('planted/bars'), '--out', at('results'));

  const labels = readLabels(at('planted/labels.json'));
  // A forest is not meant to check hard rules, so those faults count for neither side.
  const scored = (text) => {
    const result = scoreStocks(labels, csvParse(text));
    return [{ ...result, faults: result.faults.filter(({ kind }) => !HARD_RULES.includes(kind)) }];
  };
  const results = new Map([
    ['adaptive', scored(readFileSync(at('results/glitches.csv'), 'utf8'))],
    ['forest', scored(`entity,time,type,score\n${flags}`)],
  ]);
  const times = `feedwatch ${ours.seconds.toFixed(1)} s, Random Cut Forest ${VERSION} ${seconds.toFixed(1)} s`;
  console.log(`\n${features.length} real bars: ${times}\n\n${stockTable(results)}`);
}
