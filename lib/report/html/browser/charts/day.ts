import { areaY, dot, lineY, ruleX } from '@observablehq/plot';
import { capitalised } from '../../../../feed/words.js';
import { type Flag, isOfOnePeriod } from '../../flags.js';
import type { Panel, Sketch } from '../../sketch.js';
import { observedText } from '../flag-table.js';
import { clockText, compactText, numberText, rangeText } from '../format.js';
import type { Report } from '../report.js';
import { CROSS, chart, DASHED, hover, INK } from './chart.js';
import { type Stretch, stretchKeys, stretchMarks } from './periods.js';
import { scaleLabel, skewedScale } from './skew.js';
import { type Range, timeAxis } from './time-axis.js';

const FEW_PERIODS = 48;
/** A thin entity skips periods all day. Its line is broken only where it skips this many. */
const VISIBLE_GAP = 4;

function scaleOf({ amount, values, band }: Panel, flagged: number[]) {
  const edges = [...(band?.low ?? []), ...(band?.high ?? [])];
  const seen = [...values, ...(band?.expected ?? []), ...flagged]
    .filter((value) => value !== null)
    .sort((a, b) => a - b);
  const [least, most] = [seen[0] ?? 0, seen.at(-1) ?? 1];
  const skewed = amount && skewedScale(seen);
  if (skewed) return { ...skewed, tickFormat: compactText };
  // The band is widest at the open. It is cut off there, so as not to flatten the rest of the day.
  const span = most - least || Math.abs(most) / 100 || 1;
  const near = edges.filter(
    (edge): edge is number => edge !== null && edge > least - span / 2 && edge < most + span / 2,
  );
  const bottom = Math.min(least, ...near) - span / 12;
  const domain = [amount ? Math.min(0, least) : bottom, Math.max(most, ...near) + span / 12];
  return { domain, tickFormat: most < 1e4 ? numberText : compactText };
}

const flagText = (flag: Flag) =>
  `${flag.check}: ${flag.detail ?? observedText(flag)}${flag.explanation ? ' (explained)' : ''}`;

function panelChart(report: Report, sketch: Sketch, panel: Panel, stretches: readonly Stretch[]) {
  const place = report.placeOf(sketch.day);
  const session = report.data.sessions[place];
  const range: Range = [place, place + 1];
  const { values, band, fields } = panel;
  const drawn = sketch.panels.flatMap((one) => one.fields);
  const first = panel === sketch.panels[0];
  const points = values.map((value, p) => ({
    x: place + (session.due === 1 ? 0.5 : Math.min(1, p / session.due)),
    time: report.timeOf(session, p),
    value,
    expected: band?.expected[p] ?? null,
    low: band?.low[p] ?? null,
    high: band?.high[p] ?? null,
  }));
  const flags = sketch.flags
    .filter(isOfOnePeriod)
    .filter(({ field }) => fields.includes(field) || (first && !drawn.includes(field)))
    .map((flag) => {
      const point = points.findLast(({ time }) => time <= flag.time) ?? points[0];
      // A run's flag gives its length or ratio, and not a value of the field.
      const onScale =
        fields.includes(flag.field) &&
        typeof flag.observed === 'number' &&
        (flag.observed === point.value || (flag.field !== panel.field && flag.expected !== undefined));
      return {
        flag,
        x: point.x,
        y: onScale ? Number(flag.observed) : point.value,
        expected: onScale ? flag.expected : undefined,
      };
    });
  const [glitches, explained] = [
    flags.filter(({ flag }) => !flag.explanation),
    flags.filter(({ flag }) => flag.explanation),
  ];
  const unlisted = panel.glitched.map((p) => points[p]).filter(({ x }) => !glitches.some((one) => one.x === x));
  const gaps = glitches.filter(({ y }) => y === null);
  const scale = scaleOf(
    panel,
    flags.flatMap(({ y, expected }) => [y ?? [], expected ?? []].flat()),
  );
  const label = scaleLabel(capitalised(panel.field), scale);
  const pointText = ({ time, value, expected, low, high }: (typeof points)[number]) =>
    [
      `${clockText(time)}  ${numberText(value)}`,
      ...(expected === null ? [] : [`expected ${numberText(expected)} (${rangeText(low, high)})`]),
      ...flags.filter(({ flag }) => flag.time === time).map(({ flag }) => flagText(flag)),
    ].join('\n');
  const few = points.length <= FEW_PERIODS;
  const opensGap = (p: number) => values.slice(p, p + VISIBLE_GAP).every((value) => value === null);
  const line = points.filter(({ value }, p) => few || value !== null || opensGap(p));
  return chart({
    label: `${label} of ${report.nameOf(sketch.entity)} through the session`,
    height: first ? 280 : 210,
    keys: [
      ['━', INK.observed, 'Observed'],
      !!band && ['█', INK.band, 'Expected range'],
      glitches.length + unlisted.length > gaps.length && ['✕', INK.bad, `Glitch (${report.data.detector})`],
      gaps.length > 0 && ['┃', INK.bad, 'Gap'],
      explained.length > 0 && ['◇', INK.expected, 'Explained'],
      panel.tr.length > 0 && ['△', INK.other, `TR would flag (${panel.tr.length})`],
      ...stretchKeys(stretches),
    ],
    draw: (width) => ({
      marginLeft: 54,
      x: timeAxis(report, range, width),
      y: { label, ...scale },
      marks: [
        areaY(line, { x: 'x', y1: 'low', y2: 'high', fill: INK.band, clip: true }),
        points.length === 1
          ? ruleX(points, { x: 'x', y1: 'low', y2: 'high', stroke: INK.band, strokeWidth: 60, clip: true })
          : null,
        ...stretchMarks(report, stretches, range),
        panel.amount ? lineY(line, { x: 'x', y: 'expected', ...DASHED, clip: true }) : null,
        lineY(line, { x: 'x', y: 'value', stroke: INK.observed, strokeWidth: panel.amount && !few ? 1 : 1.5 }),
        few ? dot(points, { x: 'x', y: 'value', fill: INK.observed, r: 2.5 }) : null,
        ruleX(gaps, { x: 'x', stroke: INK.bad, strokeWidth: 1.5 }),
        ruleX(glitches, { x: 'x', y1: 'y', y2: 'expected', stroke: INK.bad, strokeDasharray: '2 2' }),
        dot(
          panel.tr.map((p) => points[p]),
          { x: 'x', y: 'value', symbol: 'triangle', stroke: INK.other, r: 5 },
        ),
        dot(unlisted, { x: 'x', y: 'value', ...CROSS, r: 3, strokeWidth: 1 }),
        dot(explained, { x: 'x', y: 'y', symbol: 'diamond2', stroke: INK.expected, r: 5 }),
        dot(glitches, { x: 'x', y: 'y', ...CROSS, r: 5 }),
        hover(
          points,
          ({ x }) => x,
          ({ value }) => value,
          pointText,
        ),
      ],
    }),
  });
}

/** Whether a sketch's session is among those that the report charts. */
export const isDrawable = (report: Report, { day }: Sketch): boolean =>
  report.data.sessions[report.placeOf(day)]?.day === day;

/** An entity's session in its expected band, with the detector's glitches beside TR's: the paper's Figure 7. */
export const dayCharts = (report: Report, sketch: Sketch, stretches: readonly Stretch[] = []) =>
  sketch.panels.map((panel) => panelChart(report, sketch, panel, stretches));
