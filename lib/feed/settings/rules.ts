import * as z from 'zod';
import { expression } from './fields.js';
import { REMEMBERED } from './remembered.js';
import { date, duration, entityName, identifier, severity } from './scalars.js';

const exception = z
  .strictObject({
    entities: z.array(entityName).min(1).optional().describe('By id or name.'),
    dates: z.array(date).min(1).optional(),
    from: date.optional().describe('The first day.'),
    to: date.optional().describe('The last day.'),
    when: expression.optional().describe('A condition on the record.'),
  })
  .refine((given) => Object.keys(given).length > 0, 'give `entities`, `dates`, `from`, `to` or `when`')
  .refine(({ from, to }) => !from || !to || from <= to, 'set `to` no earlier than `from`')
  .meta({ id: 'exception' });

const oneOrMore = <T extends z.ZodType>(item: T, advice: string) =>
  z.union([item, z.array(item).min(1)], advice).transform((given) => [given].flat() as z.output<T>[]);

const rule = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject({
    name: z.string().min(1).max(80).describe('Shown in the `check` column.'),
    severity: severity.default('warning').describe('A `critical` rule alerts at its first breach, `info` never.'),
    except: oneOrMore(exception, 'write a map such as { entities: [HAL] }, or a list of them')
      .optional()
      .describe('Where the rule does not apply. All keys of one exception must hold; any one exception is enough.'),
    ...shape,
  });

const field = identifier.describe('The field, or derived series, that the rule is about.');
const fields = oneOrMore(identifier, 'name a field, or list several');
const bound = z.union([identifier, z.number()], 'write a number or the name of a field');
const member = z.union([z.string(), z.number(), z.boolean()], 'write a text or a number');
const perSession = z.boolean().default(false).describe('Start afresh with each session.');
const limits = { min: z.number().optional(), max: z.number().optional() };
const coefficient = z.number().min(-1).max(1).optional();
const memory = {
  scope: z.enum(['feed', 'entity']).default('feed').describe('Across all entities, or within each.'),
  remember: z
    .int()
    .min(1)
    .max(REMEMBERED.feed.most)
    .optional()
    .describe(`How many keys to remember: ${REMEMBERED.feed.usual}, or ${REMEMBERED.entity.usual} for each entity.`),
};

const kinds = {
  assert: rule({ assert: expression.describe('A condition that every record meets.') }),
  between: rule({ field, between: z.tuple([bound, bound], 'write [LOW, HIGH]').describe('Both ends are valid.') }),
  oneOf: rule({ field, oneOf: z.array(member).min(1).describe('The valid values.') }),
  pattern: rule({ field, pattern: z.string().min(1).describe('An RE2 pattern that the whole cell matches.') }),
  implies: rule({ field, implies: identifier.describe('A field that is filled in whenever `field` is.') }),
  unique: rule({ unique: fields.describe('Fields whose values, together, never repeat.'), ...memory }),
  determines: rule({
    key: fields.describe('Records that agree in these fields agree in those that they determine.'),
    determines: fields,
    ...memory,
  }),
  order: rule({
    field,
    order: z.enum(['increasing', 'decreasing', 'strictly-increasing', 'strictly-decreasing']),
    by: identifier.optional().describe('The field that it is ordered by. The default is time.'),
    perSession,
  }),
  step: rule({ field, step: z.strictObject(limits).describe('The change from one record to the next.'), perSession }),
  speed: rule({
    field,
    speed: z
      .strictObject({ ...limits, per: duration.optional().describe('The default is one period.') })
      .describe('The change in a length of time. A fall is negative.'),
    perSession,
  }),
  // biome-ignore lint/suspicious/noThenProperty: it holds a text, so nothing takes the rule for a promise
  when: rule({ when: expression, then: expression, within: duration.describe('How soon `then` follows `when`.') }),
  correlate: rule({
    correlate: z.tuple([identifier, identifier], 'write [FIELD, FIELD]'),
    window: z.int().min(5).max(500).default(30).describe("How many of an entity's latest records are correlated."),
    min: coefficient,
    max: coefficient,
  }),
  reference: rule({
    field,
    reference: z.enum(['max', 'min', 'sum']).describe("How a session's records add up to the reference's value."),
    tolerancePercent: z.number().min(0).optional().describe('The default is `reference.tolerancePercent`.'),
  }),
};

export const ruleSettings = z.union(
  Object.values(kinds),
  `give it a name, and exactly one of ${Object.keys(kinds).join(', ')}`,
);

export type RuleSettings = z.output<typeof ruleSettings>;
/** The rules of one kind, by the key that marks it. */
export type Rule<Kind extends keyof typeof kinds> = z.output<(typeof kinds)[Kind]>;
