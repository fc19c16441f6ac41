import * as z from 'zod';
import { clock, date, duration, entityName, identifier } from './scalars.js';

const sessions = z.int().min(1).max(250);
const percent = z.number().positive();

export const adaptiveSettings = z.strictObject({
  falseFlagsPer1000: z.number().min(0.001).max(50).default(1).describe('Flags to allow per 1,000 sound records.'),
  memorySessions: sessions.default(25).describe('About how many sessions a baseline remembers.'),
  weekday: z.boolean().optional().describe('Learn each weekday apart. The default is on for a feed that never closes.'),
});

export const fitSettings = z.strictObject({
  method: z.enum(['moments', 'quantiles']).default('moments').describe('How the centre and scale are estimated.'),
  deviations: z.number().positive().default(3).describe('The half-width of the expected range, in scales.'),
  windowSessions: sessions.default(25).describe('The length of the sliding window.'),
  halfLifeSessions: z.number().min(0.5).max(40).optional().describe('Use exponential decay in place of the window.'),
  slotMinutes: z.literal([5, 15, 60]).default(60).describe('The width of a time-of-day group.'),
  weekday: z.boolean().default(false).describe('Also group by weekday.'),
});

export const trSettings = z.strictObject({
  percent: percent.default(1).describe('The largest ordinary change in a level, such as a price.'),
  otherPercent: percent.default(2000).describe('The same for amounts and for series derived from fields.'),
  series: z.record(identifier, percent).default({}).describe('Thresholds for single series.'),
  entities: z.record(z.string(), percent).default({}).describe('`percent` for single entities.'),
});

export const referenceSettings = z.strictObject({
  tolerancePercent: percent.default(1),
  fields: z
    .record(identifier, z.enum(['max', 'min', 'sum']))
    .default({})
    .describe("How each field's records add up to the reference's daily value."),
});

export const eventSettings = z.strictObject({
  name: z.string().min(1).describe('The explanation that is shown.'),
  date,
  lastDate: date.optional().describe('The last day of an event that takes several.'),
  from: clock.default('00:00').describe('When it starts on its first day.'),
  to: clock.default('24:00').describe('When it ends on its last day.'),
  yearly: z.boolean().default(false),
  daily: z.boolean().default(false).describe('Repeat `from` to `to` on every day from `date` to `lastDate`, if any.'),
  entities: z.array(entityName).optional().describe('The default is all of them.'),
  checks: z.array(z.string()).optional().describe('The default is every check but the hard rules.'),
});

export const groupSettings = z.strictObject({
  name: z.string().min(1).optional(),
  entities: z.array(entityName).min(2).max(100),
  field: identifier.describe('The field in which they move together.'),
});

export const incidentSettings = z.strictObject({
  graveAfter: duration.optional().describe('How long one entity is dead or frozen before it alerts. See the manual.'),
  newNormalAfterSessions: sessions.default(5).describe('How long a change lasts before it is accepted.'),
});

export type EventSettings = z.output<typeof eventSettings>;
