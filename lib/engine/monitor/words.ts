import type { Feed } from '../../feed/feed.js';
import { DAY, HOUR, MINUTE } from '../../feed/time.js';

export const plural = (word: string): string =>
  word.endsWith('series')
    ? word
    : /[^aeiou]y$/.test(word)
      ? `${word.slice(0, -1)}ies`
      : /(s|x|ch|sh)$/.test(word)
        ? `${word}es`
        : `${word}s`;

export const withCommas = (n: number): string => String(Math.round(n)).replace(/\B(?=(\d{3})+$)/g, ',');

export const counted = (n: number, word: string): string => `${withCommas(n)} ${n === 1 ? word : plural(word)}`;

/** `HAL`, `HAL and XOM`, or `12 stocks`. */
export function who(feed: Feed, entities: readonly string[]): string {
  const named = entities.length > 0 && entities.length <= 2;
  return named
    ? entities.map((id) => feed.nameOf(id)).join(' and ')
    : counted(entities.length, feed.settings.words.entity);
}

export function lengthText(ms: number): string {
  if (ms < 2 * HOUR) return counted(Math.round(ms / MINUTE), 'minute');
  return ms < 2 * DAY ? counted(Math.round(ms / HOUR), 'hour') : counted(Math.round(ms / DAY), 'day');
}
