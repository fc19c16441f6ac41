// What a run with a state says of rows that it has not judged, or not yet.

import type { Incident } from '../engine/findings.js';
import { nightFault } from '../engine/monitor/out-of-session.js';
import type { Feed } from '../feed/feed.js';
import { sum } from '../feed/lists.js';
import { sessionOn } from '../feed/schedule.js';
import { dateOf } from '../feed/time.js';
import { counted, plural } from '../feed/words.js';
import { inputIncident } from '../replay/input-findings.js';
import type { Intake } from '../replay/intake.js';
import { clockText } from '../report/alerts.js';
import type { CaughtUp } from '../runtime/history/catch-up.js';
import { hashOf } from '../runtime/store/format.js';

const tooOldReason = (feed: Feed, before: number): string =>
  `the state no longer holds the sessions before ${feed.zone.format(before).slice(0, 10)}`;

/** The files that could not be checked are an incident of this run alone. */
export function unreadOf(intake: Intake, { tooOld }: CaughtUp, end: number): Incident | undefined {
  const old = tooOld.files.map((file) => ({ file, reason: tooOldReason(intake.feed, tooOld.before) }));
  const incident = inputIncident(intake, end, old);
  if (!incident) return undefined;
  const late = incident.file === old[0]?.file && {
    cause: 'late' as const,
    advice: 'Check them without --state, or raise `keepSessions`.',
  };
  return { ...incident, ...late, id: `${incident.id}-${hashOf(incident.explanation, String(end))}` };
}

/** The incident that the next close is set to raise, if most of this run's rows are out of session. */
export function astrayOf({ feed }: Intake, { outside, counts }: CaughtUp, time: number): Incident[] {
  return outside.slice(0, 1).flatMap(([day, rows]) => {
    const inside = Math.max(counts.accepted + counts.late + counts.restated, sum(rows.map(({ extended }) => extended)));
    const fault = nightFault(feed, sessionOn(feed, day), rows, inside);
    if (!fault) return [];
    const { kind, cause, severity, summary, explanation, advice, observed, file, entities = [] } = fault;
    const id = `${feed.settings.name}-${kind}-${dateOf(day)}`;
    return {
      id,
      kind,
      cause,
      severity,
      summary,
      explanation,
      advice,
      observed,
      file,
      entities,
      started: time,
      detected: time,
      alerted: true,
    };
  });
}

export function warningsOf(
  { feed, last }: Intake,
  { withheld, tooOld, waiting }: CaughtUp,
  astray: Incident[],
): string[] {
  const end = `The ${plural(feed.settings.words.record)} end${Number.isFinite(last) ? ` at ${clockText(feed, last)},` : ''}`;
  return [
    withheld.length > 0 &&
      `${end} before the close. The session stays open for the next run, and no one is alerted yet; see --until.`,
    ...astray.map(({ summary }) => `${summary}. No one is alerted before the next close.`),
    tooOld.rows > 0 && `${counted(tooOld.rows, 'row')} could not be checked: ${tooOldReason(feed, tooOld.before)}.`,
    waiting.rows > 0 &&
      `Not checked yet: ${counted(waiting.rows, 'row')} from ${clockText(feed, waiting.from)} on, ahead of the rest of the feed. See that the dates are right.`,
  ].flatMap((warning) => warning || []);
}
