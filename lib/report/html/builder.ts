import { type Incident, SEVERITIES } from '../../engine/findings.js';
import { UserError } from '../../feed/errors.js';
import type { Feed } from '../../feed/feed.js';
import { sum } from '../../feed/lists.js';
import { dateOf } from '../../feed/time.js';
import { counted, withCommas } from '../../feed/words.js';
import type { Summary } from '../summary.js';
import { Accounts } from './accounts.js';
import { type Flag, gravest, gravestFirst } from './flags.js';
import { Gallery } from './gallery.js';
import { LIMITS } from './limits.js';
import { pageHtml } from './page.js';
import type { PageData, PageIncident } from './page-data.js';
import { type CheckCount, type FiledIncident, REPORT_DATA_FORMAT, type ReportData } from './report-data.js';
import { thinned } from './thin.js';
import { Timeline } from './timeline.js';
import { verdictOf } from './verdict.js';

export interface ReportExtras extends Pick<PageData, 'start'> {
  /** Adds the account of every row, and how the files were read. */
  summary?: Summary;
  /** Incidents that no session holds, such as those that were open before the first and never changed. */
  incidents?: readonly Incident[];
}

const THINNINGS = 6;

const urgency = ({ alerted, resolved, severity }: Incident): number =>
  (alerted ? 10 + (resolved === undefined ? 5 : 0) : 0) + SEVERITIES.indexOf(severity);
const urgentFirst = (a: Incident, b: Incident): number => urgency(b) - urgency(a) || b.started - a.started;

/** Turns any number of sessions into one page, in bounded memory. */
export class ReportBuilder {
  private readonly accounts: Accounts;
  private readonly timeline: Timeline;
  private readonly gallery = new Gallery();
  private readonly checks = new Map<string, CheckCount>();
  private readonly incidents = new Map<string, FiledIncident>();
  private readonly dropped = { incidents: 0, alerted: 0 };
  private flags: Flag[] = [];
  private range?: [number, number];
  private sessions = 0;
  private records = 0;

  constructor(private readonly feed: Feed) {
    this.accounts = new Accounts(feed);
    this.timeline = new Timeline(feed);
  }

  /** Takes the next session, in order of date. */
  add(data: ReportData): void {
    const { format, day } = data;
    if (format !== REPORT_DATA_FORMAT) throw new UserError('These results are from another version of feedwatch.');
    if (this.range && day <= this.range[1]) throw new Error(`The session of ${dateOf(day)} comes out of order.`);
    this.range = [this.range?.[0] ?? day, day];
    this.sessions++;
    this.records += sum(data.series.arrivals.map((count) => count ?? 0));
    this.timeline.add(data, this.accounts.add(data));
    this.gallery.add(data);
    this.flags = gravest([...this.flags, ...data.flags.filter(({ entity }) => !entity)], LIMITS.flagsEach);
    for (const count of data.checks) {
      const { glitches = 0, explained = 0 } = this.checks.get(count.check) ?? {};
      const totals = { glitches: glitches + count.glitches, explained: explained + count.explained };
      this.checks.set(count.check, { ...count, ...totals });
    }
    for (const incident of data.incidents) this.note(incident);
    if (this.incidents.size > 2 * LIMITS.incidents) this.thinIncidents();
  }

  html(extras: ReportExtras = {}): string {
    let data = this.data(extras);
    let html = pageHtml(data);
    for (let round = 0; round < THINNINGS && Buffer.byteLength(html) >= LIMITS.bytes; round++) {
      data = thinned(data);
      html = pageHtml(data);
    }
    return html;
  }

  data({ incidents: more = [], summary, ...extras }: ReportExtras = {}): PageData {
    const { feed, range, sessions, records } = this;
    const { name, words, detector, distortion, reference } = feed.settings;
    for (const incident of more) if (!this.incidents.has(incident.id)) this.note(incident);
    const all = [...this.incidents.values()].sort(urgentFirst);
    const alerts = all.filter(({ alerted }) => alerted);
    const incidents = this.pageIncidents(all.slice(0, LIMITS.incidents));
    const sketches = this.gallery.sketches;
    const needed = new Set([
      ...incidents.flatMap(({ entities }) => entities.slice(0, 3)),
      ...sketches.map((s) => s.entity),
    ]);
    const { entities, suspectAbove, total, suspects, warmingUp } = this.accounts.finish(this.timeline.columns, needed);
    const checks = [...this.checks.values()].sort((a, b) => b.glitches - a.glitches);
    const totals = {
      sessions,
      records,
      entities: total,
      suspects,
      incidents: all.length + this.dropped.incidents,
      alerted: alerts.length + this.dropped.alerted,
    };
    const glitches = summary?.glitches ?? sum(checks.map((count) => count.glitches));
    const [field] = Object.keys(reference.fields);
    const timeline = this.timeline.finish();
    const onWall = (flags: Flag[]) => flags.map((flag) => ({ ...flag, time: feed.zone.wallOf(flag.time) }));
    const omitted = (shown: number, of: number, what: string) =>
      shown < of ? [`${what} ${withCommas(shown)} of ${withCommas(of)}.`] : [];
    return {
      name,
      words,
      detector,
      zone: feed.zone.name,
      period: feed.period,
      range,
      totals,
      checks,
      incidents,
      ...timeline,
      ...extras,
      suspectAbove,
      elbow: distortion.suspectAbovePercent === undefined,
      measure: distortion.measure,
      reference: field ? { field, tolerance: reference.tolerancePercent / 100 } : undefined,
      verdict: verdictOf({ words, totals, glitches, warmingUp, alerts }),
      entities: entities.map((entity) => ({ ...entity, flags: onWall(entity.flags) })),
      sketches: sketches.map((sketch) => ({ ...sketch, flags: onWall(sketch.flags) })),
      flags: onWall(this.flags.sort(gravestFirst)),
      summary: summary && shortened(summary),
      omissions: [
        ...omitted(timeline.sessions.length, sessions, 'Totals cover every session, and charts the latest'),
        ...omitted(incidents.length, totals.incidents, 'The incidents listed are the most urgent'),
        ...(entities.length < total ? [`${counted(total - entities.length, words.entity)} are not listed.`] : []),
      ],
    };
  }

  private note(incident: FiledIncident): void {
    const before = this.incidents.get(incident.id);
    const known = new Map(before?.files?.map((file, i) => [before.entities[i], file]));
    const files = incident.files?.map((file, i) => known.get(incident.entities[i]) || file);
    this.incidents.set(incident.id, { ...incident, files });
  }

  /** Only resolved ones go, since an open one would come back and be counted twice. */
  private thinIncidents(): void {
    const over = [...this.incidents.values()].filter(({ resolved }) => resolved !== undefined).sort(urgentFirst);
    for (const { id, alerted } of over.slice(LIMITS.incidents)) {
      this.incidents.delete(id);
      this.dropped.incidents++;
      if (alerted) this.dropped.alerted++;
    }
  }

  private pageIncidents(incidents: FiledIncident[]): PageIncident[] {
    const wall = (time: number) => (Number.isFinite(time) ? this.feed.zone.wallOf(time) : time);
    let room: number = LIMITS.entitiesNamed;
    return incidents.map((incident) => {
      const entities = incident.entities.slice(0, Math.max(10, Math.min(room, LIMITS.entities)));
      const files = incident.files?.slice(0, room > LIMITS.entitiesNamed / 2 ? undefined : 3);
      room -= entities.length;
      return {
        ...incident,
        entities,
        files,
        entityCount: incident.entities.length,
        started: wall(incident.started),
        detected: wall(incident.detected),
        resolved: incident.resolved === undefined ? undefined : wall(incident.resolved),
      };
    });
  }
}

function shortened(summary: Summary): Summary {
  const some = <T>(list: T[]) => list.slice(0, LIMITS.remarks);
  const { assumptions, warnings, skipped, refused, unmatchedSymbols } = summary;
  return {
    ...summary,
    assumptions: some(assumptions),
    warnings: some(warnings),
    skipped: some(skipped),
    refused: some(refused),
    unmatchedSymbols: some(unmatchedSymbols),
  };
}
