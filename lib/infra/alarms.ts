import { Duration, Stack } from 'aws-cdk-lib';
import { Alarm, ComparisonOperator, type IMetric, Metric, TreatMissingData } from 'aws-cdk-lib/aws-cloudwatch';
import { ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { METRIC_DIMENSION, METRIC_NAMESPACE } from '../adapters/aws/contract.js';
import type { AlertTopic } from './alert-topic.js';
import { allowSecrets } from './destinations.js';
import { Handler } from './handler.js';
import type { Site } from './site.js';

export interface AlarmSpec {
  readonly summary: string;
  readonly metric: IMetric;
  readonly above: number;
  /** How many of the metric's periods in a row. The default is 1. */
  readonly periods?: number;
  /** Whether a period with no value counts as a breach. */
  readonly silenceBreaches?: boolean;
}

/** One of the metrics that the handlers write. */
export const feedMetric = ({ settings }: Site, metricName: string, statistic: string, minutes = 1): Metric =>
  new Metric({
    namespace: METRIC_NAMESPACE,
    metricName,
    dimensionsMap: { [METRIC_DIMENSION]: settings.name },
    statistic,
    period: Duration.minutes(minutes),
  });

/**
 * The alarms on the monitor itself. They reach the topic through a Lambda, because CloudWatch can neither set the
 * attributes that subscriptions filter on nor publish under the AWS-managed key.
 */
export class Alarms extends Construct {
  readonly all: Alarm[] = [];
  readonly relay: Handler;

  constructor(
    scope: Construct,
    id: string,
    private readonly site: Site,
    alerts: AlertTopic,
  ) {
    super(scope, id);
    this.relay = new Handler(this, 'Relay', site, {
      bundle: 'alarm',
      description: "turns the monitor's own alarms into alerts",
      megabytes: 256,
      seconds: 30,
    });
    this.relay.locate({ topicArn: alerts.topic.topicArn });
    alerts.allowPublishing(this.relay);
    allowSecrets(this.relay, site);
  }

  /** `name` is also the heading of the alarm's section in the runbook. */
  add(part: Construct, name: string, spec: AlarmSpec): Alarm {
    const alarmName = `feedwatch.${this.site.settings.name}.${name}`;
    const { lambda } = this.relay;
    const alarm = new Alarm(part, name, {
      alarmName,
      alarmDescription: `${spec.summary}\nfeedwatch/docs/runbook.md#${name}`,
      metric: spec.metric,
      threshold: spec.above,
      comparisonOperator: ComparisonOperator.GREATER_THAN_THRESHOLD,
      evaluationPeriods: spec.periods ?? 1,
      treatMissingData: spec.silenceBreaches ? TreatMissingData.BREACHING : TreatMissingData.NOT_BREACHING,
    });
    const action = { bind: () => ({ alarmActionArn: lambda.functionArn }) };
    alarm.addAlarmAction(action);
    alarm.addOkAction(action);
    lambda.addPermission(name, {
      principal: new ServicePrincipal('lambda.alarms.cloudwatch.amazonaws.com'),
      sourceAccount: Stack.of(this).account,
      sourceArn: alarm.alarmArn,
    });
    this.all.push(alarm);
    return alarm;
  }
}
