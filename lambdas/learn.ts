import type { LearnInput } from '../lib/pipeline/contract.js';
import { learn } from '../lib/pipeline/hourly/learn.js';
import { lambdaCloud } from '../lib/pipeline/lambda.js';

const cloud = lambdaCloud(import.meta.url);

export const handler = (input: LearnInput) => learn(cloud, input);
