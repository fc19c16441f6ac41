import { lambdaCloud } from '../lib/adapters/aws/lambda.js';
import { hours } from '../lib/runtime/hourly/hours.js';

const cloud = lambdaCloud(import.meta.url);

export const handler = () => hours(cloud);
