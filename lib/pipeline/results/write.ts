// Result files have fixed names, so a retry or a backfill writes over its own and adds no second copy.

import { gzipSync } from 'node:zlib';
import type { Incident, Violation } from '../../engine/findings.js';
import { latestOf } from '../../engine/findings.js';
import type { HourRow } from '../../engine/monitor/hours.js';
import type { EntityRow } from '../../engine/monitor/ledger.js';
import type { PeriodOutcome } from '../../engine/monitor/minute-monitor.js';
import type { Hour, Session } from '../../feed/calendar.js';
import { ReportBuilder } from '../../report/html/builder.js';
import { digestOf } from '../../report/html/digest.js';
import type { SessionResult } from '../../report/session-result.js';
import * as tables from '../../report/tables.js';
import type { Cloud } from '../cloud.js';
import { putResult, resultKey } from './bucket.js';
import { verdictOf } from './verdict.js';

const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export async function writeViolations(
  cloud: Cloud,
  { date }: Session,
  name: string,
  violations: readonly Violation[],
): Promise<void> {
  const write = (kind: 'glitches' | 'explained', header: string) => {
    const own = violations.filter(({ explanation }) => Boolean(explanation) === (kind === 'explained'));
    const lines = own.map((violation) => tables.violationLine(cloud.feed, violation));
    return putResult(cloud, resultKey(kind, date, `${name}.csv`), header + lines.join(''));
  };
  await Promise.all([write('glitches', tables.GLITCHES_HEADER), write('explained', tables.EXPLAINED_HEADER)]);
}

/** An hour's violations and then its verdict. `incidents` are any up to its end. */
export async function writeHour(
  cloud: Cloud,
  session: Session,
  hour: Hour,
  outcomes: readonly PeriodOutcome[],
  incidents: readonly Incident[],
): Promise<void> {
  // With the offset, since an hour of the wall clock can come twice: 0900-0500.
  const name = cloud.feed.zone
    .format(hour.start)
    .slice(11)
    .replace(/^(..):(..):..(...):/, '$1$2$3');
  await writeViolations(
    cloud,
    session,
    name,
    outcomes.flatMap(({ glitches, explained }) => [...glitches, ...explained]),
  );
  await putResult(
    cloud,
    resultKey('verdicts', session.date, `${name}.json`),
    jsonText(verdictOf(cloud.feed, hour, outcomes, incidents)),
  );
}

/** A session's hours, incidents and report, as far as it has come. `open` are incidents that may be older. */
export async function writeSession(cloud: Cloud, result: SessionResult, open: readonly Incident[]): Promise<void> {
  const { feed } = cloud;
  const { date } = result.session;
  const digest = digestOf(feed, result);
  const report = new ReportBuilder(feed);
  report.add(digest);
  const changed = latestOf(result.incidents);
  const unchanged = open.filter(({ id }) => !changed.some((incident) => incident.id === id));
  const hourLine = (row: HourRow) => tables.hourLine(feed, row);
  await Promise.all([
    putResult(cloud, resultKey('hours', date, 'hours.csv'), tables.HOURS_HEADER + result.hours.map(hourLine).join('')),
    putResult(
      cloud,
      resultKey('incidents', date, 'incidents.jsonl'),
      changed.map((incident) => tables.incidentLine(feed, incident)).join(''),
    ),
    putResult(cloud, resultKey('reportData', date, 'digest.json.gz'), gzipSync(JSON.stringify(digest))),
    putResult(cloud, resultKey('reports', date, 'report.html'), report.html({ incidents: unchanged })),
  ]);
}

export const writeRanking = (cloud: Cloud, { date }: Session, entities: readonly EntityRow[]): Promise<void> =>
  putResult(
    cloud,
    resultKey('entities', date, 'entities.csv'),
    tables.ENTITIES_HEADER + entities.map(tables.entityLine).join(''),
  );

export const writeSummary = (cloud: Cloud, { date }: Session, summary: object): Promise<void> =>
  putResult(cloud, resultKey('summaries', date, 'summary.json'), jsonText({ date, ...summary }));
