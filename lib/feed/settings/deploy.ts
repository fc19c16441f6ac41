import { z } from 'zod';

/** What `cdk deploy` creates. */
export const deploySettings = z.strictObject({});
