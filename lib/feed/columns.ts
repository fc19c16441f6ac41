// A file's columns as one text, so that it travels with the rows and is compared at little cost.
import { categoryCode } from './hash.js';

const LONGEST_NAME = 60;
const MOST_REMEMBERED = 500;

/** `absent` are the required fields that have no column. */
export const columnList = (names: readonly string[], absent: readonly string[]): string =>
  `${names
    .map((name) => name.replace(/\s+/g, ' ').trim().slice(0, LONGEST_NAME))
    .filter(Boolean)
    .join('\t')}\n${absent.join('\t')}`;

export function parseColumns(list: string): { names: string[]; absent: string[] } {
  const [names, absent] = list.split('\n').map((line) => (line ? line.split('\t') : []));
  return { names, absent };
}

export const hasAbsentField = (list: string): boolean => !list.endsWith('\n');

/** Case and punctuation do not make another column. */
export const columnKey = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

const hashes = new Map<string, number>();

/** The same for the same columns in any order. */
export function columnsHash(list: string): number {
  let hash = hashes.get(list);
  if (hash === undefined) {
    if (hashes.size >= MOST_REMEMBERED) hashes.clear();
    hash = categoryCode(parseColumns(list).names.map(columnKey).sort().join());
    hashes.set(list, hash);
  }
  return hash;
}
