import {
  AlarmStatusWidget,
  Dashboard,
  GraphWidget,
  type IAlarm,
  type IMetric,
  Stats,
} from 'aws-cdk-lib/aws-cloudwatch';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import { METRICS } from '../adapters/aws/contract.js';
import { feedMetric } from './alarms.js';
import type { Site } from './site.js';

export function addDashboard(scope: Construct, site: Site, alarms: IAlarm[], uploads: IQueue): Dashboard {
  const graph = (title: string, left: IMetric[], right?: IMetric[]) =>
    new GraphWidget({ title, left, right, width: 12, leftYAxis: { min: 0 }, rightYAxis: { min: 0 } });
  const sum = (name: string) => feedMetric(site, name, Stats.SUM);
  return new Dashboard(scope, 'Dashboard', {
    start: '-PT12H',
    widgets: [
      [new AlarmStatusWidget({ title: `${site.settings.name}: the monitor's own alarms`, alarms, width: 24 })],
      [
        graph('Arrivals per minute', [sum(METRICS.records)], [sum(METRICS.files)]),
        graph('Glitches per minute', [sum(METRICS.glitches)]),
      ],
      [
        graph('SD(t): distortion per hour', [feedMetric(site, METRICS.distortion, Stats.MAXIMUM, 60)]),
        graph('Lag in seconds', [
          feedMetric(site, METRICS.lag, Stats.MAXIMUM),
          uploads.metricApproximateAgeOfOldestMessage({ label: 'Oldest queued upload' }),
        ]),
      ],
    ],
  });
}
