import type { Alert, Incident, Violation } from '../engine/findings.js';
import type { Processor } from '../engine/processor.js';
import { slices } from '../feed/lists.js';
import { alertJson } from '../report/alerts.js';
import { ReportBuilder } from '../report/html/builder.js';
import { reportDataOf } from '../report/html/report-data.js';
import type { SessionResult } from '../report/session-result.js';
import type { Summary } from '../report/summary.js';
import * as tables from '../report/tables.js';
import { alertsOfInput, inputGlitches, inputRemarks } from './input-findings.js';
import type { Inputs } from './inputs.js';
import type { Intake } from './intake.js';
import type { OutFolder } from './out-folder.js';
import type { Replay } from './replay.js';

export interface CheckResult {
  summary: Summary;
  incidents: Incident[];
  /** What people would have been sent, the digests aside. */
  alerts: Alert[];
}

/** What is known once a run's sessions have been taken. */
export interface RunTotals extends Pick<Replay, 'counts' | 'unmatchedSymbols' | 'until'> {
  ranking: ReturnType<Processor['ranking']>;
  /** Incidents to list although no session changed them. */
  standing?: readonly Incident[];
  /** The incident of the files that could not be checked. */
  unread?: Incident;
  warnings?: string[];
  revised?: string[];
}

/** Few enough that their text dies young. */
const LINES_AT_ONCE = 500;

/** Writes the files of `feedwatch check`, session by session. */
export class ResultWriter {
  /** The start of the latest period that was scored, and the time of the latest alert if that is later. */
  end = 0;
  private first = Infinity;
  private lastPeriod = 0;
  private readonly report: ReportBuilder;
  private readonly incidents = new Map<string, Incident>();
  private readonly alerts: Alert[] = [];
  private readonly totals = { sessions: 0, glitches: 0, explained: 0 };
  /** The latest session, which may yet come again with more periods. */
  private latest?: SessionResult;

  constructor(
    private readonly intake: Intake,
    private readonly out: OutFolder,
  ) {
    this.report = new ReportBuilder(intake.feed);
    out.append('glitches.csv', tables.GLITCHES_HEADER);
    out.append('explained.csv', tables.EXPLAINED_HEADER);
    out.append('hours.csv', tables.HOURS_HEADER);
    out.append('alerts.jsonl', '');
    this.write('glitches', inputGlitches(intake));
  }

  /** The report draws all of a session, and the other files list what this run `added` to it. */
  add(whole: SessionResult, added: SessionResult): void {
    const { feed } = this.intake;
    const { session, periods } = added;
    if (session.day > (this.latest?.session.day ?? -Infinity)) {
      this.totals.sessions++;
      this.drawLatest();
    }
    if (session.day >= (this.latest?.session.day ?? -Infinity)) this.latest = whole;
    this.write('glitches', added.glitches);
    this.write('explained', added.explained);
    this.out.append('hours.csv', added.hours.map((row) => tables.hourLine(feed, row)).join(''));
    for (const incident of added.incidents) this.incidents.set(incident.id, incident);
    this.send(added.alerts);
    this.first = Math.min(this.first, periods[0]?.time ?? Infinity);
    this.lastPeriod = Math.max(
      this.lastPeriod,
      periods.findLast(({ time }) => time < session.starts[session.due] || time <= this.intake.last)?.time ?? 0,
    );
    this.end = Math.max(this.end, this.lastPeriod, added.alerts.at(-1)?.time ?? 0);
  }

  finish(
    { counts, unmatchedSymbols, until, ranking, standing = [], unread, warnings = [], revised }: RunTotals,
    inputs: Inputs,
  ): CheckResult {
    const { intake, out, incidents } = this;
    const { feed, notes } = intake;
    this.drawLatest();
    this.send(alertsOfInput(unread));
    const unchanged = [...standing.filter(({ id }) => !incidents.has(id)), ...(unread ? [unread] : [])];
    const all = [...incidents.values(), ...unchanged].sort((a, b) => a.detected - b.detected || 0);
    const { entities, suspectAbove } = ranking;
    const remarks = inputRemarks(intake, until);
    const hasScored = this.first < Infinity;
    const summary: Summary = {
      files: notes.files,
      entities: intake.catalogue.entities.length,
      ...counts,
      detector: feed.settings.detector,
      from: hasScored ? feed.zone.format(this.first) : null,
      to: hasScored ? feed.zone.format(this.lastPeriod) : null,
      ...this.totals,
      incidents: all.length,
      alerted: all.filter(({ alerted }) => alerted).length,
      suspects: entities.filter(({ suspect }) => suspect).length,
      suspectAbove,
      warmingUp: entities.filter(({ warmingUp }) => warmingUp).length,
      assumptions: remarks.assumptions,
      warnings: [...warnings, ...remarks.warnings],
      skipped: notes.skipped,
      refused: notes.refused,
      unmatchedSymbols: [...unmatchedSymbols].sort(),
      revised,
    };
    out.append('entities.csv', tables.ENTITIES_HEADER + entities.map(tables.entityLine).join(''));
    out.append('incidents.jsonl', all.map((incident) => tables.incidentLine(feed, incident)).join(''));
    out.append('report.html', this.report.html({ summary, incidents: unchanged }));
    out.append('summary.json', `${JSON.stringify({ ...summary, inputs }, null, 2)}\n`);
    return { summary, incidents: all, alerts: this.alerts };
  }

  private drawLatest(): void {
    if (this.latest) this.report.add(reportDataOf(this.intake.feed, this.latest));
  }

  private write(kind: 'glitches' | 'explained', violations: Violation[]): void {
    const { feed } = this.intake;
    this.totals[kind] += violations.length;
    for (const some of slices(violations, LINES_AT_ONCE))
      this.out.append(`${kind}.csv`, some.map((violation) => tables.violationLine(feed, violation)).join(''));
  }

  private send(alerts: Alert[]): void {
    this.out.append(
      'alerts.jsonl',
      alerts.map((alert) => `${JSON.stringify(alertJson(this.intake.feed, alert))}\n`).join(''),
    );
    for (const alert of alerts) if (alert.phase !== 'digest') this.alerts.push(alert);
  }
}
