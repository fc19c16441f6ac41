import { median, sum } from '../../lib/feed/lists.js';
import { FEED_FAULTS, STOCK_FAULTS } from '../../lib/simulate/faults.js';
import { cutoffOf, type FeedResult, type StockResult } from './accuracy-score.js';
import { markdown } from './measure.js';

const BUDGET = 1;

const ratio = (part: number, whole: number) => (whole === 0 ? '-' : (part / whole).toFixed(2));
const share = <T>(items: T[], test: (item: T) => boolean) =>
  items.length === 0 ? '-' : `${Math.round((100 * items.filter(test).length) / items.length)}%`;

const medianText = (values: number[]): string => (values.length === 0 ? '-' : String(median(values)));

/** Results by detector, one for each seed. The first detector's naming is shown. */
export function stockTable(results: Map<string, StockResult[]>): string {
  const detectors = [...results].map(([name, runs]) => {
    const rows = sum(runs.map((run) => run.rows));
    const falseScores = runs.flatMap((run) => run.falseScores);
    const faults = runs.flatMap((run) => run.faults);
    return { name, rows, falseScores, faults, cutoff: cutoffOf(falseScores, rows, BUDGET) };
  });
  const rowOf = (kind: string) => {
    const ofKind = (faults: StockResult['faults']) => faults.filter((fault) => kind === 'all' || fault.kind === kind);
    const first = ofKind(detectors[0].faults);
    const recalls = detectors.flatMap(({ faults, cutoff }) =>
      [-Infinity, cutoff].map((least) => share(ofKind(faults), ({ score = -Infinity }) => score > least)),
    );
    const caught = first.filter(({ score }) => score !== undefined);
    return [kind, first.length, ...recalls, share(caught, ({ named }) => named)];
  };
  const falseRates = detectors.flatMap(({ falseScores, rows, cutoff }) =>
    [-Infinity, cutoff].map((least) => ratio(1000 * falseScores.filter((score) => score > least).length, rows)),
  );
  const columns = detectors.flatMap(({ name }) => [`${name} as run`, `${name} at ${BUDGET}`]);
  return markdown(
    ['fault', 'planted', ...columns, `${detectors[0].name} names it`],
    [
      ...[...STOCK_FAULTS, 'all'].map(rowOf).filter((row) => row[1]),
      ['false flags per 1,000 bars', '', ...falseRates, ''],
    ],
  );
}

export function feedTable(results: Map<string, FeedResult[]>): string {
  const rows = [...results].flatMap(([name, runs], place) => {
    const other = ratio(sum(runs.map((run) => run.otherAlerts)), sum(runs.map((run) => run.sessions)));
    return [...(place === 0 ? FEED_FAULTS : []), 'all'].map((kind) => {
      const faults = runs.flatMap((run) => run.faults).filter((fault) => kind === 'all' || fault.kind === kind);
      const delays = faults.flatMap(({ delay }) => delay ?? []);
      return [
        `${name}: ${kind}`,
        faults.length,
        share(faults, ({ alerts }) => alerts > 0),
        medianText(delays),
        ratio(sum(faults.map(({ alerts }) => alerts)), delays.length),
        kind === 'all' ? other : '',
      ];
    });
  });
  return markdown(
    ['fault', 'planted', 'caught', 'median delay, minutes', 'alerts a caught fault', 'other alerts a session'],
    rows.filter((row) => row[1]),
  );
}
