import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import type { SQSBatchResponse, SQSEvent } from 'aws-lambda';
import { messageOf } from '../../feed/errors.js';
import { ALERT_FORMAT, type AlertJson } from '../../report/alerts.js';
import { slackMessage } from './blocks.js';
import { Webhook } from './webhook.js';

export interface SlackDelivery {
  secrets?: SecretsManagerClient;
  secretName: string;
  /** The instant by which to return. */
  deadline: number;
}

/** Posts queued alerts in the order they were sent. Those that fail go back to the queue. */
export async function deliver(
  { secrets = new SecretsManagerClient({}), secretName, deadline }: SlackDelivery,
  event: SQSEvent,
): Promise<SQSBatchResponse> {
  // Read for each batch, so that a new webhook needs no deploy.
  const { SecretString = '' } = await secrets.send(new GetSecretValueCommand({ SecretId: secretName }));
  const webhook = new Webhook(SecretString);
  const batchItemFailures = [];
  const inOrder = event.Records.toSorted(
    (a, b) => Number(a.attributes.SentTimestamp) - Number(b.attributes.SentTimestamp),
  );
  for (const { messageId, body } of inOrder) {
    try {
      const alert: AlertJson = JSON.parse(body);
      if (alert.format !== ALERT_FORMAT) throw new Error('It is not an alert in a known format.');
      await webhook.post(slackMessage(alert), deadline);
    } catch (error) {
      console.error(`Message ${messageId} was not posted: ${messageOf(error)}`);
      batchItemFailures.push({ itemIdentifier: messageId });
    }
  }
  return { batchItemFailures };
}
