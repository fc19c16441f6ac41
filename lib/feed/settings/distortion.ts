import { z } from 'zod';

export const distortionSettings = z.strictObject({
  suspectAbovePercent: z
    .number()
    .min(0)
    .max(100)
    .optional()
    .describe("The SD(S) above which an entity is suspect. The default is the elbow of the entities' curve."),
});
