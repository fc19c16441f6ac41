import { dot, lineY, rectY, ruleY, text } from '@observablehq/plot';
import { dateOf } from '../../../../feed/time.js';
import type { PageEntity } from '../../page-data.js';
import { go } from '../dom.js';
import { compactText, countText, percentText } from '../format.js';
import type { Report } from '../report.js';
import { chart, DASHED, hover, INK, wholeTicks } from './chart.js';
import { scaleLabel, skewedScale } from './skew.js';
import { timeAxis } from './time-axis.js';

/** Entities in order of SD(S), with the line above which they may be suspect: the paper's Figure 6. */
export function rankingChart({ data, words }: Report) {
  const rated = data.entities.filter(({ distortion }) => distortion !== null);
  const ranked = rated.reverse().map((entity, i) => ({ ...entity, rank: i + 1 }));
  if (ranked.length < 2) return undefined;
  const at = { x: 'rank', y: 'distortion' };
  const values = [...ranked.map(({ distortion }) => distortion ?? 0), data.suspectAbove];
  const scale = skewedScale(values) ?? { domain: [0, 1.1 * Math.max(...values) || 0.01] };
  const threshold = `${data.elbow ? 'Elbow' : 'Limit'} at ${percentText(data.suspectAbove)}`;
  return chart<PageEntity>({
    label: `${words.Entities} ranked by their share of glitches. ${threshold}.`,
    pick: ({ id }) => go('entity', id),
    keys: [
      ['●', INK.observed, words.Entity],
      ['▲', INK.bad, 'Suspect'],
      ['┅', INK.expected, threshold],
    ],
    draw: () => ({
      marginLeft: 56,
      x: { label: `${words.Entities}, from cleanest to worst`, tickFormat: wholeTicks(countText), inset: 8 },
      y: {
        label: scaleLabel(`SD(S): glitches per ${words.record}`, scale),
        ...scale,
        tickFormat: percentText,
      },
      marks: [
        ruleY([data.suspectAbove], DASHED),
        lineY(ranked, { ...at, stroke: INK.observed }),
        dot(ranked, { filter: ({ suspect }) => !suspect, ...at, fill: INK.observed, r: ranked.length > 200 ? 1.5 : 3 }),
        dot(ranked, { filter: 'suspect', ...at, symbol: 'triangle', fill: INK.bad, r: 4 }),
        text(ranked.slice(-1), {
          ...at,
          text: 'name',
          textAnchor: 'end',
          dx: -16,
          fill: 'var(--text)',
          lineWidth: 16,
          textOverflow: 'ellipsis',
        }),
        hover(
          ranked,
          ({ rank }) => rank,
          ({ distortion }) => distortion,
          ({ name, distortion }) => `${name}\n${percentText(distortion)}`,
          'xy',
        ),
      ],
    }),
  });
}

/** An entity's records or glitches in each session. The first is the paper's Figure 4. */
export function dailyChart(report: Report, { id, daily }: PageEntity, name: 'records' | 'glitches') {
  const { sessions } = report.data;
  if (!daily || sessions.length === 0) return undefined;
  const days = sessions.map(({ day, due }, x) => ({ x, day, due, count: daily[name][x] }));
  const label = `${name === 'records' ? report.words.Records : 'Glitches'} per session`;
  const top = Math.max(1, ...days.map(({ count, due }) => Math.max(count ?? 0, name === 'records' ? due : 0)));
  const bottom =
    name === 'records' ? Math.max(0, Math.min(...days.map(({ count }) => count ?? top)) - Math.max(2, top / 50)) : 0;
  const middle = ({ x }: { x: number }) => x + 0.5;
  const inset = days.length < 80 ? 1 : 0;
  return chart<{ day: number }>({
    label,
    height: 220,
    pick: ({ day }) => go('entity', id, dateOf(day)),
    keys:
      name === 'records'
        ? [
            ['●', INK.observed, 'Received'],
            ['┅', INK.expected, 'A full session'],
          ]
        : [['█', INK.observed, 'Glitches']],
    draw: (width) => ({
      x: timeAxis(report, [0, days.length], width, 'sessions'),
      y: {
        label,
        domain: [bottom, top + (top - bottom) / 10],
        tickFormat: wholeTicks(top < 1e4 ? countText : compactText),
      },
      marks: [
        name === 'records'
          ? [
              lineY([...days, { ...days[days.length - 1], x: days.length }], {
                x: 'x',
                y: 'due',
                curve: 'step-after',
                ...DASHED,
              }),
              dot(days, { x: middle, y: 'count', fill: INK.observed, r: days.length > 150 ? 1.6 : 3 }),
            ]
          : rectY(days, {
              filter: 'count',
              x1: 'x',
              x2: ({ x }) => x + 1,
              y: 'count',
              fill: INK.observed,
              insetLeft: inset,
              insetRight: inset,
            }),
        hover(
          days,
          middle,
          ({ count }) => count,
          ({ day, count }) => `${dateOf(day)}\n${countText(count)}`,
        ),
      ],
    }),
  });
}
