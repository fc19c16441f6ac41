import { areaY, dot, line, lineY } from '@observablehq/plot';
import { dateOf } from '../../../../feed/time.js';
import type { PageHour } from '../../page-data.js';
import { go } from '../dom.js';
import { compactText, dayAt, rangeText, roughText, timeText } from '../format.js';
import type { Report } from '../report.js';
import { CROSS, chart, DASHED, hover, INK } from './chart.js';
import { scaleLabel, skewedScale } from './skew.js';
import { type Range, timeAxis } from './time-axis.js';

export type MeasureName = 'rate' | 'distortion';

const DISTANCES = new Map([
  ['mahalanobis', 'Mahalanobis distance'],
  ['kl', 'Kullback-Leibler divergence'],
  ['emd', "Earth mover's distance"],
]);

/** A measure's unit, and the factor that turns its stored value into that unit. */
export function unitOf({ data, words }: Report, name: MeasureName): { label: string; factor: number } {
  if (name === 'rate') return { label: `${words.Entities} reporting per ${words.period}`, factor: 1 };
  const distance = DISTANCES.get(data.measure);
  return distance ? { label: distance, factor: 1 } : { label: `Glitches per 1,000 ${words.records}`, factor: 1000 };
}

export function readingOf(report: Report, hour: PageHour, name: MeasureName) {
  const { factor } = unitOf(report, name);
  const [observed, expected, low, high] = hour[name]
    .slice(0, 4)
    .map((value) => (value === null ? null : Number(value) * factor));
  return { time: hour.time, observed, expected, low, high, anomalous: hour[name][4] };
}

type Reading = ReturnType<typeof readingOf>;

const readingText = ({ time, observed, expected, low, high }: Reading) =>
  `${timeText(time)}\n${roughText(observed)}${expected === null ? '' : `\nexpected ${roughText(expected)} (${rangeText(low, high, roughText)})`}`;

const pick = ({ time }: Reading) => go('arrivals', dateOf(dayAt(time)));

function scaleOf(readings: Reading[], name: MeasureName) {
  const values = readings.flatMap(({ observed, expected }) => [observed ?? 0, expected ?? observed ?? 0]);
  const [least, most] = [Math.min(...values), Math.max(...values) || 1];
  if (name === 'rate') {
    const pad = Math.max((most - least) / 10, most / 50);
    return { domain: [Math.max(0, least - pad), most + pad], tickFormat: roughText };
  }
  const skewed = skewedScale([0, ...readings.map(({ observed }) => observed ?? 0)]);
  return { ...(skewed ?? { domain: [0, 1.1 * most] }), tickFormat: compactText };
}

/** An hourly measure within its expected range. */
export function hoursChart(report: Report, hours: PageHour[], name: MeasureName, range: Range) {
  const readings = hours.map((hour) => ({ ...readingOf(report, hour, name), x: report.positionOf(hour.time) }));
  const scale = scaleOf(readings, name);
  const label = scaleLabel(unitOf(report, name).label, scale);
  return chart<Reading>({
    label: `${label}, by hour`,
    pick,
    keys: [
      ['━', INK.observed, 'Observed'],
      ['█', INK.band, 'Expected range'],
      ['✕', INK.bad, 'Unusual hour'],
    ],
    draw: (width) => ({
      x: timeAxis(report, range, width),
      y: { label, ...scale },
      marks: [
        areaY(readings, { x: 'x', y1: 'low', y2: 'high', fill: INK.band, clip: true }),
        lineY(readings, {
          x: 'x',
          y: 'observed',
          stroke: INK.observed,
          strokeWidth: readings.length > width ? 0.5 : 1.3,
        }),
        readings.length < width / 8 ? dot(readings, { x: 'x', y: 'observed', fill: INK.observed, r: 2.5 }) : null,
        dot(readings, { filter: 'anomalous', x: 'x', y: 'observed', ...CROSS }),
        hover(
          readings,
          ({ x }) => x,
          ({ observed }) => observed,
          readingText,
          'xy',
        ),
      ],
    }),
  });
}

/** Observed against expected, a dot for each hour: the paper's Figure 2. */
export function againstChart(report: Report, hours: PageHour[], name: MeasureName) {
  const readings = hours.map((hour) => readingOf(report, hour, name)).filter(({ expected }) => expected !== null);
  if (readings.length === 0) return undefined;
  const scale = scaleOf(readings, name);
  const distinct = new Map(readings.map((one) => [`${one.observed} ${one.expected}`, one]));
  const at = { x: 'expected', y: 'observed' };
  return chart<Reading>({
    label: `${unitOf(report, name).label}: observed against expected`,
    pick,
    keys: [
      ['●', INK.observed, 'An hour'],
      ['┅', INK.expected, 'As expected'],
    ],
    draw: () => ({
      x: { label: 'Expected', ...scale },
      y: { label: 'Observed', ...scale },
      marks: [
        line(
          scale.domain.map((end) => [end, end]),
          DASHED,
        ),
        dot([...distinct.values()], {
          filter: ({ anomalous }) => !anomalous,
          ...at,
          fill: INK.observed,
          fillOpacity: 0.45,
          r: 2.2,
        }),
        dot(readings, { filter: 'anomalous', ...at, ...CROSS }),
        hover(
          readings,
          ({ expected }) => expected ?? 0,
          ({ observed }) => observed,
          readingText,
          'xy',
        ),
      ],
    }),
  });
}
