import { rowsByEntity } from '../engine/entity/fill.js';
import type { Feed } from '../feed/feed.js';
import { OUT_OF_SESSION, type TimedRecords } from '../replay/loader.js';
import type { SessionResult } from '../report/session-result.js';
import type { Row } from './row.js';
import type { EntityRows } from './track.js';

function rowsAt(feed: Feed, day: number, records: TimedRecords, places: Uint32Array): Row[] {
  const { file, line, period, time, values, files } = records;
  const { width } = feed;
  const starts = feed.calendar.session(day)?.starts;
  const rows: Row[] = [];
  for (const at of places.sort((a, b) => file[a] - file[b] || line[a] - line[b])) {
    const outOfSession = !starts || period[at] === OUT_OF_SESSION;
    const own = new Array<number>(width);
    for (let i = 0; i < width; i++) own[i] = values[at * width + i];
    rows.push({
      time: outOfSession ? time[at] : starts[period[at]],
      stamp: time[at],
      day,
      file: files[file[at]],
      line: line[at],
      values: own,
      outOfSession,
    });
  }
  return rows;
}

/** A day's rows and findings, one entity at a time. A day on which the feed is closed has no `result`. */
export function* entityRowsOf(
  feed: Feed,
  day: number,
  records: TimedRecords,
  result?: SessionResult,
): Generator<[string, EntityRows]> {
  const places = rowsByEntity(records);
  const findings = new Map<string, Omit<EntityRows, 'rows'>>();
  const findingsOf = (entity: string) => {
    const found = findings.get(entity) ?? { glitches: [], runEnds: [] };
    findings.set(entity, found);
    return found;
  };
  for (const entity of places.keys()) findingsOf(entity);
  for (const glitch of result?.glitches ?? []) {
    if (glitch.check !== 'unreadable') findingsOf(glitch.entity).glitches.push(glitch);
  }
  for (const { time, runEnds } of result?.periods ?? []) {
    for (const { entity, run } of runEnds) findingsOf(entity).runEnds.push({ run, time });
  }
  for (const [entity, found] of findings) {
    yield [entity, { ...found, rows: rowsAt(feed, day, records, places.get(entity) ?? new Uint32Array(0)) }];
  }
}
