import { Document, isCollection, type Node, YAMLMap, YAMLSeq } from 'yaml';
import { counted, withCommas } from '../feed/words.js';

/** One setting, with the evidence for it. It holds a `value`, or more settings as `keys` or `items`. */
export interface Setting {
  readonly key?: string;
  readonly why?: string;
  readonly value?: unknown;
  readonly keys?: readonly Setting[];
  readonly items?: readonly Setting[];
}

const COMMENT_WIDTH = 110;

/** Such as "all 900 rows" or "899 of 900 rows". */
export const share = (part: number, whole: number, word = 'row'): string =>
  part === whole ? `all ${counted(whole, word)}` : `${withCommas(part)} of ${counted(whole, word)}`;

/** Text from a file may be in it, so nothing that could end a comment is left. */
function comment(text: string): string {
  const lines = [''];
  for (const word of text.split(/[\s\p{Cc}]+/u)) {
    if (lines[lines.length - 1].length + word.length >= COMMENT_WIDTH) lines.push('');
    lines[lines.length - 1] += ` ${word}`;
  }
  return lines.filter(Boolean).join('\n');
}

const isEmpty = ({ value, keys, items }: Setting): boolean => value === undefined && !(keys ?? items)?.length;

function nodeOf(document: Document, { value, keys, items }: Setting, spaced = false): Node {
  if (value !== undefined) {
    const node = document.createNode(value, { aliasDuplicateObjects: false });
    if (isCollection(node)) node.flow = true;
    return node;
  }
  const collection = keys ? new YAMLMap() : new YAMLSeq();
  for (const setting of (keys ?? items ?? []).filter((setting) => !isEmpty(setting))) {
    const child = nodeOf(document, setting);
    const first = keys ? document.createNode(setting.key) : child;
    if (setting.why) first.commentBefore = comment(setting.why.replace(/^all /, 'All '));
    first.spaceBefore = spaced && collection.items.length > 0;
    (collection.items as unknown[]).push(keys ? document.createPair(first, child) : child);
  }
  return collection;
}

/** Settings as YAML, each under its evidence. Those that hold nothing are left out. */
export function yamlOf(heading: string[], settings: readonly Setting[]): string {
  const document = new Document(undefined, { compat: 'yaml-1.1' });
  document.contents = nodeOf(document, { keys: settings }, true);
  document.commentBefore = heading.map(comment).join('\n');
  return document.toString({ lineWidth: 120 });
}
