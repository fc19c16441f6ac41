// Alerts that are about the monitor, not about the feed.

import type { Alert, Incident, Severity } from '../engine/findings.js';
import { messageOf } from '../feed/errors.js';
import { SECOND } from '../feed/time.js';
import { isRouted } from '../notify/destinations.js';
import { messageFor } from './outbox.js';
import type { Runtime } from './ports.js';

type Gist = Pick<Incident, 'id' | 'kind' | 'severity' | 'started' | 'summary' | 'explanation' | 'observed' | 'file'>;

export function ownAlert(gist: Gist, resolved?: number): Alert {
  const { id, severity, started } = gist;
  const incident: Incident = { ...gist, cause: 'unknown', detected: started, alerted: true, entities: [] };
  return resolved === undefined
    ? { id: `${id}-opened`, phase: 'opened', time: started, severity, incident }
    : {
        id: `${id}-resolved`,
        phase: 'resolved',
        time: resolved,
        severity,
        incident: { ...incident, resolved, resolution: 'recovered' },
      };
}

/** An alert and its all-clear, so that a pager is not left with an open incident. */
export function testAlerts(feed: string, severity: Severity, now: number): Alert[] {
  const gist = {
    id: `${feed}-test-${now}`,
    kind: 'test',
    severity,
    started: now,
    summary: 'This is a test. Nothing is wrong',
    explanation: 'Someone ran `feedwatch test-alert`.',
  };
  return [ownAlert(gist), ownAlert(gist, now)];
}

const RETRY_FOR = 15 * SECOND;

/** Sends an alert past the outbox, since the store or the tick may be what is broken. Only the topic's failure is thrown. */
export async function sendAtOnce(runtime: Runtime, alert: Alert): Promise<void> {
  const { feed, notifier, telemetry } = runtime;
  const message = messageFor(runtime, alert);
  const sending = notifier.destinations
    .filter((destination) => isRouted(feed, destination, alert))
    .map((destination) =>
      notifier.send(destination, message, RETRY_FOR).catch((error) => {
        telemetry.warn(`An alert was not sent to the destination "${destination.name}"`, { reason: messageOf(error) });
      }),
    );
  await notifier.publish(message).finally(() => Promise.all(sending));
}
