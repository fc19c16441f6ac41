import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { rowsByEntity } from '../engine/entity/fill.js';
import type { Session } from '../feed/calendar.js';
import { UserError } from '../feed/errors.js';
import type { Feed } from '../feed/feed.js';
import { MINUTE } from '../feed/time.js';
import { listFiles } from '../read/list-files.js';
import { Intake } from '../replay/intake.js';
import type { TimedRecords } from '../replay/loader.js';
import { csvCell } from '../report/tables.js';
import { BAR_FIELDS, type Bar } from './bar.js';
import { BarWriter, DAY_FILE_HEADER } from './csv.js';
import { type Fault, isFeedWide, narrowed, plant } from './faults.js';
import { claimOutput, type Written, writeBarFile, writeLabels } from './output.js';
import { faultFinder, type PlanOptions, planFaults } from './plan.js';
import { planOptionsOf } from './simulation.js';

export interface FromOptions extends Partial<PlanOptions> {
  out: string;
  gzip?: boolean;
}

function barsAt(feed: Feed, session: Session, records: TimedRecords, places: Uint32Array): Bar[] {
  const { period, file, line, values } = records;
  const columns = BAR_FIELDS.map((name) => feed.field(name).index);
  places.sort((a, b) => period[a] - period[b] || file[a] - file[b] || line[a] - line[b]);
  return Array.from(places, (at) => {
    const [open, high, low, close, volume] = columns.map((column) => values[at * feed.width + column]);
    return { time: session.starts[period[at]], open, high, low, close, volume };
  });
}

async function writeCopy(intake: Intake, options: FromOptions): Promise<Written> {
  const { feed } = intake;
  const { groups, timezone, calendar, events, detector, entities: table } = feed.settings;
  const { entities } = intake.catalogue;
  const sessions = intake.days.flatMap((day) => feed.calendar.session(day) ?? []);
  if (entities.length === 0) throw new UserError('The files hold no bars in session. `feedwatch check` says more.');
  const plan = planOptionsOf(options, sessions.length);
  const pair = groups[0]?.entities.slice(0, 2).map((name) => feed.idOf(name));
  const planned = planFaults({ entities, sessions, pair }, plan);
  const faultsOf = faultFinder(planned);
  const faults = new Set<Fault>();
  const paths = claimOutput(options.out);
  const writer = new BarWriter(feed.zone);
  let [rows, scoredRows] = [0, 0];

  function* dayFile(session: Session, scored: boolean) {
    yield DAY_FILE_HEADER;
    const records = intake.rowsOn(session.day);
    for (const [entity, places] of rowsByEntity(records)) {
      let bars = barsAt(feed, session, records, places);
      for (const fault of faultsOf(entity, session)) {
        const label = narrowed(fault, bars);
        if (!label) continue;
        faults.add(isFeedWide(fault.kind) ? fault : label);
        bars = plant(bars, label);
      }
      rows += bars.length;
      if (scored) scoredRows += bars.length;
      yield writer.write(bars, csvCell(entity));
    }
  }

  for (const [index, session] of sessions.entries()) {
    await writeBarFile(join(paths.bars, `${session.date}.csv`), dayFile(session, index >= plan.warmUp), options.gzip);
  }
  writeFileSync(
    paths.config,
    stringify({ timezone, calendar, groups, events, detector, entities: table && resolve(table) }),
  );
  const labels = [...faults].sort((a, b) => a.from - b.from);
  writeLabels(paths.labels, feed.zone, { plan, sessions, scoredRows, faults: labels });
  return { paths, files: sessions.length, rows, faults: labels };
}

/** Plants labelled faults in a copy of real minute bars, a file for each session. It holds the bars in session only. */
export async function plantInCopy(feed: Feed, from: string, options: FromOptions): Promise<Written> {
  if (feed.period !== MINUTE || !BAR_FIELDS.every((name) => name in feed.settings.fields)) {
    throw new UserError(`Faults can be planted only in minute bars with the fields ${BAR_FIELDS.join(', ')}.`);
  }
  const table = feed.settings.entities && resolve(feed.settings.entities);
  const files = listFiles([from]).filter(({ path }) => resolve(path) !== table);
  const intake = await Intake.of(feed, files);
  try {
    return { ...(await writeCopy(intake, options)), refused: intake.notes.refused };
  } finally {
    await intake.close();
  }
}
