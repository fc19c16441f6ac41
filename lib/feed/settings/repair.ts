import * as z from 'zod';

export const POLICIES = ['keep', 'flag', 'drop', 'deduplicate', 'reorder', 'rescale', 'fill', 'pull'] as const;
export type Policy = (typeof POLICIES)[number];

/** What `feedwatch repair` changes. */
export const repairSettings = z.strictObject({
  policies: z
    .record(z.string(), z.enum(POLICIES))
    .default({})
    .describe('What to do with the glitches of a check, by its name. See docs/repair.md for the defaults.'),
  otherwise: z.enum(['keep', 'flag', 'drop']).default('flag').describe('The policy for every other check.'),
  longestFill: z.int().min(1).max(1440).default(30).describe('The most periods in a row that `fill` makes up.'),
  limitPercent: z.number().min(0).default(1).describe('The most distortion that the cleaning may cause unremarked.'),
});
