import { categoryCode } from '../../feed/hash.js';
import type { EntityFrame } from '../entity/frame.js';

const dictionaries = new WeakMap<readonly string[], Map<number, string>>();

/** The one of some texts that has a code. The list must not change afterwards. */
export function textAmong(categories: readonly string[], code: number): string | undefined {
  let texts = dictionaries.get(categories);
  if (!texts) {
    texts = new Map(categories.map((text) => [categoryCode(text), text]));
    dictionaries.set(categories, texts);
  }
  return texts.get(code);
}

/** The text of a category that is in the records being scored. */
export const textOf = ({ records }: EntityFrame, code: number): string | undefined =>
  textAmong(records.categories, code);
