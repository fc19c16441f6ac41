import type { Incident, Violation } from '../engine/findings.js';
import { UserError } from '../feed/errors.js';
import type { Feed } from '../feed/feed.js';
import { dateOf } from '../feed/time.js';
import { withSources } from '../read/sources.js';
import { ReportBuilder } from '../report/html/builder.js';
import { reportDataOf } from '../report/html/report-data.js';
import type { CheckOptions } from './check.js';
import { openInputs } from './inputs.js';
import { Intake } from './intake.js';
import { OutFolder } from './out-folder.js';
import { Replay } from './replay.js';

export interface InspectOptions extends Pick<CheckOptions, 'buckets'> {
  /** An id or a name. */
  entity: string;
  day: number;
  out: string;
  reference?: string;
  until?: number;
}

export interface Inspection {
  entity: string;
  records: number;
  /** How many a full session has. */
  due: number;
  /** Whether learned checks were still off for it. */
  warmingUp: boolean;
  /** Glitches and explained violations, in order of time. */
  violations: Violation[];
  incidents: Incident[];
  /** A report up to that day, which opens at the entity. */
  html: string;
}

const SUGGESTED = 8;

function findEntity({ feed, catalogue }: Intake, wanted: string): string {
  const known = [...new Set([...catalogue.entities, ...feed.table.map(({ id }) => id)])];
  if (known.includes(feed.idOf(wanted))) return feed.idOf(wanted);
  const alike = known.filter((id) => [id, feed.nameOf(id)].some((text) => text.toLowerCase() === wanted.toLowerCase()));
  if (alike.length === 1) return alike[0];
  const near = known.filter((id) => feed.nameOf(id).toLowerCase().startsWith(wanted.charAt(0).toLowerCase()));
  const some = (near.length > 0 ? near : known).slice(0, SUGGESTED).map((id) => feed.nameOf(id));
  const hint = some.length > 0 ? ` It has, among others, ${some.join(', ')}.` : '';
  throw new UserError(`The feed has no ${feed.settings.words.entity} called ${wanted}.${hint}`);
}

/** Replays the whole feed up to a day, since baselines and explanations depend on it, and draws one entity. */
export async function inspectFiles(feed: Feed, paths: string[], options: InspectOptions): Promise<Inspection> {
  const { day } = options;
  if (!feed.calendar.session(day)) throw new UserError(`The feed is closed on ${dateOf(day)}.`);
  const { reference, intake } = await withSources(options.buckets, async (sources) => {
    const { files, reference } = await openInputs(feed, sources, paths, options.reference, new OutFolder(options.out));
    return { reference, intake: await Intake.of(feed, await sources.fetch(files)) };
  });
  try {
    const entity = findEntity(intake, options.entity);
    const replay = new Replay(intake, {
      reference,
      until: options.until,
      draw: (session) => (session.day === day ? [entity] : []),
    });
    const report = new ReportBuilder(feed);
    const incidents = new Map<string, Incident>();
    let warmingUp = true;
    for await (const result of replay.sessions()) {
      const { session } = result;
      if (session.day > day) break;
      report.add(reportDataOf(feed, result));
      for (const one of result.incidents) if (one.entities.includes(entity)) incidents.set(one.id, one);
      const own = result.days.find((one) => one.entity === entity);
      if (session.day < day) {
        warmingUp = own?.warmingUp ?? true;
        continue;
      }
      return {
        entity,
        records: own?.records ?? 0,
        due: session.due,
        warmingUp,
        violations: [...result.glitches, ...result.explained]
          .filter((violation) => violation.entity === entity)
          .sort((a, b) => a.time - b.time),
        incidents: [...incidents.values()].filter(({ resolved = Infinity }) => resolved >= session.starts[0]),
        html: report.html({ start: ['entity', entity, session.date] }),
      };
    }
    const dates = [intake.first, intake.last].filter(Number.isFinite).map((time) => dateOf(feed.zone.dayOf(time)));
    const covered = dates.length > 0 ? `run from ${dates.join(' to ')}` : 'hold nothing in session';
    throw new UserError(`There is nothing for ${dateOf(day)}: the files ${covered}.`);
  } finally {
    await intake.close();
  }
}
