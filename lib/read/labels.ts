import { stripVTControlCharacters } from 'node:util';
import { MAX_LABEL_LENGTH } from './limits.js';
import { memo } from './memo.js';
import { detached } from './refusal.js';
import type { Cell } from './table.js';

const cleaned = memo((cell: Cell): string => {
  const text = stripVTControlCharacters(String(cell)).normalize('NFC');
  return detached(text.replace(/[\p{Cc}\s\u200b]+/gu, ' ').trim());
}, 200_000);

/** An entity's or a category's text, such that names which look the same are the same. */
export const labelOf = (cell: Cell): string =>
  typeof cell === 'string' && cell.length > 2 * MAX_LABEL_LENGTH ? cell.trim() : cleaned(cell);

/** Data frames write the id 968 as 968.0 once its column has a gap. */
export const entityOf = (cell: Cell): string => labelOf(cell).replace(/^(\d+)\.0$/, '$1');

/** Why a label cannot be used, to follow "the name of the stock". */
export function faultOfLabel(label: string): string | undefined {
  if (label.length > MAX_LABEL_LENGTH) return `is over the limit of ${MAX_LABEL_LENGTH} characters`;
  return label.includes('\ufffd') ? 'is not UTF-8; set `input.encoding`, for example to windows-1252' : undefined;
}

/** NA and None are left out, since they are also real names. */
export const isMissingLabel = (label: string): boolean => label.length < 5 && /^(|#?n\/a|nan|null|\\n)$/i.test(label);
