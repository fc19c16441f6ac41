import { join } from 'node:path';
import { warmUpOf } from '../engine/adaptive/tuning.js';
import type { Feed } from '../feed/feed.js';
import { counted, lengthText, withCommas } from '../feed/words.js';
import type { CheckResult } from '../replay/results.js';
import { clockText, oneLine } from '../report/alerts.js';

const LISTED = { alerts: 12, files: 5, symbols: 10 };

function some(label: string, lines: string[], most: number): string[] {
  const rest = lines.length > most ? [`and ${withCommas(lines.length - most)} more`] : [];
  return [...lines.slice(0, most), ...rest].map((line) => `${label}${line}`);
}

function alertLines(feed: Feed, { incidents }: CheckResult): string[] {
  const alerted = incidents.filter((incident) => incident.alerted);
  const lines = alerted.map(({ detected, started, severity, summary, resolved, resolution }) => {
    const when = Number.isNaN(detected) ? '' : `${clockText(feed, detected)}  `;
    const end =
      resolved === undefined
        ? 'open'
        : resolved === detected
          ? ''
          : `${resolution} after ${lengthText(resolved - started)}`;
    return `${when}${severity.padEnd(8)}  ${summary}${end && ` (${end})`}`;
  });
  return some('  ', lines, LISTED.alerts);
}

/** What `feedwatch check` prints. */
export function checkText(feed: Feed, result: CheckResult, out: string): string {
  const { summary } = result;
  const { entity } = feed.settings.words;
  const kinds = ['accepted', 'duplicate', 'restated', 'late', 'outOfSession', 'rejected'] as const;
  const rows = kinds
    .filter((kind) => summary[kind] > 0 || kind === 'accepted')
    .map((kind) => `${withCommas(summary[kind])} ${kind === 'outOfSession' ? 'out of session' : kind}`);
  const range = summary.from && summary.to ? `, ${summary.from.slice(0, 10)} to ${summary.to.slice(0, 10)}` : '';
  const reasons = (files: typeof summary.refused) => files.map(({ file, reason }) => `${file}: ${reason}`);
  const unmatched = some('', summary.unmatchedSymbols, LISTED.symbols).join(', ');
  const warmUp = `learned checks start after ${counted(warmUpOf(feed), 'session')}`;
  const warming = summary.warmingUp > 0 && `${counted(summary.warmingUp, entity)} still warming up: ${warmUp}.`;
  const findings = [
    `${counted(summary.glitches, 'glitch')}, ${withCommas(summary.explained)} explained, ${counted(summary.suspects, `suspect ${entity}`)}, ${counted(summary.alerted, 'alert')}`,
    ...alertLines(feed, result),
    warming,
  ];
  const lines = [
    `${counted(summary.files, 'file')}, ${counted(summary.entities, entity)}, ${counted(summary.sessions, 'session')}${range}`,
    `${counted(summary.rows, 'row')}: ${rows.join(', ')}`,
    ...(summary.accepted > 0 || summary.revised ? findings : []),
    summary.revised?.length && `Judged again, since their rows changed: ${summary.revised.join(', ')}`,
    unmatched && `In the reference only: ${unmatched}`,
    ...some('Assumed: ', summary.assumptions, Infinity),
    ...some('Warning: ', summary.warnings, LISTED.files),
    ...some('Refused: ', reasons(summary.refused), LISTED.files),
    ...some('Skipped: ', reasons(summary.skipped), LISTED.files),
    `Results are in ${out}. Start with ${join(out, 'report.html')}`,
  ];
  return lines.flatMap((line) => (line ? oneLine(line) : [])).join('\n');
}
