import { PublishCommand } from '@aws-sdk/client-sns';
import type { Alert } from '../engine/findings.js';
import { messageOf } from '../feed/errors.js';
import { alertJson, plainText } from '../report/alerts.js';
import type { Cloud } from './cloud.js';
import { ATTRIBUTES } from './contract.js';
import { putResult, reportLink, resultKey } from './results/bucket.js';
import { valuesOf } from './store/blobs.js';
import type { Commit } from './store/documents.js';
import { fromJson } from './store/format.js';
import { deleteItems, queryItems, sortable } from './store/table.js';

/** Alerts are committed with the state that raised them, and deleted once sent. A crash can repeat one, but not lose it. */
export const OUTBOX = { seal: 'outbox/seal', hourly: 'outbox/hourly' } as const;

function contentOf({ feed }: Pick<Cloud, 'feed'>, alert: Alert, report?: string) {
  const json = alertJson(feed, alert);
  return report ? { ...json, report, facts: [...json.facts, { label: 'Report', value: report }] } : json;
}

/** Sends an alert, in shadow mode too. `report` is a link. */
export async function publishAlert(
  cloud: Pick<Cloud, 'feed' | 'sns' | 'resources'>,
  alert: Alert,
  report?: string,
): Promise<void> {
  const message = contentOf(cloud, alert, report);
  const attributes = Object.entries(ATTRIBUTES) as [keyof typeof ATTRIBUTES, string][];
  await cloud.sns.send(
    new PublishCommand({
      TopicArn: cloud.resources.topicArn,
      Subject: message.subject,
      MessageStructure: 'json',
      Message: JSON.stringify({ default: JSON.stringify(message), email: plainText(message) }),
      MessageAttributes: Object.fromEntries(
        attributes.map(([key, name]) => [name, { DataType: 'String', StringValue: message[key] }]),
      ),
    }),
  );
}

export function holdAlerts<T>(commit: Commit<T>, outbox: string, time: number, alerts: readonly Alert[]): void {
  if (alerts.length > 0) commit.put({ pk: outbox, sk: `${sortable(time)}#${commit.id}` }, alerts);
}

/** Sends the held alerts, unless the stack is in shadow mode, and records each in the results bucket. */
export async function sendHeldAlerts(cloud: Cloud, outbox: string): Promise<void> {
  const { feed } = cloud;
  const { shadow } = feed.settings.deploy;
  for (const item of await queryItems(cloud, outbox)) {
    const [bytes] = await valuesOf(cloud, [item]);
    for (const alert of bytes ? fromJson<Alert[]>(bytes) : []) {
      const date = alert.phase === 'digest' ? alert.digest.date : feed.zone.format(alert.time).slice(0, 10);
      const report = reportLink(cloud, date);
      const record = { ...contentOf(cloud, alert, report), sent: !shadow };
      if (!shadow) await publishAlert(cloud, alert, report);
      const key = resultKey('alerts', date, `${alert.id.replace(':', '-')}.json`);
      await putResult(cloud, key, `${JSON.stringify(record)}\n`).catch((error) => {
        // Trying again would send it again, every minute for as long as the bucket fails.
        if (shadow) throw error;
        cloud.log({ level: 'warning', unrecorded: alert.id, reason: messageOf(error) });
      });
    }
    await deleteItems(cloud, [item]);
  }
}
