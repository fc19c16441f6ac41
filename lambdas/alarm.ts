import type { CloudWatchAlarmEvent } from 'aws-lambda';
import { publishAlert } from '../lib/pipeline/alerts.js';
import { lambdaCloud } from '../lib/pipeline/lambda.js';
import { alarmAlert } from '../lib/pipeline/operate/own-alerts.js';

const cloud = lambdaCloud(import.meta.url);

export async function handler(event: CloudWatchAlarmEvent): Promise<void> {
  const alert = alarmAlert(event);
  if (alert) await publishAlert(cloud, alert);
}
