import { unreadable } from '../engine/entity/fill.js';
import type { Alert, Incident, Violation } from '../engine/findings.js';
import { counted, plural } from '../feed/words.js';
import { clockText } from '../report/alerts.js';
import type { Remark } from './file-notes.js';
import type { Intake } from './intake.js';

const HEADERS_NAMED = 5;

/** Files that were refused, and unreadable rows that belong to no session. */
export function inputGlitches({ notes, unplaced }: Intake): Violation[] {
  const timeless = { time: Number.NaN, detected: Number.NaN };
  return [
    ...notes.refused.map(
      ({ file, reason }): Violation => ({
        ...timeless,
        entity: '',
        type: 1,
        check: 'file',
        field: '',
        file,
        detail: reason,
      }),
    ),
    ...unplaced.map((rejection) => ({ ...unreadable(rejection), ...timeless, time: rejection.time ?? Number.NaN })),
  ];
}

/** One incident for all the files of which nothing, or only a part, could be used. It is dated at `end`. */
export function inputIncident(
  { feed, notes, unplaced }: Intake,
  end: number,
  more: { file: string; reason: string }[] = [],
): Incident | undefined {
  const lost = [...notes.refused, ...unplaced.filter(({ time }) => time === undefined), ...more];
  if (lost.length === 0) return undefined;
  const time = end > 0 ? end : Number.NaN;
  return {
    id: `${feed.settings.name}-files`,
    kind: 'files',
    cause: 'unreadable',
    advice: 'Replace the file, or change the setting that the reason names.',
    severity: 'warning',
    started: time,
    detected: time,
    summary: `${counted(new Set(lost.map(({ file }) => file)).size, 'file')} could not be checked in full`,
    explanation: `${lost[0].file}: ${lost[0].reason}`,
    alerted: true,
    entities: [],
    file: lost[0].file,
  };
}

export const alertsOfInput = (incident: Incident | undefined): Alert[] =>
  incident && incident.detected > 0
    ? [{ id: `${incident.id}:opened`, time: incident.detected, severity: incident.severity, phase: 'opened', incident }]
    : [];

const inFileOrder = (remarks: Map<string, Remark>): Remark[] => [...remarks.values()].sort((a, b) => a.first - b.first);

/** What the user should know of how the files were read. */
export function inputRemarks(
  { feed, notes, catalogue, last }: Intake,
  until: number,
): { assumptions: string[]; warnings: string[] } {
  const where = ({ files, first }: Remark) => `${catalogue.files[first]}${files > 1 ? ` and ${files - 1} more` : ''}`;
  const warnings = inFileOrder(notes.warnings).map((remark) => `${remark.text} (${where(remark)})`);
  const [usual, ...others] = inFileOrder(notes.headers).sort((a, b) => b.files - a.files);
  if (others.length > 0) {
    const named = others.slice(0, HEADERS_NAMED).map((other) => `"${other.text}" in ${where(other)}`);
    const rest = others.length > HEADERS_NAMED ? `; and ${others.length - HEADERS_NAMED} more` : '';
    warnings.push(`The header changes within the feed, from "${usual.text}" to ${named.join('; ')}${rest}.`);
  }
  const end = Number.isFinite(last) && until <= last ? feed.calendar.locate(last) : undefined;
  if (end && end.period + 1 < end.session.due) {
    const records = plural(feed.settings.words.record);
    warnings.push(
      `The ${records} end at ${clockText(feed, last)}, before the close. Nothing later was checked; see --until.`,
    );
  }
  return { assumptions: inFileOrder(notes.assumptions).map(({ text }) => text), warnings };
}
