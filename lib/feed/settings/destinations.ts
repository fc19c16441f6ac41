import * as z from 'zod';
import { keyArn } from './deploy.js';
import { entityName, severity } from './scalars.js';

/** Each commit holds one item for every destination, and a transaction takes 100. */
const MOST_DESTINATIONS = 20;

// These messages never repeat what was written, since that may be the secret itself.
const WHERE = 'say where the secret is kept, as { env: NAME } or { secret: NAME }, and not the secret itself';

const secretSettings = z
  .strictObject(
    {
      env: z
        .string(WHERE)
        .regex(/^[A-Za-z_]\w*$/, WHERE)
        .optional()
        .describe('The environment variable that holds it.'),
      secret: z
        .string(WHERE)
        .regex(/^[\w/+=.@-]+$/, WHERE)
        .optional()
        .describe('The Secrets Manager secret whose whole value it is.'),
      keyArn: keyArn.optional().describe('The customer key that the secret is encrypted with, if any.'),
    },
    { error: ({ code }) => (code === 'invalid_type' ? WHERE : undefined) },
  )
  .refine(({ env, secret }) => env ?? secret, WHERE);

const routeSettings = z.strictObject({
  minimumSeverity: severity.default('info'),
  causes: z.array(z.string()).min(1).optional().describe('Only incidents with one of these causes.'),
  attributes: z
    .record(z.string(), z.union([entityName, z.array(entityName).min(1)]))
    .optional()
    .describe('Only incidents of an entity that has these values in the entity table.'),
});

const destinationSettings = z.strictObject(
  {
    type: z.string().describe('slack, teams, pagerduty or webhook.'),
    url: secretSettings.optional().describe('Where to post. PagerDuty needs none outside its EU region.'),
    key: secretSettings.optional().describe("PagerDuty's integration key, or the key that signs a webhook."),
    routes: z.array(routeSettings).min(1).optional().describe('It gets the alerts that match any. The default is all.'),
  },
  { error: ({ code }) => (code === 'invalid_type' ? 'write `type` and `url` under it' : undefined) },
);

export const destinationsSettings = z
  .record(z.string().regex(/^[A-Za-z][\w-]{0,39}$/, 'use up to 40 letters, digits, - and _'), destinationSettings)
  .refine((all) => Object.keys(all).length <= MOST_DESTINATIONS, `name at most ${MOST_DESTINATIONS}`)
  .default({})
  .describe('Where alerts are sent, by a name of your choice.');

export type SecretSettings = z.output<typeof secretSettings>;
export type RouteSettings = z.output<typeof routeSettings>;
export type DestinationSettings = z.output<typeof destinationSettings>;
