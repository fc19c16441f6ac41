import type { CloudWatchAlarmEvent } from 'aws-lambda';
import { alarmAlert } from '../lib/adapters/aws/alarm-alert.js';
import { lambdaCloud } from '../lib/adapters/aws/lambda.js';
import { sendAtOnce } from '../lib/runtime/own-alerts.js';

const cloud = lambdaCloud(import.meta.url);

export async function handler(event: CloudWatchAlarmEvent): Promise<void> {
  const alert = alarmAlert(event);
  if (alert) await sendAtOnce(cloud, alert);
}
