import { lambdaCloud } from '../lib/adapters/aws/lambda.js';
import { learn } from '../lib/runtime/hourly/learn.js';
import type { LearnInput } from '../lib/runtime/hourly/payloads.js';

const cloud = lambdaCloud(import.meta.url);

export const handler = (input: LearnInput) => learn(cloud, input);
