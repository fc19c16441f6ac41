import { DAY, HOUR, MINUTE } from './time.js';

export const plural = (word: string): string =>
  word.endsWith('series')
    ? word
    : /[^aeiou]y$/.test(word)
      ? `${word.slice(0, -1)}ies`
      : /(s|x|ch|sh)$/.test(word)
        ? `${word}es`
        : `${word}s`;

export const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

export const cut = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most - 3)}...` : text;

export const withCommas = (n: number): string => String(Math.round(n)).replace(/\B(?=(\d{3})+$)/g, ',');

export const counted = (n: number, word: string): string => `${withCommas(n)} ${n === 1 ? word : plural(word)}`;

export function lengthText(ms: number): string {
  if (ms < 2 * HOUR) return counted(Math.round(ms / MINUTE), 'minute');
  return ms < 2 * DAY ? counted(Math.round(ms / HOUR), 'hour') : counted(Math.round(ms / DAY), 'day');
}
