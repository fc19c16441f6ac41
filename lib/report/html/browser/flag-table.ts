import { dateOf } from '../../../feed/time.js';
import type { Flag } from '../flags.js';
import { el, link } from './dom.js';
import { clockText, dayAt, numberText, rangeText, roughText, timeText } from './format.js';
import { badge, fileText } from './parts.js';
import { table } from './table.js';

export const observedText = ({ observed }: Flag): string =>
  typeof observed === 'string' ? observed : numberText(observed);

function timeCell({ entity, time }: Flag, oneDay: boolean) {
  if (oneDay) return clockText(time);
  return entity ? link(timeText(time), 'entity', entity, dateOf(dayAt(time))) : timeText(time);
}

function whatCell({ detail, explanation, file, line }: Flag) {
  const explained = explanation && el('div', {}, badge('ok', 'Explained'), ' ', explanation);
  return [detail && el('div', {}, detail), explained, fileText(file, line)];
}

/** Violations, each with the baseline that it broke. */
export const flagTable = (label: string, flags: readonly Flag[], oneDay = false) =>
  table(
    label,
    flags,
    [
      { title: 'Time', cell: (flag) => timeCell(flag, oneDay), by: ({ time }) => time },
      { title: 'Check', cell: ({ check }) => check, by: ({ check }) => check },
      { title: 'Field', cell: ({ field }) => field },
      { title: 'Observed', cell: observedText, numeric: true },
      { title: 'Expected', cell: ({ expected }) => numberText(expected), numeric: true },
      { title: 'Range', cell: ({ low, high }) => rangeText(low, high), numeric: true },
      { title: 'Score', cell: ({ score }) => roughText(score), by: ({ score }) => score ?? 0, numeric: true },
      { title: 'What and where', cell: whatCell, wraps: true },
    ],
    { page: 8 },
  );
