import * as z from 'zod';
import { DAY, durationOf, MINUTE } from '../time.js';
import { calendarSettings } from './calendar.js';
import { deploySettings } from './deploy.js';
import { destinationsSettings } from './destinations.js';
import {
  adaptiveSettings,
  eventSettings,
  fitSettings,
  groupSettings,
  incidentSettings,
  referenceSettings,
  trSettings,
} from './detection.js';
import { distortionSettings } from './distortion.js';
import { fieldSettings, seriesSettings } from './fields.js';
import { inputSettings } from './input.js';
import { repairSettings } from './repair.js';
import { ruleSettings } from './rules.js';
import { duration, identifier, zoneName } from './scalars.js';

const period = duration.refine((text) => {
  const length = durationOf(text);
  return length >= MINUTE && length <= DAY && length % MINUTE === 0;
}, 'use whole minutes, from 1m to 1d');

export const settingsSchema = z.strictObject({
  name: z
    .string()
    .regex(/^[A-Za-z][A-Za-z0-9-]{0,39}$/, 'use up to 40 letters, digits and dashes, starting with a letter')
    .default('feedwatch')
    .describe('Names the feed in alerts, and its stack.'),
  preset: z
    .enum(['minute-bars', 'none'])
    .optional()
    .describe('Settings to start from. The default is `minute-bars`, or `none` when `fields` is set.'),
  words: z
    .strictObject({ entity: z.string().default('entity'), record: z.string().default('record') })
    .prefault({})
    .describe('What messages call an entity and a record.'),
  period: period.default('1m').describe('How often an entity reports.'),
  timezone: zoneName.default('UTC'),
  calendar: calendarSettings.prefault('always'),
  fields: z.record(identifier, fieldSettings).refine((fields) => Object.keys(fields).length > 0, 'name a field'),
  series: z.record(identifier, seriesSettings).default({}).describe('Derived series, for `fit` and `tr`.'),
  rules: z.array(ruleSettings).default([]),
  disable: z.array(z.string()).default([]).describe('Checks and rules to switch off, by name.'),
  minimumRecords: z
    .record(z.string(), z.int().min(1))
    .default({})
    .describe('The fewest records that named entities have in a full session.'),
  entities: z.string().optional().describe('The entity table: a CSV file of ids, names and attributes.'),
  input: inputSettings.prefault({}),
  detector: z.enum(['adaptive', 'fit', 'tr']).default('adaptive'),
  warmUpSessions: z.int().min(1).max(250).default(5).describe('Sessions to learn from before learned checks start.'),
  adaptive: adaptiveSettings.prefault({}),
  fit: fitSettings.prefault({}),
  tr: trSettings.prefault({}),
  reference: referenceSettings.prefault({}),
  events: z.array(eventSettings).default([]).describe('Known events, which explain violations.'),
  groups: z.array(groupSettings).default([]).describe('Entities that move together.'),
  incidents: incidentSettings.prefault({}),
  distortion: distortionSettings.prefault({}),
  repair: repairSettings.prefault({}),
  destinations: destinationsSettings,
  keepSessions: z
    .int()
    .min(1)
    .max(20)
    .default(5)
    .describe('How many of the latest sessions can be judged again when their rows change.'),
  deploy: deploySettings.prefault({}),
});

/** Complete settings. They are plain JSON, so they travel to workers and Lambdas as they are. */
export type Settings = z.output<typeof settingsSchema>;
export type SettingsInput = Partial<z.input<typeof settingsSchema>>;
