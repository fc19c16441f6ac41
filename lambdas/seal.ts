import { lambdaCloud } from '../lib/adapters/aws/lambda.js';
import { deliver } from '../lib/runtime/deliver.js';
import { seal } from '../lib/runtime/seal/seal.js';

const cloud = lambdaCloud(import.meta.url);

export const handler = () => seal(cloud).finally(() => deliver(cloud));
