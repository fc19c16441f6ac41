import { z } from 'zod';

/** What `feedwatch repair` changes. */
export const repairSettings = z.strictObject({});
