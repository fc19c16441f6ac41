import { lineY, plot, rect } from '@observablehq/plot';
import { HOUR } from '../../../../feed/time.js';
import type { PageIncident } from '../../page-data.js';
import type { Sketch } from '../../sketch.js';
import { dayAt } from '../format.js';
import type { Report } from '../report.js';
import { fitted, INK } from './chart.js';
import { isDrawable } from './day.js';
import { hoursChart } from './hours.js';
import { periodsChart, pointsOf, type SeriesName, type Stretch } from './periods.js';
import type { Range } from './time-axis.js';

const LEAST_CONTEXT = { periods: 30, sessionsOfHours: 5 };

/** What an incident did to the arrivals, if anything. */
export function arrivalKind({ kind, cause }: PageIncident): Stretch['kind'] | undefined {
  if (/late|delay/.test(kind)) return 'late';
  if (kind === 'arrival-rate' || cause === 'clock') return 'shifted';
  return kind === 'outage' || kind === 'silent' ? 'missing' : undefined;
}

export function stretchOf({ started, resolved }: PageIncident, kind: Stretch['kind'] = 'incident'): Stretch {
  return { kind, from: started, to: resolved ?? Number.MAX_SAFE_INTEGER };
}

/** The incident with some time either side, unless it lies outside the sessions that are charted. */
function rangeOf(report: Report, incident: PageIncident): Range | undefined {
  const { sessions } = report.data;
  const { from, to } = stretchOf(incident);
  if (sessions.length === 0 || typeof from !== 'number' || dayAt(to) < sessions[0].day) return undefined;
  const [first, last] = [report.positionOf(from), report.positionOf(to)];
  const { due } = sessions[Math.min(sessions.length - 1, Math.floor(first))];
  const pad = Math.max(LEAST_CONTEXT.periods / due, (last - first) / 2);
  return [Math.max(0, first - pad), Math.min(sessions.length, last + pad)];
}

function seriesOf({ data }: Report, incident: PageIncident, range: Range): SeriesName {
  const kept = (name: SeriesName) =>
    data.sessions.slice(Math.floor(range[0]), Math.ceil(range[1])).some(({ series }) => series[name]?.some(Boolean));
  if (incident.kind === 'frozen' && kept('frozen')) return 'frozen';
  if (incident.kind === 'zeros' && kept('zero')) return 'zero';
  return arrivalKind(incident) || !kept('glitches') ? 'arrivals' : 'glitches';
}

/** The day of the incident's worst entity, where the report has it. */
export function sketchOf(report: Report, { entities, started, detected, resolved }: PageIncident): Sketch | undefined {
  const [first, last] = [dayAt(started), dayAt(resolved ?? Infinity)];
  const rank = ({ entity, day }: Sketch) =>
    entities.indexOf(entity) + Math.abs(day - dayAt(detected)) * entities.length;
  return report.data.sketches
    .filter((one) => one.day >= first && one.day <= last && entities.includes(one.entity) && isDrawable(report, one))
    .filter(({ panels }) => panels.some(({ values }) => values.some((value) => value !== null)))
    .sort((a, b) => rank(a) - rank(b))[0];
}

/** Whether one entity's values tell the story better than a count over the feed. */
export const isAboutValues = (incident: PageIncident): boolean =>
  incident.entityCount <= 2 || /-(dip|surge)$|^(wrong-unit|jump)$/.test(incident.kind);

/** The incident as the whole feed saw it. */
export function incidentChart(report: Report, incident: PageIncident) {
  const range = rangeOf(report, incident);
  if (!range || incident.kind === 'files') return undefined;
  if (incident.kind !== 'distortion') {
    return periodsChart(report, seriesOf(report, incident, range), { range, stretches: [stretchOf(incident)] });
  }
  const wider: Range = [Math.max(0, Math.floor(range[0]) - LEAST_CONTEXT.sessionsOfHours), Math.ceil(range[1])];
  const [from, to] = [report.timeAt(wider[0]) - HOUR, report.timeAt(wider[1])];
  return hoursChart(
    report,
    report.data.hours.filter(({ time }) => time > from && time <= to),
    'distortion',
    wider,
  );
}

const SPARK = { height: 36, points: 120 };

function sparkPoints(report: Report, incident: PageIncident, range: Range) {
  const sketch = isAboutValues(incident) ? sketchOf(report, incident) : undefined;
  if (!sketch) {
    const name = seriesOf(report, incident, range);
    const points = pointsOf(report, name, range, SPARK.points);
    return {
      zero: name !== 'arrivals' || incident.entityCount > 2,
      points: points.map(({ x, mean }) => ({ x, y: mean })),
    };
  }
  const place = report.placeOf(sketch.day);
  const { due } = report.data.sessions[place];
  const named = ({ field, amount }: Sketch['panels'][number]) =>
    incident.kind.startsWith(`${field}-`) || (amount && incident.kind === 'zeros');
  const { values } = sketch.panels.find(named) ?? sketch.panels[0];
  const points = values.map((y, p) => ({ x: place + p / due, y })).filter(({ x }) => x >= range[0] && x <= range[1]);
  // A thin entity's ordinary gaps are bridged, unless a gap is the point.
  return { zero: false, points: arrivalKind(incident) ? points : points.filter(({ y }) => y !== null) };
}

/** The same in miniature, for a list. */
export function sparkline(report: Report, incident: PageIncident): HTMLElement {
  const box = fitted(SPARK.height, (width) => {
    const range = incident.kind === 'files' ? undefined : rangeOf(report, incident);
    if (!range) return document.createElement('span');
    const { zero, points } = sparkPoints(report, incident, range);
    const { from, to } = stretchOf(incident);
    const marked = { x1: report.positionOf(from), x2: report.positionOf(to) };
    return plot({
      width,
      height: SPARK.height,
      margin: 0,
      axis: null,
      x: { domain: range },
      y: { zero, inset: 4 },
      marks: [
        rect([marked], { x1: 'x1', x2: 'x2', inset: -1, fill: INK.bad, fillOpacity: 0.16 }),
        lineY(points, { x: 'x', y: 'y', stroke: INK.observed, strokeWidth: 1.4 }),
      ],
    });
  });
  box.ariaHidden = 'true';
  return box;
}
