import { z } from 'zod';
import { identifier, severity } from './scalars.js';

const named = {
  name: z.string().min(1).describe('Shown in the `check` column.'),
  severity: severity.default('warning'),
};

export const ruleSettings = z.union([
  z.strictObject({ ...named, field: identifier, between: z.tuple([identifier, identifier]) }),
  z.strictObject({ ...named, field: identifier, implies: identifier }),
]);

export type RuleSettings = z.output<typeof ruleSettings>;
