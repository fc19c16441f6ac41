import { categoryCode } from '../../feed/hash.js';
import type { Span } from '../entity/span.js';

const dictionaries = new WeakMap<readonly string[], Map<number, string>>();

/** The text of a category that is in the records being scored. */
export function textOf({ records: { categories } }: Span, code: number): string | undefined {
  let texts = dictionaries.get(categories);
  if (!texts) {
    texts = new Map(categories.map((text) => [categoryCode(text), text]));
    dictionaries.set(categories, texts);
  }
  return texts.get(code);
}
