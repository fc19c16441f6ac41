import * as z from 'zod';
import { identifier } from './scalars.js';

export const expression = z.string().min(1).max(2000);

export const fieldSettings = z.strictObject({
  column: z
    .union([z.string(), z.int().min(1)], "write a column's name, or its position from 1")
    .optional()
    .describe("Its column, by name or by position from 1. The default is the field's own name."),
  type: z.enum(['number', 'integer', 'category']).default('number').describe('A `category` holds text.'),
  behaves: z
    .enum(['amount', 'level', 'other'])
    .default('amount')
    .describe(
      'An `amount` is counted afresh each period and follows the time of day, like a volume. ' +
        'A `level` moves on from its last value, like a price. `other` gets rules but no adaptive checks.',
    ),
  groupBy: identifier.optional().describe("A category, for each of whose values this field's baseline is learned."),
  follows: identifier.optional().describe('The level that this one moves with, as a high moves with the close.'),
  role: z
    .enum(['first', 'highest', 'lowest'])
    .optional()
    .describe("Which of a period's values of the followed level this field holds."),
  tick: z.number().positive().optional().describe('The smallest ordinary step. `fit` never flags a step this small.'),
  required: z.boolean().default(true).describe('Whether an empty cell is a glitch.'),
  min: z.number().optional().describe('The lowest valid value.'),
  above: z.number().optional().describe('A bound that every valid value exceeds.'),
  max: z.number().optional().describe('The highest valid value.'),
});

export const seriesSettings = z.union(
  [
    z.strictObject({ difference: z.tuple([identifier, identifier]).describe('The first field less the second.') }),
    z.strictObject({ change: identifier.describe("A field less its value in the entity's previous record.") }),
    z.strictObject({ lag: z.literal(true).describe("Periods since the entity's previous record in the session.") }),
    z.strictObject({ expression: expression.describe('A number, in CEL.') }),
  ],
  'write { expression: ... }, { difference: [A, B] }, { change: FIELD } or { lag: true }',
);

export type FieldSettings = z.output<typeof fieldSettings>;
