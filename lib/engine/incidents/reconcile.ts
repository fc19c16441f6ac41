// When sessions are judged again, the incidents that come out must be squared with those that people were told of.
import type { Alert, Incident } from '../findings.js';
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

/** From the surest sign that two incidents are one fault to the least sure. */
const SAME_FAULT: ((told: Incident, found: Incident) => boolean)[] = [
  (told, found) => told.id === found.id,
  (told, found) =>
    found.alerted && told.cause === found.cause && isOver(told) === isOver(found) && overlap(told, found),
  (told, found) => found.alerted && overlap(told, found),
];

/** For each incident that was found again under another id, the id that people know. */
export function knownIds(told: readonly Incident[], found: readonly Incident[]): Map<string, string> {
  const ids = new Map<string, string>();
  const unmatched = new Set(told.filter(({ alerted }) => alerted));
  for (const isSame of SAME_FAULT) {
    for (const one of found.filter(({ id }) => !ids.has(id))) {
      const match = [...unmatched].find((other) => isSame(other, one));
      if (match && unmatched.delete(match)) ids.set(one.id, match.id);
    }
  }
  return new Map([...ids].filter(([id, known]) => id !== known));
}

const SENT_OF_ENDED: Tracked['sent'] = { opened: 1, escalated: 0, resolved: 1 };

/**
 * The messages that bring people from `before` to `after`, in which each fault has the same id, and the incidents that
 * the new rows have done away with. `raised` are the alerts of judging again. `after.tracked` learns what people know.
 */
export function reconcile(
  before: IncidentHistory,
  after: IncidentHistory,
  raised: readonly Alert[],
  time: number,
): { alerts: Alert[]; corrected: Incident[] } {
  const trackedIn = ({ tracked }: IncidentHistory, id: string) => tracked.find(({ incident }) => incident.id === id);
  const told = before.incidents.filter(({ alerted }) => alerted);
  const known = new Set(told.map(({ id }) => id));
  const alerts = raised.filter((alert) => alert.phase !== 'digest' && !known.has(alert.incident.id));
  const corrected: Incident[] = [];
  for (const old of told) {
    const found = after.incidents.find(({ id }) => id === old.id);
    const [was, now] = [trackedIn(before, old.id), trackedIn(after, old.id)];
    const sent = { ...(was?.sent ?? SENT_OF_ENDED) };
    if (now) Object.assign(now, { sent, told: isOver(old) ? now.told : was?.told });
    const incident: Incident = found ?? {
      ...old,
      resolved: old.resolved ?? time,
      resolution: 'corrected',
      ongoing: undefined,
    };
    if (!found) corrected.push(incident);
    if (!isOver(old) && isOver(incident)) alerts.push(message({ incident, sent }, 'resolved', time));
    else if (isOver(old) && !isOver(incident) && incident.alerted)
      alerts.push(message({ incident, sent }, 'opened', time));
  }
  return { alerts, corrected };
}
