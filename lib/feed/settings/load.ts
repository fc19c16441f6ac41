import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { isPair, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { messageOf, UserError } from '../errors.js';
import { resolveSettings } from './resolve.js';
import type { Settings } from './schema.js';

/** These hold names, in which 0700 is not 700. */
const LISTS_OF_NAMES: unknown[] = ['entities', 'oneOf'];
const EXPRESSION_LINE = /\b(assert|when|then|expression|pattern):/;
const QUOTE_IT = "Put the whole expression or pattern in single quotes, as in '!has(x)'.";

/** Parses settings as their writer meant them. YAML alone would take the ! of `!has(x)` for a tag, and drop it. */
export function parseSettings(text: string): unknown {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const refuse = (offset: number, problem: string) => {
    const { line } = lineCounter.linePos(offset);
    const advice = EXPRESSION_LINE.test(text.split('\n')[line - 1] ?? '') ? ` ${QUOTE_IT}` : '';
    throw new UserError(`line ${line}: ${problem}.${advice}`);
  };
  for (const { pos, message } of [...document.errors, ...document.warnings]) refuse(pos[0], message);
  visit(document, {
    Scalar(role, node, ancestors) {
      if (node.tag?.startsWith('!')) refuse(node.range?.[0] ?? 0, 'YAML reads a leading ! as a tag');
      const list = ancestors.at(-2);
      const isListed =
        typeof role === 'number' && isPair(list) && isScalar(list.key) && LISTS_OF_NAMES.includes(list.key.value);
      if ((role === 'key' || isListed) && node.value !== null && String(node.value) !== node.source)
        node.value = node.source;
    },
  });
  return document.toJS();
}

/** Reads a settings file and lays `overrides` on top. The file's `entities` path is relative to the file. */
export function loadSettings(path: string, overrides?: unknown): Settings {
  let written: { entities?: unknown } | null;
  try {
    written = parseSettings(readFileSync(path, 'utf8')) as typeof written;
  } catch (error) {
    throw new UserError(`Cannot read the settings in ${path}: ${messageOf(error)}`);
  }
  const entities = typeof written?.entities === 'string' ? resolve(dirname(path), written.entities) : undefined;
  return resolveSettings(written, { entities }, overrides);
}
