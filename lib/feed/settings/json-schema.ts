import * as z from 'zod';
import { settingsSchema } from './schema.js';

type Schema = z.core.JSONSchema.JSONSchema;

/** The settings as a JSON Schema, for editors. It describes what people write, where a preset may supply the fields. */
export function settingsJsonSchema(): Schema {
  const { required: _, ...schema } = z.toJSONSchema(settingsSchema, {
    io: 'input',
    target: 'draft-7',
    override({ jsonSchema }) {
      // A date's pattern is a page long, and its format says the same.
      if (jsonSchema.format === 'date') delete jsonSchema.pattern;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  // These two short forms are expanded before zod sees them.
  const keys = schema.properties as Record<string, Schema>;
  const { default: __, ...calendar } = keys.calendar;
  keys.calendar = { anyOf: [calendar.properties?.name as Schema, calendar] };
  keys.fields.additionalProperties = { anyOf: [keys.fields.additionalProperties as Schema, { type: 'null' }] };
  return { title: 'feedwatch.yaml', ...schema };
}
