import { categoryCode } from '../../feed/hash.js';
import type { EntityFrame } from '../entity/frame.js';

const dictionaries = new WeakMap<readonly string[], Map<number, string>>();

/** The text of a category that is in the records being scored. */
export function textOf({ records: { categories } }: EntityFrame, code: number): string | undefined {
  let texts = dictionaries.get(categories);
  if (!texts) {
    texts = new Map(categories.map((text) => [categoryCode(text), text]));
    dictionaries.set(categories, texts);
  }
  return texts.get(code);
}
