import type { Feed } from '../feed/feed.js';
import type { Rows } from '../feed/rows.js';
import { DAY, dayOf, MINUTE, minuteOf } from '../feed/time.js';
import type { FileReport } from './file-report.js';
import { MAX_FILE_BYTES } from './limits.js';
import { stemOf, tableOf } from './simple.js';

export async function readFile(
  path: string,
  bytes: Uint8Array,
  feed: Feed,
  emit: (rows: Rows) => void,
  maxBytes = MAX_FILE_BYTES,
): Promise<FileReport> {
  const report: FileReport = { file: path, rows: 0, rejections: [], assumptions: [], warnings: [] };
  if (bytes.length > maxBytes) return { ...report, refused: 'it is too large' };
  const table = tableOf(bytes);
  if (table.length === 0) return { ...report, refused: 'it is empty' };
  const first = /^\d/.test(table[0][0]) ? 0 : 1;
  const paper = ['time', 'type', 'open', 'high', 'low', 'close', 'volume'];
  const names = first ? table[0].map((name) => name.toLowerCase()) : paper;
  const find = (...among: string[]) => names.findIndex((name) => among.includes(name));
  const [timeAt, clockAt] = [find('date', 'time', 'timestamp', 'datetime'), find('tod')];
  const entityAt = find('symbol', 'ticker', 'code');
  if (timeAt < 0) return { ...report, refused: 'it has no time column' };
  const columns = feed.fields.map(({ name, column = name }) =>
    typeof column === 'number' ? column - 1 : find(column.toLowerCase()),
  );
  const [entity, line] = [new Uint32Array(table.length), new Uint32Array(table.length)];
  const [time, values] = [new Float64Array(table.length), new Float64Array(table.length * feed.width)];
  const entities = new Map<string, number>();
  const offsets = new Map<string, number>();
  const stem = stemOf(path);
  let count = 0;
  for (let at = first; at < table.length; at++) {
    const cells = table[at];
    const id = entityAt < 0 ? stem : cells[entityAt];
    const date = cells[timeAt]?.slice(0, 10);
    if (!offsets.has(date)) offsets.set(date, feed.zone.instantOf((dayOf(date) + 0.5) * DAY) - DAY / 2);
    const clock = (clockAt < 0 ? cells[timeAt]?.slice(11) : cells[clockAt]) ?? '';
    time[count] = (offsets.get(date) as number) + minuteOf(clock) * MINUTE;
    report.rows++;
    if (cells.length !== names.length || Number.isNaN(time[count])) {
      const observed = cells.join().slice(0, 80);
      const reason = 'the row cannot be read';
      report.rejections.push({
        file: path,
        line: at + 1,
        entity: id ?? '',
        ownTime: false,
        field: '',
        observed,
        reason,
      });
      continue;
    }
    if (!entities.has(id)) entities.set(id, entities.size);
    entity[count] = entities.get(id) as number;
    line[count] = at + 1;
    for (let i = 0; i < feed.width; i++) values[count * feed.width + i] = Number(cells[columns[i]] || Number.NaN);
    count++;
  }
  if (count > 0) emit({ count, entities: [...entities.keys()], entity, time, line, values, categories: [] });
  return { ...report, header: names.join() };
}
