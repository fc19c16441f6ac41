// Result files have fixed names, so a retry or a backfill writes over its own and adds no second copy.

import { gzipSync } from 'node:zlib';
import pMap from 'p-map';
import type { Incident, Violation } from '../../engine/findings.js';
import { latestOf } from '../../engine/findings.js';
import type { HourRow } from '../../engine/monitor/hours.js';
import type { EntityRow } from '../../engine/monitor/ledger.js';
import type { PeriodOutcome } from '../../engine/monitor/minute-monitor.js';
import type { Hour, Session } from '../../feed/calendar.js';
import type { Replayed } from '../../replay/replay.js';
import { ReportBuilder } from '../../report/html/builder.js';
import { reportDataOf } from '../../report/html/report-data.js';
import type { SessionResult } from '../../report/session-result.js';
import * as tables from '../../report/tables.js';
import type { Runtime } from '../ports.js';
import { resultKey } from './files.js';
import { verdictOf } from './verdict.js';

const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export async function writeViolations(
  runtime: Runtime,
  { date }: Session,
  name: string,
  violations: readonly Violation[],
): Promise<void> {
  const write = (kind: 'glitches' | 'explained', header: string) => {
    const own = violations.filter(({ explanation }) => Boolean(explanation) === (kind === 'explained'));
    const lines = own.map((violation) => tables.violationLine(runtime.feed, violation));
    return runtime.results.put(resultKey(kind, date, `${name}.csv`), header + lines.join(''));
  };
  await Promise.all([write('glitches', tables.GLITCHES_HEADER), write('explained', tables.EXPLAINED_HEADER)]);
}

/** An hour's violations and then its verdict. `incidents` are any up to its end. */
export async function writeHour(
  runtime: Runtime,
  session: Session,
  hour: Hour,
  outcomes: readonly PeriodOutcome[],
  incidents: readonly Incident[],
): Promise<void> {
  // With the offset, since an hour of the wall clock can come twice: 0900-0500.
  const name = runtime.feed.zone
    .format(hour.start)
    .slice(11)
    .replace(/^(..):(..):..(...):/, '$1$2$3');
  await writeViolations(
    runtime,
    session,
    name,
    outcomes.flatMap(({ glitches, explained }) => [...glitches, ...explained]),
  );
  await runtime.results.put(
    resultKey('verdicts', session.date, `${name}.json`),
    jsonText(verdictOf(runtime.feed, hour, outcomes, incidents)),
  );
}

/** A session's hours, incidents and report, as far as it has come. `open` are incidents that may be older. */
export async function writeSession(runtime: Runtime, result: SessionResult, open: readonly Incident[]): Promise<void> {
  const { feed } = runtime;
  const { date } = result.session;
  const data = reportDataOf(feed, result);
  const report = new ReportBuilder(feed);
  report.add(data);
  const changed = latestOf(result.incidents);
  const unchanged = open.filter(({ id }) => !changed.some((incident) => incident.id === id));
  const hourLine = (row: HourRow) => tables.hourLine(feed, row);
  await Promise.all([
    runtime.results.put(
      resultKey('hours', date, 'hours.csv'),
      tables.HOURS_HEADER + result.hours.map(hourLine).join(''),
    ),
    runtime.results.put(
      resultKey('incidents', date, 'incidents.jsonl'),
      changed.map((incident) => tables.incidentLine(feed, incident)).join(''),
    ),
    runtime.results.put(resultKey('reportData', date, 'digest.json.gz'), gzipSync(JSON.stringify(data))),
    runtime.results.put(resultKey('reports', date, 'report.html'), report.html({ incidents: unchanged })),
  ]);
}

export const writeRanking = (runtime: Runtime, { date }: Session, entities: readonly EntityRow[]): Promise<void> =>
  runtime.results.put(
    resultKey('entities', date, 'entities.csv'),
    tables.ENTITIES_HEADER + entities.map(tables.entityLine).join(''),
  );

export const writeSummary = (runtime: Runtime, { date }: Session, summary: object): Promise<void> =>
  runtime.results.put(resultKey('summaries', date, 'summary.json'), jsonText({ date, ...summary }));

const WRITES_AT_ONCE = 8;

/** All the results of a session from a replay, as the hourly steps would have written them. */
export async function writeReplayed(runtime: Runtime, replayed: Replayed): Promise<void> {
  const { session, closedHours, record, open, ranking } = replayed;
  const writes = closedHours.map(
    ({ hour, outcomes, incidents }) =>
      () =>
        writeHour(runtime, session, hour, outcomes, incidents),
  );
  if (record.reference.length > 0) writes.push(() => writeViolations(runtime, session, 'reference', record.violations));
  writes.push(() => writeSession(runtime, replayed, open));
  if (record.days) writes.push(() => writeRanking(runtime, session, ranking()));
  await pMap(writes, (write) => write(), { concurrency: WRITES_AT_ONCE });
}
