import { Duration } from 'aws-cdk-lib';
import { Stats } from 'aws-cdk-lib/aws-cloudwatch';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { METRICS } from '../adapters/aws/contract.js';
import { type Alarms, feedMetric } from './alarms.js';
import type { AlertTopic } from './alert-topic.js';
import { allowSecrets } from './destinations.js';
import { Handler, ONE_CORE } from './handler.js';
import { allow, type Site } from './site.js';
import { READ_TABLE, type Storage, WRITE_TABLE } from './storage.js';

export interface SealingProps {
  readonly storage: Storage;
  readonly alerts: AlertTopic;
  readonly alarms: Alarms;
  readonly uploads: IQueue;
  readonly hourly: IStateMachine;
}

/** The clock that closes every expected period, whether or not anything arrived. */
export class Sealing extends Construct {
  readonly handler: Handler;

  constructor(scope: Construct, id: string, site: Site, { storage, alerts, alarms, uploads, hourly }: SealingProps) {
    super(scope, id);
    const handler = new Handler(this, 'Seal', site, {
      bundle: 'seal',
      description: 'scores each period once it is due',
      megabytes: ONE_CORE,
      seconds: 120,
    });
    this.handler = handler;
    handler.locate({
      ...storage.resources,
      topicArn: alerts.topic.topicArn,
      queueUrl: uploads.queueUrl,
      stateMachineArn: hourly.stateMachineArn,
    });
    storage.allowTable(handler, [...READ_TABLE, ...WRITE_TABLE]);
    storage.allowWritingResults(handler);
    alerts.allowPublishing(handler);
    allowSecrets(handler, site);
    allow(handler, ['sqs:GetQueueAttributes'], [uploads.queueArn]);
    allow(handler, ['states:StartExecution'], [hourly.stateMachineArn]);

    alarms.add(this, 'seal-failing', {
      summary: 'Sealing has failed for 3 minutes, so the feed is not being checked',
      metric: handler.lambda.metricErrors({ period: Duration.minutes(1) }),
      above: 0,
      periods: 3,
    });
    alarms.add(this, 'ingested-late', {
      summary: 'Files that were uploaded in time were ingested after their period was sealed',
      metric: feedMetric(site, METRICS.ingestedLate, Stats.SUM, 15),
      above: 0,
    });
    if (site.destinations.length > 0) {
      alarms.add(this, 'alerts-undelivered', {
        summary: 'A destination has not taken its alerts for 10 minutes',
        metric: feedMetric(site, METRICS.undelivered, Stats.MAXIMUM, 5),
        above: 0,
        periods: 2,
      });
    }
    if (site.settings.deploy.clock === 'schedule') this.schedule(site, alarms);
  }

  private schedule(site: Site, alarms: Alarms): void {
    const { lambda } = this.handler;
    // The next tick is the retry.
    lambda.configureAsyncInvoke({ retryAttempts: 0, maxEventAge: Duration.minutes(1) });
    const tick = new Rule(this, 'Tick', {
      schedule: Schedule.cron({ minute: '*' }),
      targets: [new LambdaFunction(lambda)],
    });
    const stopped = alarms.add(this, 'clock-stopped', {
      summary: 'The clock has stopped or is over 15 minutes behind, so the feed is not being checked',
      metric: feedMetric(site, METRICS.lag, Stats.MAXIMUM),
      above: 900,
      periods: 5,
      silenceBreaches: true,
    });
    stopped.node.addDependency(tick);
  }
}
