// When sessions are judged again, the incidents that come out must be squared with those that people were told of.

import type { Feed } from '../../feed/feed.js';
import { gravePeriods } from '../episodes/thresholds.js';
import type { Alert, Incident } from '../findings.js';
import { isAtLeast } from '../findings.js';
import { message } from './messages.js';
import type { Tracked } from './tracked.js';

/** Incidents as they last stood, and the monitors' records of them. */
export interface IncidentHistory {
  incidents: readonly Incident[];
  tracked: readonly Tracked[];
}

const isOver = ({ resolved }: Incident): boolean => resolved !== undefined;

function overlap(a: Incident, b: Incident): boolean {
  const entities = new Set(a.entities);
  const isShared = b.entities.some((entity) => entities.has(entity)) || entities.size + b.entities.length === 0;
  return isShared && a.started <= (b.resolved ?? Infinity) && b.started <= (a.resolved ?? Infinity);
}

const isScale = ({ cause }: Incident): boolean => cause === 'scale' || cause === 'shift';
const sameCause = (a: Incident, b: Incident): boolean => a.cause === b.cause || (isScale(a) && isScale(b));

/** From the surest sign that two incidents which overlap are one fault, to the least sure. */
const SAME_FAULT: ((told: Incident, found: Incident) => boolean)[] = [
  (told, found) => told.id === found.id && (sameCause(told, found) || !(isOver(told) || isOver(found))),
  (told, found) => found.alerted && sameCause(told, found) && isOver(told) === isOver(found),
  (told, found) => found.alerted && sameCause(told, found),
];

/** New ids for the incidents that were found: the one that people know the fault by, or one that they know no other by. */
export function knownIds(before: readonly Incident[], found: readonly Incident[]): Map<string, string> {
  const ids = new Map<string, string>();
  const told = before.filter(({ alerted }) => alerted);
  const unmatched = new Set(told);
  for (const isSame of SAME_FAULT) {
    for (const one of found.filter(({ id }) => !ids.has(id))) {
      const match = [...unmatched].find((other) => isSame(other, one) && overlap(other, one));
      if (match && unmatched.delete(match)) ids.set(one.id, match.id);
    }
  }
  const taken = new Set(told.map(({ id }) => id));
  for (const { id } of found.filter((one) => !ids.has(one.id) && taken.has(one.id))) {
    let free = `${id}-r`;
    while (taken.has(free)) free += 'r';
    ids.set(id, free);
  }
  return ids;
}

/** Whether people would take the fault for less than it is, from what they were told. `slack` is a time that is no news. */
function isWorse(told: Incident, found: Incident, slack: number): boolean {
  const named = new Set(told.entities);
  const length = ({ started, resolved = started }: Incident) => resolved - started;
  const isLonger = isOver(told) && isOver(found) && length(found) > length(told) + slack;
  const isWider = found.entities.some((entity) => !named.has(entity));
  return (
    told.resolution === 'corrected' ||
    !isAtLeast(told.severity, found.severity) ||
    !sameCause(told, found) ||
    isWider ||
    isLonger
  );
}

/** How many messages each incident has had. No monitor keeps that of one that was corrected, and it may come back. */
export type MessageCounts = Record<string, Tracked['sent']>;

const SENT_OF_ENDED: Tracked['sent'] = { opened: 1, escalated: 0, resolved: 1 };

/**
 * The messages that bring people from `before` to `after`, in which each fault has the same id, and the incidents that
 * the new rows have done away with. `raised` are the alerts of judging again. `after.tracked` learns what people know.
 */
export function reconcile(
  feed: Feed,
  before: IncidentHistory,
  after: IncidentHistory,
  raised: readonly Alert[],
  time: number,
  sentBefore: MessageCounts = {},
): { alerts: Alert[]; corrected: Incident[]; counts: MessageCounts } {
  const trackedIn = ({ tracked }: IncidentHistory, id: string) => tracked.find(({ incident }) => incident.id === id);
  const told = before.incidents.filter(({ alerted }) => alerted);
  const alerts: Alert[] = [];
  const corrected: Incident[] = [];
  const counts: MessageCounts = {};
  for (const old of told) {
    const found = after.incidents.find(({ id }) => id === old.id);
    const [was, now] = [trackedIn(before, old.id), trackedIn(after, old.id)];
    const sent = { ...(was?.sent ?? sentBefore[old.id] ?? SENT_OF_ENDED) };
    counts[old.id] = sent;
    const incident: Incident = found ?? {
      ...old,
      resolved: old.resolved ?? time,
      resolution: 'corrected',
      ongoing: undefined,
    };
    const isNews =
      found?.alerted && (isWorse(old, found, gravePeriods(feed) * feed.period) || (isOver(old) && !isOver(found)));
    const tell = (phase: keyof Tracked['sent']) =>
      alerts.push(
        message({ incident, sent }, phase, time, phase === 'escalated' && isAtLeast(old.severity, incident.severity)),
      );
    if (isNews) tell(isOver(old) || isOver(incident) ? 'opened' : 'escalated');
    if (isOver(incident) && (isNews || !isOver(old))) tell('resolved');
    if (now) Object.assign(now, { sent, told: isNews || isOver(old) ? now.told : was?.told });
    if (!found) corrected.push(incident);
  }
  const known = new Set(told.map(({ id }) => id));
  return {
    alerts: [...alerts, ...raised.filter((alert) => alert.phase !== 'digest' && !known.has(alert.incident.id))],
    corrected,
    counts,
  };
}
