import { dot, rect, ruleX, ruleY } from '@observablehq/plot';
import { groupBy } from '../../../../feed/lists.js';
import { DAY, HOUR, MINUTE } from '../../../../feed/time.js';
import type { PageSession } from '../../page-data.js';
import { clockText, compactText, countText } from '../format.js';
import type { Report } from '../report.js';
import { CROSS, chart, hover, INK, wholeTicks } from './chart.js';
import { seriesLabel } from './periods.js';

export const BASELINE_SESSIONS = 25;
const QUANTILES = [0.01, 0.25, 0.5, 0.75, 0.99];
const INSET = 0.08;

function countsOf({ data }: Report, { clock, due, series }: PageSession, skipped: readonly number[] = []) {
  const skip = new Set(skipped);
  return series.arrivals.slice(0, due).flatMap((count, p) => {
    const minute = data.clocks[clock][p];
    return count === null || skip.has(p) ? [] : { hour: Math.floor(minute / 60), minute, count };
  });
}

/** Each hour's box, from the sessions before. Where the report holds none, the monitor's range for the hour's mean. */
function boxesOf(report: Report, place: number, hours: number[]) {
  const { sessions } = report.data;
  const before = sessions.slice(Math.max(0, place - BASELINE_SESSIONS), place);
  const past = groupBy(
    before.flatMap((one) => countsOf(report, one, one.spoiled)),
    ({ hour }) => hour,
  );
  return hours.flatMap((hour) => {
    const counts = past
      .get(hour)
      ?.map(({ count }) => count)
      .sort((a, b) => a - b);
    if (counts) {
      const [low, q1, median, q3, high] = QUANTILES.map((q) => counts[Math.round(q * (counts.length - 1))]);
      return { hour, low, q1, median, q3, high, learned: true };
    }
    const [, median, low, high] = report.hourAt(sessions[place].day * DAY + hour * HOUR)?.rate ?? [];
    if (typeof median !== 'number' || typeof low !== 'number' || typeof high !== 'number') return [];
    return { hour, low, q1: low, median, q3: high, high, learned: false };
  });
}

/** A session's counts over the baseline's box plots: the paper's Figure 3. */
export function boxesChart(report: Report, place: number) {
  const session = report.data.sessions[place];
  const counts = countsOf(report, session);
  const hours = [...new Set(counts.map(({ hour }) => hour))];
  const boxes = boxesOf(report, place, hours);
  const boxOf = new Map(boxes.map((box) => [box.hour, box]));
  const ownWidth = Math.min(HOUR, report.data.period) / MINUTE;
  const dots = counts.map(({ hour, minute, count }) => {
    const box = boxOf.get(hour);
    const x = hour + INSET + (1 - 2 * INSET) * Math.min(1, ((minute % 60) + ownWidth / 2) / 60);
    return { x, minute, count, outside: !!box?.learned && (count < box.low || count > box.high) };
  });
  const label = seriesLabel(report, 'arrivals');
  const sides = {
    x1: ({ hour }: { hour: number }) => hour + INSET,
    x2: ({ hour }: { hour: number }) => hour + 1 - INSET,
  };
  const learned = boxes.some((box) => box.learned);
  const values = [...counts.map(({ count }) => count), ...boxes.flatMap(({ low, high }) => [low, high])];
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const pad = Math.max(1, (most - least) / 15);
  return chart({
    label: `${label}, over the baseline of each hour`,
    height: 300,
    keys: [
      ['●', INK.observed, `One ${report.words.period}`],
      dots.some(({ outside }) => outside) && ['✕', INK.bad, 'Beyond the whiskers'],
      boxes.length > 0 && [
        '█',
        INK.band,
        learned ? 'Quartiles, with whiskers to the 1st and 99th percentiles' : "Expected range of the hour's mean",
      ],
    ],
    draw: (width) => ({
      x: {
        label: `Hour (${report.data.zone})`,
        domain: [Math.min(...hours), Math.max(...hours) + 1],
        ticks: hours.filter((_, i) => i % Math.ceil((50 * hours.length) / width) === 0),
        tickFormat: (hour: number) => clockText(hour * HOUR),
      },
      y: {
        label,
        domain: [Math.max(0, least - pad), most + pad],
        insetBottom: 8,
        tickFormat: wholeTicks(most < 1e4 ? countText : compactText),
      },
      marks: [
        ruleX(boxes, { x: ({ hour }) => hour + 0.5, y1: 'low', y2: 'high', stroke: INK.expected }),
        ['low', 'high'].map((y) =>
          ruleY(boxes, { y, x1: ({ hour }) => hour + 0.4, x2: ({ hour }) => hour + 0.6, stroke: INK.expected }),
        ),
        rect(boxes, { ...sides, y1: 'q1', y2: 'q3', fill: INK.band, stroke: INK.expected }),
        ruleY(boxes, { ...sides, y: 'median', stroke: INK.expected, strokeWidth: 2 }),
        dot(dots, {
          filter: ({ outside }) => !outside,
          x: 'x',
          y: 'count',
          fill: INK.observed,
          r: 2.2,
          fillOpacity: 0.85,
        }),
        dot(dots, { filter: 'outside', x: 'x', y: 'count', ...CROSS, r: 3, strokeWidth: 1.5 }),
        hover(
          dots,
          ({ x }) => x,
          ({ count }) => count,
          ({ minute, count }) => `${clockText(minute * MINUTE)}\n${countText(count)}`,
          'xy',
        ),
      ],
    }),
  });
}
