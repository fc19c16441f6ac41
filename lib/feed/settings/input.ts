import { z } from 'zod';

/** How files are read. */
export const inputSettings = z.strictObject({});
