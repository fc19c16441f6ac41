import * as z from 'zod';

export const distortionSettings = z.strictObject({
  measure: z
    .enum(['glitches', 'mahalanobis', 'kl', 'emd'])
    .default('glitches')
    .describe("SD(t): the hour's share of glitches, or the distance between its values and their ideal."),
  suspectAbovePercent: z
    .number()
    .min(0)
    .max(100)
    .optional()
    .describe("The SD(S) above which an entity is suspect. The default is the elbow of the entities' curve."),
});
