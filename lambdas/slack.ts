import type { SQSHandler } from 'aws-lambda';
import { lambdaCloud } from '../lib/pipeline/lambda.js';
import { deliver } from '../lib/pipeline/slack/deliver.js';

const secretName = lambdaCloud(import.meta.url).feed.settings.deploy.slack?.secretName ?? '';

export const handler: SQSHandler = (event, context) =>
  deliver({ secretName, deadline: Date.now() + context.getRemainingTimeInMillis() }, event);
