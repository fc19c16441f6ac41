import type { SQSEvent } from 'aws-lambda';
import { ingest } from '../lib/pipeline/ingest/ingest.js';
import { lambdaCloud } from '../lib/pipeline/lambda.js';

const cloud = lambdaCloud(import.meta.url);

export const handler = (event: SQSEvent) => ingest(cloud, event);
