export type DecimalMark = 'point' | 'comma';

export const MARK_CODES = { point: 46, comma: 44 };

const POWERS_OF_TEN = Float64Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));

/**
 * The quick way for up to 15 digits with at most one decimal mark, given by its character code. Anything else gives NaN.
 * Both the digits and the power of ten are exact doubles, so their quotient is the correctly rounded value.
 */
export function plainNumber(text: string, mark: number): number {
  const { length } = text;
  if (length === 0 || length > 15) return Number.NaN;
  let digits = 0;
  let markAt = -1;
  for (let at = 0; at < length; at++) {
    const code = text.charCodeAt(at);
    if (code >= 48 && code <= 57) digits = digits * 10 + (code - 48);
    else if (code === mark && markAt < 0 && length > 1) markAt = at;
    else return Number.NaN;
  }
  return markAt < 0 ? digits : digits / POWERS_OF_TEN[length - 1 - markAt];
}

const form = (mark: string, group: string): RegExp =>
  new RegExp(
    `^[+-]?(?:(?:\\d+|[1-9]\\d{0,2}(?:[${group}' ]\\d{2,3})*[${group}' ]\\d{3})(?:[${mark}]\\d*)?|[${mark}]\\d+)(?:e[+-]?\\d+)?$`,
    'i',
  );

const FORMS = { point: form('.', ','), comma: form(',', '.') };
const STANDARD = /^[+-]?\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i;

/** Without currency signs, accountants' brackets and typographic variants of digits, spaces and the minus. */
const undressed = (text: string): string =>
  text
    .normalize('NFKC')
    .replace(/\p{Sc} ?/u, '')
    .replace(/[−–]/, '-')
    .replaceAll('’', "'")
    .trim()
    .replace(/^\((.*)\)$/, '-$1');

const MAX_NUMBER_LENGTH = 400;

/** A trimmed text as a number, in any usual dress. NaN if it is none. */
export function numberOf(text: string, mark: DecimalMark): number {
  if (mark === 'point' && STANDARD.test(text)) return Number(text);
  const bare = text.length > MAX_NUMBER_LENGTH ? '' : undressed(text);
  if (!FORMS[mark].test(bare)) return Number.NaN;
  return Number(mark === 'point' ? bare.replace(/[,' ]/g, '') : bare.replace(/[.' ]/g, '').replace(',', '.'));
}

/** The decimal mark that a text must have, if it is a number under only one of them. */
export function markShownBy(cell: string): DecimalMark | undefined {
  const text = cell.trim();
  if (!/[.,]/.test(text)) return undefined;
  if (/^\d+\.(?:\d\d?|\d{4,})$/.test(text)) return 'point';
  const [point, comma] = [numberOf(text, 'point'), numberOf(text, 'comma')].map((value) => !Number.isNaN(value));
  return point === comma ? undefined : point ? 'point' : 'comma';
}

/** A text's value under whichever mark gives it one. For recognising a layout, not for reading it. */
export function looseNumber(text: string): number {
  const value = numberOf(text, 'point');
  return Number.isNaN(value) ? numberOf(text, 'comma') : value;
}

/** Whether a trimmed text stands for "no value". */
export const isMissing = (text: string): boolean => /^(|-+|na|#?n\/a|<na>|nan|null|none|nil|\\n)$/i.test(text);
