import type { Alert, Incident, Violation } from '../engine/findings.js';
import { latestOf } from '../engine/findings.js';
import type { HourRow } from '../engine/monitor/hours.js';
import type { EntityRow } from '../engine/monitor/ledger.js';
import { UserError } from '../feed/errors.js';
import type { Feed } from '../feed/feed.js';
import { categoryCode } from '../feed/hash.js';
import type { RowCounts, Rows } from '../feed/rows.js';
import type { Until } from './extent.js';
import { Intake } from './intake.js';
import { Replay } from './replay.js';

export interface FeedRecord {
  entity: string;
  /** The start of its period: a date, or milliseconds since 1970. */
  time: Date | number;
  /** By field name. A field that is left out is an empty cell. */
  values: Record<string, number | string | null | undefined>;
}

/** Times are milliseconds since 1970. A violation's `line` is its record's place in the input, from 1. */
export interface Findings {
  counts: RowCounts;
  glitches: Violation[];
  explained: Violation[];
  hours: HourRow[];
  entities: EntityRow[];
  incidents: Incident[];
  alerts: Alert[];
}

const LATEST_TIME = Date.UTC(2200, 0);

function rowsOf(feed: Feed, records: readonly FeedRecord[]): Rows {
  const entities = new Map<string, number>();
  const categories = new Set<string>();
  const count = records.length;
  const [entity, line] = [new Uint32Array(count), new Uint32Array(count)];
  const [time, values] = [new Float64Array(count), new Float64Array(count * feed.width)];
  for (const [row, record] of records.entries()) {
    const refuse = (problem: string) => new UserError(`Record ${row + 1}: ${problem}.`);
    if (typeof record.entity !== 'string' || record.entity === '') throw refuse('`entity` must be text');
    time[row] = Number(record.time);
    if (!(time[row] >= 0 && time[row] < LATEST_TIME)) throw refuse('`time` must be a Date or milliseconds since 1970');
    entity[row] = entities.get(record.entity) ?? entities.set(record.entity, entities.size).size - 1;
    line[row] = row + 1;
    for (const { name, index, type } of feed.fields) {
      const value = record.values[name] ?? Number.NaN;
      const isCategory = type === 'category' && !Number.isNaN(value);
      if (isCategory) categories.add(String(value));
      else if (typeof value !== 'number' || Math.abs(value) === Infinity) throw refuse(`\`${name}\` must be a number`);
      values[row * feed.width + index] = isCategory ? categoryCode(String(value)) : Number(value);
    }
  }
  return { count, entities: [...entities.keys()], entity, time, line, values, categories: [...categories] };
}

/** Runs the engine over records in any order, exactly as `feedwatch check` runs it over files. */
export async function checkRecords(
  feed: Feed,
  records: Iterable<FeedRecord>,
  options: { until?: Until } = {},
): Promise<Findings> {
  const intake = await Intake.ofRows(feed, rowsOf(feed, [...records]));
  try {
    const replay = new Replay(intake, { until: options.until });
    const sessions: Pick<Findings, 'glitches' | 'explained' | 'hours' | 'incidents' | 'alerts'>[] = [];
    for await (const { glitches, explained, hours, incidents, alerts } of replay.sessions()) {
      sessions.push({ glitches, explained, hours, incidents, alerts });
    }
    return {
      counts: replay.counts,
      glitches: sessions.flatMap(({ glitches }) => glitches),
      explained: sessions.flatMap(({ explained }) => explained),
      hours: sessions.flatMap(({ hours }) => hours),
      entities: replay.processor.ranking().entities,
      incidents: latestOf(sessions.flatMap(({ incidents }) => incidents)).sort((a, b) => a.detected - b.detected),
      alerts: sessions.flatMap(({ alerts }) => alerts),
    };
  } finally {
    await intake.close();
  }
}
