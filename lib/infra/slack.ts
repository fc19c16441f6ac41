import { ArnFormat, Stack } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import type { DeploySettings } from '../feed/settings/deploy.js';
import type { Alarms } from './alarms.js';
import { type AlertTopic, severityFrom } from './alert-topic.js';
import { Handler } from './handler.js';
import { subscribeQueue } from './senders.js';
import { allow, allowKey, type Site } from './site.js';
import { WorkQueue } from './work-queue.js';

export interface SlackProps {
  readonly slack: NonNullable<DeploySettings['slack']>;
  readonly alerts: AlertTopic;
  readonly alarms: Alarms;
}

/** From the topic to a Slack webhook, through a queue that holds alerts while Slack is slow or down. */
export class Slack extends Construct {
  readonly work: WorkQueue;

  constructor(scope: Construct, id: string, site: Site, { slack, alerts, alarms }: SlackProps) {
    super(scope, id);
    const handler = new Handler(this, 'Post', site, {
      bundle: 'slack',
      description: 'posts alerts to Slack',
      megabytes: 256,
      seconds: 40,
    });
    // 2 is the least concurrency that SQS allows.
    this.work = new WorkQueue(this, 'Alerts', site, { handler, batchSize: 10, windowSeconds: 0, maxConcurrency: 2 });
    subscribeQueue(this, alerts.topic, this.work, severityFrom(slack.minimumSeverity));

    const secretArn = Stack.of(this).formatArn({
      service: 'secretsmanager',
      resource: 'secret',
      // Secrets Manager adds six random characters to the name.
      resourceName: `${slack.secretName}-??????`,
      arnFormat: ArnFormat.COLON_RESOURCE_NAME,
    });
    allow(handler, ['secretsmanager:GetSecretValue'], [secretArn]);
    allowKey(handler, slack.secretKeyArn, 'secretsmanager', 'read');

    alarms.add(this, 'slack-dead-letters', {
      summary: 'Alerts could not be posted to Slack',
      ...this.work.anyDeadLetters,
    });
  }
}
