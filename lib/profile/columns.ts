import { UserError } from '../feed/errors.js';
import type { InputSettings } from '../feed/settings/input.js';
import { isMissing, looseNumber } from '../read/numbers.js';
import type { Survey } from './survey.js';

/** A column that becomes a field. */
export interface Column {
  readonly field: string;
  /** Its name, or its position from 1. */
  readonly column: string | number;
  readonly isCategory: boolean;
}

/** What the columns of a feed other than bars are for. */
export interface Columns {
  readonly time: InputSettings['time'];
  readonly entity?: string | number;
  readonly fields: readonly Column[];
  readonly remarks: readonly string[];
}

const MAX_CATEGORIES = 100;
const MAX_FIELDS = 50;

/** Words that rules give a meaning of their own. */
const RESERVED =
  /^(in|true|false|null|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while|type|int|uint|double|bool|string|bytes|list|map|entity|time|previous|reference|constructor|prototype)$/;

function identifierOf(name: string, position: number, taken: Set<string>): string {
  const plain = name
    .replace(/\([^()]*\)|\[[^[\]]*\]/g, '')
    .normalize('NFKD')
    .replace(/\p{M}/gu, '');
  const words = plain.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const own = /^[a-z]\w*$/.test(name) ? name : words.join('_').slice(0, 40);
  let field = /^[a-z]/.test(own) ? own : `value${taken.size === 0 ? '' : position}`;
  while (taken.has(field) || RESERVED.test(field)) field += '_';
  taken.add(field);
  return field;
}

const isNumber = (text: string): boolean => !Number.isNaN(looseNumber(text));

/** The column with the fewest values that tells apart rows of the same time, if rows often share a time. */
function keyColumn({ rows, timeAt, width }: Survey): number {
  const times = rows.map((cells) => timeAt.map((at) => cells[at]).join());
  if (new Set(times).size > 0.9 * rows.length) return -1;
  const keys = Array.from({ length: width }, (_, at) => at)
    .filter((at) => !timeAt.includes(at) && !/^-?\d*[.,]\d+$|^$/.test(rows[0][at]))
    .filter((at) => new Set(rows.map((cells, row) => `${times[row]}\n${cells[at]}`)).size >= 0.98 * rows.length)
    .map((at) => ({ at, isText: !isNumber(rows[0][at]), values: new Set(rows.map((cells) => cells[at])).size }))
    .filter(({ isText, values }) => isText || values <= rows.length / 2);
  return keys.sort((a, b) => a.values - b.values || Number(b.isText) - Number(a.isText))[0]?.at ?? -1;
}

/** Decides which column is the entity, and which are numbers, categories or of no use. */
export function chooseColumns(surveys: readonly Survey[], findEntity: boolean): Columns {
  const [first] = surveys;
  const nameAt = (at: number) => first.names?.[at] ?? '';
  const isShared = (at: number) =>
    /[\p{L}\p{N}]/u.test(nameAt(at)) &&
    first.names?.lastIndexOf(nameAt(at)) === first.names?.indexOf(nameAt(at)) &&
    surveys.filter(({ names }) => names?.includes(nameAt(at))).length * 2 > surveys.length;
  const columnAt = (at: number) => (isShared(at) ? nameAt(at) : at + 1);
  const cellsAt = (at: number) =>
    surveys
      .flatMap(({ names, rows }) => {
        const own = isShared(at) ? (names?.indexOf(nameAt(at)) ?? -1) : at;
        return rows.map((cells) => cells[own] ?? '');
      })
      .filter((text) => !isMissing(text));

  const entityAt = first.entityAt >= 0 || !findEntity ? first.entityAt : keyColumn(first);
  const others = Array.from({ length: first.width }, (_, at) => at).filter(
    (at) => at !== entityAt && !first.timeAt.includes(at) && !(first.names && nameAt(at) === ''),
  );
  const remarks: string[] = [];
  let usable = others;
  // Where files differ in both names and width, only the first position can be trusted to mean the same.
  if (surveys.some(({ width }) => width !== first.width) && !others.every(isShared)) {
    usable = others.some(isShared) ? others.filter(isShared) : others.slice(0, 1);
    remarks.push('The files differ in their other columns, which are left out.');
  }

  const taken = new Set<string>();
  const leftOut: string[] = [];
  const fields = usable.flatMap((at) => {
    const cells = cellsAt(at);
    const isCategory = cells.filter(isNumber).length < 0.75 * cells.length;
    const values = new Set(cells).size;
    const isFreeText = isCategory && (values > MAX_CATEGORIES || (values > 10 && values > cells.length / 2));
    if (cells.length === 0 || isFreeText || taken.size >= MAX_FIELDS) {
      leftOut.push(nameAt(at) || `column ${at + 1}`);
      return [];
    }
    return [{ field: identifierOf(isShared(at) ? nameAt(at) : '', at + 1, taken), column: columnAt(at), isCategory }];
  });
  if (fields.length === 0) throw new UserError(`${first.path} has no column of numbers or categories to watch.`);
  if (leftOut.length > 0) {
    remarks.push(`Left out as empty, as free text, or as past the first ${MAX_FIELDS}: ${leftOut.join(', ')}.`);
  }
  const [date, clock] = first.timeAt.map(columnAt);
  return {
    time: clock === undefined ? date : [date, clock],
    entity: entityAt < 0 ? undefined : columnAt(entityAt),
    fields,
    remarks,
  };
}
