import type { Alert, Incident, Violation } from '../engine/findings.js';
import type { Feed } from '../feed/feed.js';
import { alertJson } from '../report/alerts.js';
import { ReportBuilder } from '../report/html/builder.js';
import { digestOf } from '../report/html/digest.js';
import { PortraitPicker } from '../report/html/portrait-picker.js';
import type { Summary } from '../report/summary.js';
import * as tables from '../report/tables.js';
import { instantOf, type Until } from './extent.js';
import { inputGlitches, inputIncident, inputRemarks } from './input-findings.js';
import { inputFiles, inputsOf } from './inputs.js';
import { Intake } from './intake.js';
import { OutFolder } from './out-folder.js';
import { loadReference } from './reference.js';
import { Replay, type ReplayOptions } from './replay.js';

export interface CheckOptions {
  out: string;
  reference?: string;
  /** The time up to which data is due. */
  until?: Until;
  workers?: number;
  /** Told the share of the work that is done. */
  onProgress?: (share: number) => void;
}

export interface CheckResult {
  summary: Summary;
  incidents: Incident[];
  /** What people would have been sent, the digests aside. */
  alerts: Alert[];
}

/** Reading takes about this share of the time. */
const READING = 0.55;
/** Few enough that their text dies young. */
const LINES_AT_ONCE = 500;

/** Checks files and folders, and writes the results. */
export async function checkFiles(feed: Feed, paths: string[], options: CheckOptions): Promise<CheckResult> {
  const { workers, onProgress = () => {} } = options;
  const until = options.until === undefined ? undefined : instantOf(feed, options.until);
  const out = new OutFolder(options.out);
  const reference = options.reference === undefined ? undefined : await loadReference(options.reference, feed);
  const files = inputFiles(feed, paths, options.reference, out);
  const intake = await Intake.of(feed, files, { workers, onProgress: (share) => onProgress(READING * share) });
  try {
    const result = await writeResults(intake, { reference, until }, out, (share) =>
      onProgress(READING + (1 - READING) * share),
    );
    const inputs = { ...inputsOf(feed, paths, options.reference), until };
    out.append('summary.json', `${JSON.stringify({ ...result.summary, inputs }, null, 2)}\n`);
    out.commit();
    return result;
  } finally {
    out.discard();
    await intake.close();
  }
}

async function writeResults(
  intake: Intake,
  options: ReplayOptions,
  out: OutFolder,
  onProgress: (share: number) => void,
): Promise<CheckResult> {
  const { feed, notes, first, last } = intake;
  const picker = new PortraitPicker(intake.days.length);
  const replay = new Replay(intake, { ...options, portray: (_, periods) => picker.pick(periods) });
  const report = new ReportBuilder(feed);
  const incidents = new Map<string, Incident>();
  const alerts: Alert[] = [];
  const totals = { sessions: 0, glitches: 0, explained: 0 };
  const write = (kind: 'glitches' | 'explained', violations: Violation[]) => {
    totals[kind] += violations.length;
    for (let at = 0; at < violations.length; at += LINES_AT_ONCE) {
      const lines = violations.slice(at, at + LINES_AT_ONCE).map((violation) => tables.violationLine(feed, violation));
      out.append(`${kind}.csv`, lines.join(''));
    }
  };
  const send = (some: Alert[]) => {
    out.append('alerts.jsonl', some.map((alert) => `${JSON.stringify(alertJson(feed, alert))}\n`).join(''));
    for (const alert of some) if (alert.phase !== 'digest') alerts.push(alert);
  };
  let [end, lastPeriod] = [last, last];
  out.append('glitches.csv', tables.GLITCHES_HEADER);
  out.append('explained.csv', tables.EXPLAINED_HEADER);
  out.append('hours.csv', tables.HOURS_HEADER);
  write('glitches', inputGlitches(intake));

  for await (const result of replay.sessions()) {
    totals.sessions++;
    report.add(digestOf(feed, result));
    write('glitches', result.glitches);
    write('explained', result.explained);
    out.append('hours.csv', result.hours.map((row) => tables.hourLine(feed, row)).join(''));
    for (const incident of result.incidents) incidents.set(incident.id, incident);
    send(result.alerts);
    lastPeriod = Math.max(
      lastPeriod,
      result.periods.findLast(({ time }) => time < result.session.starts[result.session.due])?.time ?? 0,
    );
    end = Math.max(end, lastPeriod, result.alerts.at(-1)?.time ?? 0);
    onProgress(Math.max(0, (result.session.starts[0] - first) / (Math.max(last, replay.until) - first + 1)));
  }

  const unread = inputIncident(intake, end);
  send(
    unread && first <= last
      ? [{ id: `${unread.id}:opened`, time: end, severity: unread.severity, phase: 'opened', incident: unread }]
      : [],
  );
  const all = [...[...incidents.values()].sort((a, b) => a.detected - b.detected), ...(unread ? [unread] : [])];
  const { entities, suspectAbove } = replay.hours.ranking();
  const summary: Summary = {
    files: notes.files,
    entities: intake.catalogue.entities.length,
    ...replay.counts,
    detector: feed.settings.detector,
    from: first <= last ? feed.zone.format(first) : null,
    to: first <= last ? feed.zone.format(lastPeriod) : null,
    ...totals,
    incidents: all.length,
    alerted: all.filter(({ alerted }) => alerted).length,
    suspects: entities.filter(({ suspect }) => suspect).length,
    suspectAbove,
    warmingUp: entities.filter(({ warmingUp }) => warmingUp).length,
    ...inputRemarks(intake, replay.until),
    skipped: notes.skipped,
    refused: notes.refused,
    unmatchedSymbols: [...replay.unmatchedSymbols].sort(),
  };
  out.append('entities.csv', tables.ENTITIES_HEADER + entities.map(tables.entityLine).join(''));
  out.append('incidents.jsonl', all.map((incident) => tables.incidentLine(feed, incident)).join(''));
  out.append('report.html', report.html({ summary, incidents: unread ? [unread] : [] }));
  return { summary, incidents: all, alerts };
}
