import type { Incident, Violation } from '../../engine/findings.js';
import { latestOf } from '../../engine/findings.js';
import type { HourRow } from '../../engine/monitor/hours.js';
import { symbolKey } from '../../engine/monitor/reference.js';
import { Column } from '../../engine/tally.js';
import { periodAt } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { groupBy } from '../../feed/lists.js';
import { rounded, type Value } from '../numbers.js';
import type { SessionResult } from '../session-result.js';
import { type Flag, flagOf, gravest, gravestFirst } from './flags.js';
import { type Sketch, sketchesOf } from './sketch.js';

export const REPORT_DATA_FORMAT = 1;

/** What each period of a session held, with null where it was not scored. */
export interface PeriodSeries {
  /** Entities that reported. */
  arrivals: Value[];
  glitches: Value[];
  /** Records that came after their period was sealed. */
  late?: Value[];
  /** The rest are kept for sessions with an incident: how many entities were frozen, and how many at zero. */
  frozen?: Value[];
  zero?: Value[];
}

export interface CheckCount {
  check: string;
  type: number;
  glitches: number;
  explained: number;
}

/** An incident, with the files of its first entities. */
export type FiledIncident = Incident & { files?: string[] };

/** All that the report needs of one session. Plain JSON. */
export interface ReportData {
  format: typeof REPORT_DATA_FORMAT;
  day: number;
  series: PeriodSeries;
  /** The periods of feed-wide faults, which belong in no baseline. */
  spoiled: number[];
  hours: HourRow[];
  checks: CheckCount[];
  /** By column. Empty until the session has closed. `ours` and `theirs` are the daily values that are cross-checked. */
  days: { entity: string[]; records: number[]; warmingUp: number[]; ours?: Value[]; theirs?: Value[] };
  counts: [entity: string, check: string, glitches: number][];
  /** A sample: the gravest of each entity's violations. */
  flags: Flag[];
  incidents: FiledIncident[];
  sketches: Sketch[];
}

const MOST = { flags: 600, flagsEach: 12, files: 100 };

function seriesOf({ session, periods, glitches, explained, incidents }: SessionResult): PeriodSeries {
  const from = periods.length > 0 ? periodAt(session, periods[0].time) : 0;
  const each = (read: (outcome: SessionResult['periods'][number]) => Value) => {
    const values = new Array<Value>(session.periods).fill(null);
    for (let i = 0, p = from; i < periods.length; i++, p++) {
      if (session.starts[p] !== periods[i].time) p = periodAt(session, periods[i].time);
      values[p] = read(periods[i]);
    }
    return values;
  };
  const late = groupBy(
    [...glitches, ...explained].filter(({ check }) => check === 'late'),
    ({ time }) => time,
  );
  return {
    arrivals: each(({ tally }) => tally[Column.records]),
    glitches: each((outcome) => outcome.glitches.length),
    ...(late.size > 0 && { late: each(({ time }) => late.get(time)?.length ?? 0) }),
    ...((incidents.some(({ alerted }) => alerted) || periods.some(({ spoiled }) => spoiled)) && {
      frozen: each(({ frozen }) => frozen),
      zero: each(({ zero }) => zero),
    }),
  };
}

function daysOf(feed: Feed, { days, reference }: SessionResult): ReportData['days'] {
  const columns = {
    entity: days.map(({ entity }) => entity),
    records: days.map(({ records }) => records),
    warmingUp: days.map(({ warmingUp }) => Number(warmingUp)),
  };
  const [field] = Object.keys(feed.settings.reference.fields);
  if (reference.length === 0 || !field) return columns;
  const bySymbol = new Map(reference.map((row) => [symbolKey(row.symbol), row.values[field]]));
  const theirs = (entity: string) => bySymbol.get(symbolKey(feed.nameOf(entity))) ?? bySymbol.get(symbolKey(entity));
  return {
    ...columns,
    ours: days.map(({ totals }) => rounded(totals[field], 6)),
    theirs: days.map(({ entity }) => rounded(theirs(entity), 6)),
  };
}

function checkCounts(violations: readonly Violation[]): CheckCount[] {
  return [...groupBy(violations, ({ check }) => check)].map(([check, all]) => {
    const explained = all.filter(({ explanation }) => explanation).length;
    return { check, type: all[0].type, glitches: all.length - explained, explained };
  });
}

function filedIncidents({ incidents }: SessionResult, byEntity: Map<string, Violation[]>): FiledIncident[] {
  if (incidents.length === 0) return [];
  return latestOf(incidents).map((incident) => {
    const { started, resolved = Infinity } = incident;
    const fileOf = (entity: string) =>
      byEntity.get(entity)?.find(({ time, file }) => file && time >= started && time <= resolved)?.file ??
      (incident.entities.length === 1 ? incident.file : undefined) ??
      '';
    return { ...incident, files: incident.entities.slice(0, MOST.files).map(fileOf) };
  });
}

/** Boils a session down for the report. The session may be unfinished. */
export function reportDataOf(feed: Feed, result: SessionResult): ReportData {
  const { session, periods, hours, entitySeries } = result;
  const violations = [...result.glitches, ...result.explained];
  const byEntity = groupBy(violations, ({ entity }) => entity);
  const flagsEach = Math.max(1, Math.min(MOST.flagsEach, Math.floor(MOST.flags / byEntity.size)));
  const counts: ReportData['counts'] = [];
  for (const [entity, own] of byEntity) {
    for (const { check, glitches } of checkCounts(own)) if (entity && glitches) counts.push([entity, check, glitches]);
  }
  return {
    format: REPORT_DATA_FORMAT,
    day: session.day,
    series: seriesOf(result),
    spoiled: periods.filter(({ spoiled }) => spoiled).map(({ time }) => periodAt(session, time)),
    hours,
    checks: checkCounts(violations),
    days: daysOf(feed, result),
    counts,
    flags: [...byEntity.values()]
      .flatMap((own) => gravest(own, flagsEach))
      .sort(gravestFirst)
      .slice(0, MOST.flags)
      .map(flagOf),
    incidents: filedIncidents(result, byEntity),
    sketches: sketchesOf(feed, session, entitySeries, (entity) => byEntity.get(entity) ?? []),
  };
}
