import { lambdaCloud } from '../lib/pipeline/lambda.js';
import { seal } from '../lib/pipeline/seal/seal.js';

const cloud = lambdaCloud(import.meta.url);

export const handler = () => seal(cloud);
