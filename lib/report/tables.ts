import { csvFormatValue } from 'd3-dsv';
import type { Incident, Violation } from '../engine/findings.js';
import type { HourRow } from '../engine/monitor/hours.js';
import type { EntityRow } from '../engine/monitor/ledger.js';
import type { Feed } from '../feed/feed.js';
import { rounded } from './numbers.js';

export type Cell = string | number | boolean | undefined;

/** A spreadsheet runs a cell that starts with one of these. */
const FORMULA = /^[\s]*[=+\-@]|^[\t\r]/;

/** One CSV cell. Text stays text in a spreadsheet. */
export function csvCell(cell: Cell): string {
  if (typeof cell === 'string') return csvFormatValue(FORMULA.test(cell) ? `'${cell}` : cell);
  return cell === undefined || Number.isNaN(cell) ? '' : String(cell);
}

export const csvLine = (cells: readonly Cell[]): string => `${cells.map(csvCell).join(',')}\n`;

/** An estimate, without the digits that mean nothing. */
const estimate = (value: number | undefined): Cell => rounded(value, 7) ?? undefined;

const timeText = (feed: Feed, time: number | undefined): string | undefined =>
  time === undefined || Number.isNaN(time) ? undefined : feed.zone.format(time);

const VIOLATION_COLUMNS = 'entity,time,type,check,field,score,observed,expected,low,high,detected,file,line';
export const GLITCHES_HEADER = `${VIOLATION_COLUMNS},detail\n`;
export const EXPLAINED_HEADER = `${VIOLATION_COLUMNS},explanation,detail\n`;
export const HOURS_HEADER =
  'hour,records,g1,g2,g3,g4,distortion,expected,low,high,anomalous,rate,rateExpected,rateLow,rateHigh,rateAnomalous,fields,entities\n';
export const ENTITIES_HEADER = 'entity,name,records,glitches,distortion,suspect,warmingUp\n';

/** A line of glitches.csv or, for a violation with an explanation, of explained.csv. */
export function violationLine(feed: Feed, violation: Violation): string {
  const { entity, time, type, check, field, score, observed, expected, low, high, detected, explanation } = violation;
  // Cell by cell and not by `csvLine`, since there can be millions of lines. Times and numbers need no quoting.
  const when = timeText(feed, time) ?? '';
  const revealed = detected === time ? when : (timeText(feed, detected) ?? '');
  const what = `${csvCell(entity)},${when},${type},${csvCell(check)},${csvCell(field)},${rounded(score, 4) ?? ''}`;
  const seen = typeof observed === 'number' ? (rounded(observed, 14) ?? '') : csvCell(observed);
  const usual = `${rounded(expected, 7) ?? ''},${rounded(low, 7) ?? ''},${rounded(high, 7) ?? ''}`;
  const why = `${explanation ? `${csvCell(explanation)},` : ''}${csvCell(violation.detail)}`;
  return `${what},${seen},${usual},${revealed},${csvCell(violation.file)},${violation.line || ''},${why}\n`;
}

export function hourLine(feed: Feed, { hour, records, glitches, distortion, rate, sources }: HourRow): string {
  const measures = [distortion, rate].flatMap(({ observed, expected, low, high, anomalous }) => [
    ...[observed, expected, low, high].map(estimate),
    anomalous,
  ]);
  const shares = (parts: [string, number][] = []) => parts.map(([name, share]) => `${name}:${share}`).join(' ');
  const origins = [shares(sources?.fields), shares(sources?.entities)];
  return csvLine([timeText(feed, hour), records, ...glitches, ...measures, ...origins]);
}

export const entityLine = ({ entity, name, records, glitches, distortion, suspect, warmingUp }: EntityRow): string =>
  csvLine([entity, name, records, glitches, estimate(distortion), suspect, warmingUp]);

/** An incident as incidents.jsonl and alerts give it. */
export function incidentJson(feed: Feed, incident: Incident) {
  const { id, kind, severity, alerted, summary, explanation, entities } = incident;
  const [started, detected, resolved] = [incident.started, incident.detected, incident.resolved].map(
    (time) => timeText(feed, time) ?? null,
  );
  return {
    id,
    kind,
    severity,
    started,
    detected,
    resolved,
    alerted,
    summary,
    explanation,
    entities,
    names: entities.map((entity) => feed.nameOf(entity)),
    cause: incident.cause,
    ongoing: incident.ongoing ?? null,
    fields: incident.fields ?? [],
    advice: incident.advice || null,
    resolution: incident.resolution ?? null,
    observed: incident.observed ?? null,
    expected: incident.expected ?? null,
    file: incident.file ?? null,
  };
}

export const incidentLine = (feed: Feed, incident: Incident): string =>
  `${JSON.stringify(incidentJson(feed, incident))}\n`;
