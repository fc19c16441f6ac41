import type { CloseInput } from '../lib/pipeline/contract.js';
import { close } from '../lib/pipeline/hourly/close.js';
import { lambdaCloud } from '../lib/pipeline/lambda.js';

const cloud = lambdaCloud(import.meta.url);

export const handler = (input: CloseInput) => close(cloud, input);
