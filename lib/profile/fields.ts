import { counted, withCommas } from '../feed/words.js';
import type { Column } from './columns.js';
import { type Setting, share } from './draft.js';
import type { Evidence, FieldEvidence } from './evidence.js';

/** A constraint is written if the sample breaks it no more often than this. Samples have glitches too. */
const TOLERATED = 0.001;

export const holds = (broken: number, rows: number): boolean => broken <= TOLERATED * rows;

const numberText = (value: number): string => String(Number(value.toPrecision(7)));

function behaviourOf({ min, max, size, change, negative, zero, fractional, present }: FieldEvidence): Setting {
  const setting = (value: string, why: string) => ({ key: 'behaves', value, why });
  if (min === max || (fractional === 0 && max - min === 1)) {
    return setting('other', 'It has one or two values, so it gets rules but no learned checks.');
  }
  const movement = change / size;
  const moves = `It moves by ${(100 * movement).toPrecision(2)}% from row to row, on average`;
  const isCounted = fractional === 0 || zero > 0.01 * present;
  return holds(negative, present) && movement > (isCounted ? 0.02 : 0.1)
    ? setting('amount', `${moves}, like something counted afresh each period.`)
    : setting('level', `${moves}, like something that goes on from its last value.`);
}

function numberSettings(field: FieldEvidence): Setting[] {
  const { present, negative, fractional } = field;
  const behaviour = behaviourOf(field);
  const settings = [behaviour];
  if (behaviour.value === 'amount') {
    if (fractional === 0) settings.push({ key: 'type', value: 'integer', why: `Whole in ${share(present, present)}.` });
    settings.push({ key: 'min', value: 0, why: `Zero or more in ${share(present - negative, present)}.` });
  }
  return settings;
}

/** The fields of a feed other than bars. */
export function fieldSettings(columns: readonly Column[], evidence: Evidence): Setting[] {
  return columns.map(({ field: key, column, isCategory }, index) => {
    const field = evidence.fields[index];
    const empty = evidence.rows - field.present;
    const keys: Setting[] = [
      { key: 'column', value: column === key ? undefined : column },
      ...(isCategory ? [{ key: 'type', value: 'category' }] : numberSettings(field)),
      { key: 'required', value: holds(empty, evidence.rows), why: `Filled in ${share(field.present, evidence.rows)}.` },
    ];
    const range = isCategory
      ? `${counted(field.categories.size, 'different value')}.`
      : `From ${numberText(field.min)} to ${numberText(field.max)}; ${withCommas(field.zero)} are zero.`;
    return { key, keys, why: field.present > 0 ? range : undefined };
  });
}

/** How the sample fares under the constraints that minute bars come with. */
export function barEvidence({ feed, fields, orders, rows }: Evidence): string {
  const broken = (a: string, b: string) =>
    orders.find((order) => order.a === feed.field(a).index && order.b === feed.field(b).index)?.broken ?? 0;
  const outside = (name: string) => withCommas(broken('low', name) + broken(name, 'high'));
  const prices = fields.slice(0, 4);
  const sum = (of: (field: FieldEvidence) => number) =>
    withCommas(prices.reduce((total, field) => total + of(field), 0));
  return (
    `Bars, with their fields and rules. In ${counted(rows, 'row')}, prices are empty ${sum(({ present }) => rows - present)} ` +
    `times and zero or less ${sum(({ negative, zero }) => negative + zero)} times; the open is outside the low and the ` +
    `high ${outside('open')} times, and the close ${outside('close')} times.`
  );
}
