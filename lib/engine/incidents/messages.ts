// When a person hears of an incident: as it opens, when it gets worse or its cause becomes known, and as it ends.

import { isWithin } from '../../feed/distance.js';
import type { Feed } from '../../feed/feed.js';
import { commonTrait } from '../diagnose/common-trait.js';
import { accountsFor } from '../diagnose/diagnose.js';
import type { Symptom } from '../episodes/episode.js';
import { gravePeriods } from '../episodes/thresholds.js';
import { type Alert, isAtLeast, type Overrides } from '../findings.js';
import { coverFor } from '../monitor/events.js';
import { INCIDENTS } from './thresholds.js';
import { membersIn, shows, type Told, type Tracked } from './tracked.js';

export interface Audience {
  feed: Feed;
  time: number;
  overrides: Overrides;
}

export function message(
  tracked: Pick<Tracked, 'incident' | 'sent'>,
  phase: keyof Tracked['sent'],
  time: number,
  update?: boolean,
): Alert {
  const { incident, sent } = tracked;
  const count = ++sent[phase];
  const id = `${incident.id}:${phase}${count > 1 ? `-${count}` : ''}`;
  return { id, time, severity: incident.severity, phase, incident: { ...incident }, ...(update && { update }) };
}

/** The symptoms that it shows and that its cause does not account for. */
function symptomsOf(feed: Feed, tracked: Tracked): Symptom[] {
  const symptoms: Symptom[] = [];
  for (const member of membersIn(tracked)) {
    if (symptoms.includes(member.symptom) || member.state !== 'faulty' || member.follows || !shows(member)) continue;
    if (!accountsFor(feed, tracked.diagnosis, member)) symptoms.push(member.symptom);
  }
  return symptoms;
}

function excuseFor(tracked: Tracked, { feed, time, overrides }: Audience): { text: string; muted?: true } | undefined {
  const { incident, checks, fault } = tracked;
  if (tracked.excuse && incident.cause === 'split') return { text: tracked.excuse };
  const cover = (windows: Overrides['muted']) =>
    coverFor(feed, windows, time, [incident.kind, ...checks], incident.ongoing ?? incident.entities);
  const expected = cover(overrides.expected);
  const muted = expected ? undefined : cover(overrides.muted);
  const text = expected ? `Expected: ${expected}.` : muted ? `Muted: ${muted}.` : fault?.quiet;
  // A split is news for one moment, so whatever covered that moment covers it for good.
  if (incident.cause === 'split' && !incident.alerted) tracked.excuse = text;
  return text ? { text, ...(muted && { muted: true }) } : undefined;
}

/** Says what its entities have in common and why it is likely to have happened, and names any further symptoms. */
export function explain(feed: Feed, tracked: Tracked): void {
  const { incident, diagnosis, checks } = tracked;
  const others = symptomsOf(feed, tracked).length > 1 ? `Several checks fail at once: ${checks.join(', ')}.` : '';
  incident.explanation = [commonTrait(feed, incident.entities), diagnosis.explanation, others]
    .filter(Boolean)
    .join(' ');
}

function isNews(tracked: Tracked, told: Told, now: Told, feed: Feed): boolean {
  const scales = [told.cause, now.cause].every((cause) => cause === 'scale' || cause === 'shift');
  if ((now.cause !== told.cause && !scales) || now.recurs !== told.recurs) return true;
  // Entities and symptoms show one after another, and a message for each would be a flood.
  if (isWithin(feed, told.time, now.time, Math.ceil(gravePeriods(feed) / 2) - 1)) return false;
  const isWider = now.symptoms.length > 1 && now.symptoms.some((one) => !told.symptoms.includes(one));
  const growth = INCIDENTS.growth * (1 + tracked.sent.escalated);
  return now.entities >= growth * Math.max(1, told.entities) || (isWider && tracked.sent.escalated === 0);
}

/** The message that an incident which is showing calls for, if any. An excuse holds it back for as long as that lasts. */
export function notify(tracked: Tracked, audience: Audience): Alert | undefined {
  const { feed, time } = audience;
  const { incident, told, recurrence } = tracked;
  const { severity, cause } = incident;
  const entities = (incident.ongoing ?? incident.entities).length;
  const now: Told = {
    time,
    severity,
    cause,
    entities,
    symptoms: symptomsOf(feed, tracked),
    recurs: recurrence?.isKnown ?? false,
  };
  const isGraver = told && !isAtLeast(told.severity, severity);
  if (told && !isGraver && !isNews(tracked, told, now, feed)) return undefined;
  const excuse = excuseFor(tracked, audience);
  if (excuse && !incident.alerted) Object.assign(incident, { explanation: excuse.text, muted: excuse.muted });
  if (excuse) return undefined;
  explain(feed, tracked);
  Object.assign(incident, { alerted: true, muted: undefined });
  tracked.told = { ...now, symptoms: [...new Set([...(told?.symptoms ?? []), ...now.symptoms])] };
  return message(tracked, told ? 'escalated' : 'opened', time, told && !isGraver);
}
