import { dot, line, lineY, rectY, ruleY, text } from '@observablehq/plot';
import { counted } from '../../../../engine/monitor/words.js';
import { dateOf } from '../../../../feed/time.js';
import type { PageEntity } from '../../page-data.js';
import { go } from '../dom.js';
import { compactText, countText, numberText, percentText } from '../format.js';
import type { Report } from '../report.js';
import { CROSS, chart, DASHED, hover, INK, wholeTicks } from './chart.js';
import { timeAxis } from './time-axis.js';

/** Entities in order of SD(S), with the line above which they may be suspect: the paper's Figure 6. */
export function rankingChart({ data, words }: Report) {
  const rated = data.entities.filter(({ distortion }) => distortion !== null);
  const ranked = rated.reverse().map((entity, i) => ({ ...entity, rank: i + 1 }));
  if (ranked.length < 2) return undefined;
  const at = { x: 'rank', y: 'distortion' };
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
        label: `SD(S): glitches per ${words.record}`,
        domain: [0, 1.1 * Math.max(ranked[ranked.length - 1].distortion ?? 0, data.suspectAbove) || 0.01],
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
          dx: -10,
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

const MOST_BINS = 50;

/** How many entities differ from the reference on how many days: the left of the paper's Figure 5. */
export function agreementChart({ words }: Report, compared: PageEntity[]) {
  const days = Math.max(...compared.map((entity) => entity.compared));
  const step = Math.ceil(days / MOST_BINS);
  const bins = Array.from({ length: Math.ceil(days / step) + 1 }, (_, i) => ({ to: i * step, count: 0 }));
  for (const { differing } of compared) bins[Math.ceil(differing / step)].count++;
  const filled = bins.filter(({ count }) => count > 0);
  const daysText = (to: number) => (to === 0 || step === 1 ? counted(to, 'day') : `${to - step + 1} to ${to} days`);
  return chart({
    label: `${words.Entities}, by the number of days on which they differ from the reference`,
    height: 300,
    draw: (width) => ({
      x: {
        label: 'Days that differ',
        domain: [-step, days + step],
        tickFormat: wholeTicks((to) => (to < 0 ? '' : countText(to))),
      },
      y: {
        label: words.Entities,
        domain: [0, 1.12 * Math.max(...filled.map(({ count }) => count))],
        tickFormat: wholeTicks(countText),
      },
      marks: [
        rectY(filled, {
          x1: ({ to }) => to - 0.42 * step,
          x2: ({ to }) => to + 0.42 * step,
          y: 'count',
          fill: ({ to }) => (to === 0 ? INK.observed : INK.bad),
        }),
        width / bins.length > 9
          ? text(filled, { x: 'to', y: 'count', text: 'count', dy: -8, fill: 'var(--text)' })
          : null,
        hover(
          filled,
          ({ to }) => to,
          ({ count }) => count,
          ({ to, count }) => `${daysText(to)}\n${counted(count, words.entity)}`,
        ),
      ],
    }),
  });
}

/** One entity's daily values against the reference's: the right of the paper's Figure 5. */
export function referenceChart({ data }: Report, { name, reference }: PageEntity) {
  if (!reference || !data.reference) return undefined;
  const { field, tolerance } = data.reference;
  const days = data.sessions.flatMap(({ day }, i) => {
    const [ours, theirs] = [reference.ours[i], reference.theirs[i]];
    return ours === null || !theirs ? [] : { day, ours, theirs, differs: Math.abs(ours / theirs - 1) > tolerance };
  });
  if (days.length === 0) return undefined;
  const values = days.flatMap(({ ours, theirs }) => [ours, theirs]);
  const pad = (Math.max(...values) - Math.min(...values)) / 20 || 1;
  const domain = [Math.min(...values) - pad, Math.max(...values) + pad];
  const tickFormat = domain[1] < 1e4 ? numberText : compactText;
  const at = { x: 'theirs', y: 'ours' };
  return chart({
    label: `The daily ${field} of ${name} against the reference`,
    height: 300,
    keys: [
      ['●', INK.observed, 'Agrees'],
      ['✕', INK.bad, `Differs by over ${percentText(tolerance)}`],
      ['┅', INK.expected, 'Equal'],
    ],
    draw: () => ({
      x: { label: `Daily ${field} in the reference`, domain, tickFormat },
      y: { label: `Daily ${field} in the feed`, domain, tickFormat },
      marks: [
        line(
          domain.map((end) => [end, end]),
          DASHED,
        ),
        dot(days, { filter: ({ differs }) => !differs, ...at, fill: INK.observed, fillOpacity: 0.75 }),
        dot(days, { filter: 'differs', ...at, ...CROSS }),
        hover(
          days,
          ({ theirs }) => theirs,
          ({ ours }) => ours,
          ({ day, ours, theirs }) => `${dateOf(day)}\nfeed ${numberText(ours)}\nreference ${numberText(theirs)}`,
          'xy',
        ),
      ],
    }),
  });
}
