import { lambdaCloud } from '../lib/adapters/aws/lambda.js';
import { close } from '../lib/runtime/hourly/close.js';
import type { CloseInput } from '../lib/runtime/hourly/payloads.js';

const cloud = lambdaCloud(import.meta.url);

export const handler = (input: CloseInput) => close(cloud, input);
