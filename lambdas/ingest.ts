import type { SQSEvent } from 'aws-lambda';
import { lambdaCloud } from '../lib/adapters/aws/lambda.js';
import { ingestMessages } from '../lib/adapters/aws/uploads.js';

const cloud = lambdaCloud(import.meta.url);

export const handler = (event: SQSEvent) => ingestMessages(cloud, event);
