import { UserError } from '../feed/errors.js';
import type { EntityTable } from '../feed/feed.js';
import { median } from '../feed/lists.js';
import { csvTable } from './csv.js';
import { entityOf, faultOfLabel, labelOf } from './labels.js';
import { MAX_ENTITIES } from './limits.js';
import { normalise, TICKER_NAMES } from './names.js';
import { excerpt, Refusal } from './refusal.js';
import { filledWidth, isBlank, isTrimming, type Row } from './table.js';
import { utf8Of } from './text.js';
import { decompress, Truncated } from './unpack.js';

const MAX_TABLE_BYTES = 2 ** 26;

const ID_NAMES = ['id', 'stockid', 'entity', 'entityid'];

const labelsOf = ({ cells }: Row): string[] => cells.slice(0, filledWidth(cells)).map(labelOf);

/** The columns of the id and the name, if a row is a header. */
function columnsIn(row: Row): { id: number; name: number } | undefined {
  const written = labelsOf(row);
  const names = written.map(normalise);
  const first = (...places: number[]) => places.find((at) => at >= 0) ?? -1;
  const among = (list: string[]) => first(...list.map((name) => names.indexOf(name)));
  const ownId = written.findIndex((text) => /[a-z]I[Dd]$|[ _-](id|Id|ID)$/.test(text));
  const ticker = among(TICKER_NAMES);
  const called = first(
    among(['name', 'label']),
    written.findIndex((text) => /[a-z]Name$|[ _-][Nn]ame$/.test(text)),
  );
  const id = first(among(ID_NAMES), ownId, ticker, among(['code', 'stock', 'sensor', 'station', 'device', 'counter']));
  if (id < 0 && called < 0) return undefined;
  return { id: Math.max(id, 0), name: first(ticker === id ? -1 : ticker, called, id) };
}

function parse(path: string, bytes: Uint8Array): EntityTable {
  const file = decompress(path, bytes, MAX_TABLE_BYTES);
  if (file.truncated) throw new Truncated();
  const table = csvTable(utf8Of(file.bytes));
  const usualWidth = median(
    table.head.map(({ cells }) => filledWidth(cells)),
    'upper',
  );
  const wide = table.head.filter(({ cells }) => filledWidth(cells) >= Math.min(usualWidth, 2));
  if (wide.length === 0) throw new Refusal('it is empty');
  const header = wide.slice(0, 10).find((row, at) => columnsIn(row) && (at === 0 || usualWidth > 1));
  if (!header && usualWidth > 2) throw new Refusal('it needs a header that names an `id` or a `symbol` column');
  const columns = (header && columnsIn(header)) ?? { id: 0, name: 1 };
  const names = header ? labelsOf(header) : ['id', 'name'];
  const firstLine = header ? header.line + 1 : wide[0].line;

  const entities = new Map<string, EntityTable[number]>();
  table.each((cells, line, fault) => {
    if (line < firstLine || isBlank(cells) || (isTrimming(cells) && cells.length < names.length)) return;
    const refuse = (why: string) => new Refusal(`on line ${line}, ${why}`);
    if (fault) throw refuse(fault);
    const labels = labelsOf({ cells, line });
    if (labels.length > names.length) throw refuse(`the row has ${labels.length} cells, not ${names.length}`);
    const id = entityOf(cells[columns.id] ?? '');
    const wrong = id === '' ? 'is empty' : faultOfLabel(id);
    if (wrong) throw refuse(`the id ${wrong.split(';')[0]}`);
    const attributes = names
      .map((name, at) => [name, labels[at] ?? ''])
      .filter(([name], at) => name !== '' && at !== columns.id && at !== columns.name);
    const entity = { id, name: labels[columns.name] || id, attributes: Object.fromEntries(attributes) };
    if (JSON.stringify(entities.get(id) ?? entity) !== JSON.stringify(entity)) {
      throw refuse(`the id "${excerpt(id)}" is listed again with other values`);
    }
    if (entities.set(id, entity).size > MAX_ENTITIES) throw new Refusal(`it lists over ${MAX_ENTITIES} entities`);
  });
  return [...entities.values()];
}

/** Reads a CSV file of ids, names and attributes. Two columns without a header are the id and the name. */
export function readEntityTable(path: string, bytes: Uint8Array): EntityTable {
  try {
    return parse(path, bytes);
  } catch (error) {
    if (error instanceof Refusal) throw new UserError(`Cannot use the entity table ${path}: ${error.message}.`);
    throw error;
  }
}
