// Alerts are committed with the state that raised them, and deleted once sent. A crash can repeat one, but not lose it.
import type { Alert } from '../engine/findings.js';
import { messageOf } from '../feed/errors.js';
import { DAY } from '../feed/time.js';
import { type AlertJson, alertJson } from '../report/alerts.js';
import type { Runtime } from './ports.js';
import { resultKey } from './results/files.js';
import { type Stowed, stow, valuesOf } from './store/blobs.js';
import type { Commit } from './store/documents.js';
import { fromJson, toJson } from './store/format.js';
import { expiryOf, sortable } from './store/items.js';

/** The topic's alerts, by the step that raised them and that publishes them. */
export const OUTBOX = { seal: 'outbox/seal', hourly: 'outbox/hourly' } as const;

/** Each destination has an outbox of its own, so that a dead one holds up no other. */
export const outboxOf = (destination: string): string => `outbox/to/${destination}`;

/** What a destination has not taken by then is dropped. */
const WAITS_FOR = 14 * DAY;

const dateOf = ({ feed }: Runtime, alert: Alert): string =>
  alert.phase === 'digest' ? alert.digest.date : feed.zone.format(alert.time).slice(0, 10);

/** An alert as it is sent. One about the feed links to its session's report. */
export function messageFor(runtime: Runtime, alert: Alert): AlertJson {
  const json = alertJson(runtime.feed, alert);
  const isOwn = alert.phase !== 'digest' && ['test', 'monitor'].includes(alert.incident.kind);
  const report = isOwn ? undefined : runtime.results.link(resultKey('reports', dateOf(runtime, alert), ''));
  return report ? Object.assign(json, { report, facts: [...json.facts, { label: 'Report', value: report }] }) : json;
}

/** Items that put alerts behind those of an earlier `time` in some outboxes. */
export function outboxItems(
  runtime: Runtime,
  outboxes: readonly string[],
  time: number,
  alerts: readonly Alert[],
): Stowed[] {
  const { clock } = runtime;
  if (alerts.length === 0) return [];
  const sk = [sortable(time), sortable(clock.now()), clock.newId()].join('#');
  return outboxes.map((pk) => stow(runtime, { pk, sk }, toJson(alerts), expiryOf(runtime, WAITS_FOR)));
}

export const destinationOutboxes = ({ notifier }: Runtime): string[] =>
  notifier.destinations.map(({ name }) => outboxOf(name));

/** The destinations' outboxes that take the feed's own alerts: none in shadow mode. */
export const outboxesOfFeed = (runtime: Runtime): string[] =>
  runtime.feed.settings.deploy.shadow ? [] : destinationOutboxes(runtime);

/** Adds alerts to a commit, for the topic and, unless the feed is in shadow mode, for every destination. */
export function holdAlerts<T>(commit: Commit<T>, outbox: string, time: number, alerts: readonly Alert[]): void {
  const { runtime } = commit;
  const outboxes = [outbox, ...outboxesOfFeed(runtime)];
  for (const stowed of outboxItems(runtime, outboxes, time, alerts)) commit.add(stowed);
}

/** Publishes the topic's held alerts, unless the feed is in shadow mode, and records each among the results. */
export async function publishHeldAlerts(runtime: Runtime, outbox: string): Promise<void> {
  const { feed, store, notifier, results, telemetry } = runtime;
  const { shadow } = feed.settings.deploy;
  for (const item of await store.query(outbox)) {
    const [bytes] = await valuesOf(runtime, [item]);
    for (const alert of bytes ? fromJson<Alert[]>(bytes) : []) {
      const message = messageFor(runtime, alert);
      if (!shadow) await notifier.publish(message);
      const key = resultKey('alerts', dateOf(runtime, alert), `${alert.id.replace(':', '-')}.json`);
      await results.put(key, `${JSON.stringify({ ...message, sent: !shadow })}\n`).catch((error) => {
        // Trying again would send it again, every minute for as long as the results cannot be written.
        if (shadow) throw error;
        telemetry.warn('An alert was sent, but not recorded', { alert: alert.id, reason: messageOf(error) });
      });
    }
    await store.delete([item]);
  }
}
