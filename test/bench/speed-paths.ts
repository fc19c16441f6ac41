import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FEED_FILE } from '../../lib/adapters/aws/contract.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { bootstrap, deploy } from '../../scripts/emulator/cdk.js';
import { isolate } from '../../scripts/emulator/environment.js';
import { startEmulator } from '../../scripts/emulator/start.js';
import { BUILD, COMMAND, feedwatch, measure, medians, printTable } from './measure.js';
import { RULES, writeDays, writeSettings } from './speed-inputs.js';

const SEED = 77;
const SESSIONS = 20;
const STOCKS = [26, 260];

function simulate(out, stocks, sessions, ...more) {
  const faults =
    sessions > 10 ? ['--stock-faults', stocks, '--feed-faults', 3] : ['--stock-faults', 0, '--feed-faults', 0];
  feedwatch('simulate', '--out', out, '--seed', SEED, '--stocks', stocks, '--sessions', sessions, ...faults, ...more);
  return join(out, 'bars');
}

function printGrowth(title, [small, large]) {
  const cells = (run) => [run.seconds.toFixed(2), run.megabytes.toFixed(0)];
  const rows = Object.keys(small).map((name) => [
    name,
    ...cells(small[name]),
    ...cells(large[name]),
    (large[name].seconds / small[name].seconds).toFixed(1),
  ]);
  printTable(title, ['', 'small: seconds', 'MB', 'large: seconds', 'MB', 'growth'], rows);
}

export function paths(folder) {
  const sizes = STOCKS.map((stocks) => {
    const at = (name) => join(folder, `${name}-${stocks}`);
    const check = (...args) => feedwatch('check', ...args, '--out', at('results'));
    const bars = simulate(at('plain'), stocks, SESSIONS);
    const checkWith = (settings) => check(bars, '--config', writeSettings(at('settings.yaml'), settings));
    const days = (format) => check(writeDays(at(format), format, { seed: SEED, stocks, sessions: SESSIONS }));
    return {
      'check, a file for each stock': check(bars),
      'a file for each day': check(simulate(at('day'), stocks, SESSIONS, '--layout', 'day')),
      'one-row files (one session)': check(simulate(at('minute'), stocks, 1, '--layout', 'minute')),
      gzip: check(simulate(at('gzip'), stocks, SESSIONS, '--gzip')),
      'JSON Lines': days('jsonl'),
      Parquet: days('parquet'),
      'twenty rules': checkWith({ rules: RULES }),
      ...Object.fromEntries(['fit', 'tr'].map((detector) => [detector, checkWith({ detector })])),
      ...Object.fromEntries(
        ['mahalanobis', 'kl', 'emd'].map((one) => [one, checkWith({ distortion: { measure: one } })]),
      ),
      init: measure([COMMAND, 'init', bars, '--force'], { cwd: folder }),
      repair: feedwatch('repair', bars, '--correct', '--out', at('repaired')),
    };
  });
  printGrowth(`${STOCKS.join(' and ')} simulated stocks over ${SESSIONS} sessions`, sizes);
}

/** The commands that talk to a stack. Their time includes the emulator's. */
export async function deployed(folder) {
  const emulator = await startEmulator();
  try {
    await bootstrap();
    const sizes = [];
    for (const stocks of STOCKS) {
      const name = `bench${stocks}`;
      await deploy(BUILD, writeSettings(join(folder, `${name}.yaml`), { name, deploy: { clock: 'stored' } }));
      const bars = simulate(join(folder, name), stocks, SESSIONS);
      const range = ['--from', '2024-03-04', '--to', '2024-04-01', '--out', join(folder, `${name}.html`)];
      sizes.push({
        backfill: feedwatch('backfill', bars, '--feed', name),
        report: feedwatch('report', '--feed', name, ...range),
      });
    }
    printGrowth('The same bars, with a stack on the emulator', sizes);
  } finally {
    await emulator.stop();
  }
}

export function year(folder) {
  const rows = ['stock', 'day'].flatMap((layout) =>
    [25, 250].map((sessions) => {
      const [input, out] = [join(folder, 'input'), join(folder, 'results')];
      const { seconds, megabytes } = feedwatch(
        'check',
        simulate(input, 2000, sessions, '--layout', layout),
        '--out',
        out,
      );
      rmSync(input, { recursive: true });
      const bars = JSON.parse(readFileSync(join(out, 'summary.json'), 'utf8')).rows;
      const report = statSync(join(out, 'report.html')).size;
      return [
        `a file for each ${layout}, ${sessions} sessions`,
        (bars / 1e6).toFixed(1),
        seconds.toFixed(0),
        megabytes.toFixed(0),
        (report / 2 ** 20).toFixed(1),
      ];
    }),
  );
  printTable('2,000 simulated stocks', ['', 'million bars', 'seconds', 'peak MB', 'report, MB'], rows);
}

/** Whether memory levels off. */
export function history(folder) {
  const rows = [250, 1000, 2500].map((sessions) => {
    const input = join(folder, `input-${sessions}`);
    const bars = simulate(input, 40, sessions, '--start', '2012-01-03');
    const { seconds, megabytes } = feedwatch('check', bars, '--out', join(folder, 'results'));
    rmSync(input, { recursive: true });
    return [sessions, seconds.toFixed(1), megabytes.toFixed(0)];
  });
  printTable('40 simulated stocks, a file for each', ['sessions', 'seconds', 'peak MB'], rows);
}

export function start(folder) {
  const small = join(simulate(join(folder, 'small'), 2, 1), '101.csv');
  const [node, help, one] = medians(11, [
    () => measure(['--eval', '']),
    () => feedwatch('--help'),
    () => feedwatch('check', small, '--out', join(folder, 'results')),
  ]);
  const milliseconds = ({ seconds }) => (1000 * seconds).toFixed(0);
  // A bundle makes its clients as it loads. It calls nothing, and could reach no account if it did.
  const env = { ...process.env };
  isolate('http://127.0.0.1:1', env);
  const lambdas = readdirSync(join(BUILD, 'lambdas')).map((name) => {
    const bundle = join(folder, name, 'index.mjs');
    cpSync(join(BUILD, 'lambdas', name), join(folder, name), { recursive: true });
    writeFileSync(join(folder, name, FEED_FILE), JSON.stringify({ settings: resolveSettings(), table: [] }));
    const [load] = medians(5, [() => measure([bundle], { env })]);
    return [`loading the ${name} Lambda, ${(statSync(bundle).size / 2 ** 20).toFixed(2)} MB`, milliseconds(load)];
  });
  printTable(
    'Starting, with the time that Node itself takes',
    ['', 'milliseconds'],
    [
      ['Node alone', milliseconds(node)],
      ['feedwatch --help', milliseconds(help)],
      ['check, one file of 390 bars', milliseconds(one)],
      ...lambdas,
    ],
  );
}
