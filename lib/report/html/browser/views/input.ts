import { counted } from '../../../../feed/words.js';
import { type Child, el } from '../dom.js';
import { flagTable } from '../flag-table.js';
import { countText } from '../format.js';
import { card, facts, fileText, heading, note } from '../parts.js';
import type { Report } from '../report.js';

const remarks = (title: string, items: Child[]) =>
  items.length > 0 &&
  card(
    title,
    {},
    el(
      'ul',
      { class: 'remarks' },
      items.map((item) => el('li', {}, item)),
    ),
  );

const reasons = (files: { file: string; reason: string }[]) =>
  files.map(({ file, reason }) => [fileText(file), `: ${reason}`]);

export function input({ data: { summary, flags }, words }: Report): Child {
  const loose =
    flags.length > 0 && card(`Flags of no single ${words.entity}`, {}, flagTable('flags of the feed', flags));
  if (!summary) return [heading('Input'), loose];
  return [
    heading('Input', note(`${counted(summary.rows, 'row')} in ${counted(summary.files, 'file')}.`)),
    card(
      'Where every row went',
      {},
      facts('tiles', [
        ['Accepted', countText(summary.accepted)],
        ['Duplicate', countText(summary.duplicate)],
        ['Restated', countText(summary.restated)],
        ['Late', countText(summary.late)],
        ['Out of session', countText(summary.outOfSession)],
        ['Rejected', countText(summary.rejected)],
      ]),
    ),
    remarks('Warnings', summary.warnings),
    remarks('Refused files', reasons(summary.refused)),
    remarks('Assumed', summary.assumptions),
    remarks('Skipped files', reasons(summary.skipped)),
    remarks('In the reference only', summary.unmatchedSymbols.length > 0 ? [summary.unmatchedSymbols.join(', ')] : []),
    loose,
  ];
}
