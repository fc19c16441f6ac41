import { areaY, dot, lineY, type Markish, rect, ruleX } from '@observablehq/plot';
import type { Value } from '../../../numbers.js';
import type { PeriodSeries } from '../../report-data.js';
import { compactText, roughText, spanText } from '../format.js';
import type { Report } from '../report.js';
import { chart, DASHED, hover, INK, type Key, MARGIN, wholeTicks } from './chart.js';
import { type Range, timeAxis } from './time-axis.js';

/** One period, or several that share a pixel or two. */
export interface Point {
  x: number;
  from: number;
  to: number;
  mean: Value;
  least: Value;
  most: Value;
  expected: Value;
}

export type SeriesName = keyof PeriodSeries;

/** A stretch of time to mark. */
export interface Stretch {
  kind: keyof typeof STRETCHES;
  from: number;
  to: number;
}

export const STRETCHES = {
  missing: { sign: '▲', symbol: 'triangle', ink: INK.bad, text: 'Missing' },
  late: { sign: '◆', symbol: 'diamond', ink: INK.warning, text: 'Late' },
  shifted: { sign: '■', symbol: 'square', ink: INK.other, text: 'Shifted' },
  incident: { sign: '▲', symbol: 'triangle', ink: INK.bad, text: 'This incident' },
} as const;

/** A series over a range, in at most about `most` points. */
export function pointsOf(report: Report, name: SeriesName, [from, to]: Range, most: number): Point[] {
  const buckets = new Map<number, Point & { count: number; sum: number; ideals: number; ideal: number }>();
  for (const [i, session] of report.data.sessions.slice(Math.floor(from), Math.ceil(to)).entries()) {
    for (let p = 0; p < session.due; p++) {
      const x = Math.floor(from) + i + p / session.due;
      if (x < from || x > to) continue;
      const time = report.timeOf(session, p);
      const key = Math.floor(((x - from) / (to - from)) * most);
      let bucket = buckets.get(key);
      if (!bucket) {
        const empty = { mean: null, least: null, most: null, expected: null };
        bucket = { x, from: time, to: time, ...empty, count: 0, sum: 0, ideals: 0, ideal: 0 };
        buckets.set(key, bucket);
      }
      const value = session.series[name]?.[p] ?? null;
      if (value === null) continue;
      bucket.to = time;
      bucket.sum += value;
      bucket.mean = bucket.sum / ++bucket.count;
      bucket.least = Math.min(value, bucket.least ?? value);
      bucket.most = Math.max(value, bucket.most ?? value);
      const ideal = name === 'arrivals' ? (report.hourAt(time)?.rate[1] ?? null) : null;
      if (ideal === null) continue;
      bucket.ideal += ideal;
      bucket.expected = bucket.ideal / ++bucket.ideals;
    }
  }
  return [...buckets.values()];
}

export function seriesLabel({ words }: Report, name: SeriesName): string {
  return {
    arrivals: `${words.Entities} reporting per ${words.period}`,
    glitches: `Glitches per ${words.period}`,
    late: `Late ${words.records} per ${words.period}`,
    frozen: `${words.Entities} frozen`,
    zero: `${words.Entities} sending zeros`,
  }[name];
}

/** Shading for stretches, and a sign above each, since most are thinner than a pixel. */
export function stretchMarks(report: Report, stretches: readonly Stretch[], [first, last]: Range): Markish[] {
  return Object.entries(STRETCHES).flatMap(([kind, { symbol, ink }]) => {
    const own = stretches
      .filter((stretch) => stretch.kind === kind)
      .map(({ from, to }) => ({ x1: report.positionOf(from), x2: report.positionOf(to) }))
      .filter(({ x1, x2 }) => x1 < last && (x2 > first || x1 === first))
      .map(({ x1, x2 }) => ({ x1: Math.max(first, x1), x2: Math.min(last, x2) }));
    if (own.length === 0) return [];
    return [
      rect(own, { x1: 'x1', x2: 'x2', fill: ink, fillOpacity: 0.13 }),
      ruleX(own, { x: 'x1', stroke: ink, strokeOpacity: 0.45 }),
      dot(own, { x: 'x1', frameAnchor: 'top', symbol, fill: ink, r: 4, dy: 2 }),
    ];
  });
}

export const stretchKeys = (stretches: readonly Stretch[]): Key[] =>
  [...new Set(stretches.map(({ kind }) => STRETCHES[kind]))].map(({ sign, ink, text }) => [sign, ink, text]);

function pointText({ from, to, mean, least, most, expected }: Point): string {
  const spread = from === to ? '' : ` on average (${roughText(least)} to ${roughText(most)})`;
  return `${spanText(from, to)}\n${roughText(mean)}${spread}${expected === null ? '' : `\nexpected ${roughText(expected)}`}`;
}

interface PeriodsOptions {
  range: Range;
  stretches: readonly Stretch[];
  height?: number;
  pick?: (point: Point) => void;
}

/** Ranges with more periods than this are drawn as a mean within its extremes. */
const MOST_POINTS = 500;

/** A count for each period, over any range: the paper's Figure 1. */
export function periodsChart(report: Report, name: SeriesName, { range, stretches, height, pick }: PeriodsOptions) {
  const label = seriesLabel(report, name);
  const points = pointsOf(report, name, range, MOST_POINTS);
  const pooled = points.some(({ from, to }) => from !== to);
  const top = Math.max(1, ...points.flatMap(({ most, expected }) => [most ?? 0, expected ?? 0]));
  const curve = pooled ? 'linear' : 'step-after';
  // A step needs an end, or the last period would have no width.
  const last = points.at(-1);
  const steps = last && !pooled ? [...points, { ...last, x: range[1] }] : points;
  return chart<Point>({
    label,
    height,
    pick,
    keys: [
      ['━', INK.observed, pooled ? 'Mean' : 'Observed'],
      pooled && ['█', INK.band, 'Fewest to most'],
      points.some(({ expected }) => expected !== null) && ['┅', INK.expected, 'Expected for the hour'],
      ...stretchKeys(stretches),
    ],
    draw: (width) => ({
      x: timeAxis(report, range, width - MARGIN.marginLeft),
      y: { label, domain: [0, 1.12 * top], tickFormat: wholeTicks(compactText) },
      marks: [
        areaY(steps, {
          x: 'x',
          y1: pooled ? 'least' : 0,
          y2: 'most',
          fill: INK.band,
          fillOpacity: pooled ? 1 : 0.45,
          curve,
        }),
        ...stretchMarks(report, stretches, range),
        pooled
          ? lineY(steps, { x: 'x', y: 'least', stroke: INK.observed, strokeWidth: 0.6, strokeOpacity: 0.6 })
          : null,
        lineY(steps, { x: 'x', y: 'expected', ...DASHED, curve }),
        lineY(steps, { x: 'x', y: 'mean', stroke: INK.observed, strokeWidth: 1.6, curve }),
        hover(
          points,
          ({ x }) => x,
          ({ mean }) => mean,
          pointText,
        ),
      ],
    }),
  });
}
