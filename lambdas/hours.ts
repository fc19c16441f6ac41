import { hours } from '../lib/pipeline/hourly/hours.js';
import { lambdaCloud } from '../lib/pipeline/lambda.js';

const cloud = lambdaCloud(import.meta.url);

export const handler = () => hours(cloud);
