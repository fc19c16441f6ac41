import * as z from 'zod';
import { duration, severity } from './scalars.js';

const arn = (service: string, resource: string, example: string) =>
  z
    .string()
    .regex(new RegExp(`^arn:aws[a-z-]*:${service}:[a-z0-9-]*:\\d{12}:${resource}$`), `write an ARN such as ${example}`);

export const keyArn = arn('kms', 'key/[\\w-]+', 'arn:aws:kms:us-east-1:111122223333:key/KEY-ID');
const prefix = z
  .string()
  .regex(/^(?!\/)[^*?$]*$/, 'write the start of a key, such as bars/, with no leading / and no *, ? or $');

const RETENTION_DAYS = [1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2557, 3653];

const bucketSettings = z.strictObject({
  name: z
    .string()
    .regex(/^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/, "write the bucket's name alone, without s3:// or a path"),
  topicArn: arn('sns', '[\\w-]+', 'arn:aws:sns:us-east-1:111122223333:uploads')
    .optional()
    .describe('A topic that already gets its object-created events. The default is to take them from EventBridge.'),
  keyArn: keyArn.optional().describe('The KMS key that its objects are encrypted with.'),
});

const emailSettings = z.strictObject({
  to: z.array(z.email('write an email address')).default([]),
  minimumSeverity: severity.default('info'),
});

const slackSettings = z.strictObject({
  secretName: z
    .string()
    .regex(/^[\w/+=.@-]+$/, "write the name of the Secrets Manager secret that holds the webhook's URL, not the URL")
    .describe("The Secrets Manager secret whose whole value is the webhook's URL."),
  secretKeyArn: keyArn.optional().describe('The customer key that the secret is encrypted with, if any.'),
  minimumSeverity: severity.default('info'),
});

/** What `cdk deploy` creates. */
export const deploySettings = z
  .strictObject({
    bucket: bucketSettings.optional().describe('An existing bucket to watch. The default is to create one.'),
    prefix: prefix.default('').describe('Only keys that start with this are watched.'),
    referencePrefix: prefix
      .min(1, 'name a prefix, such as reference/')
      .default('reference/')
      .describe(
        'Keys that start with this, from the root of the bucket, hold daily values from an independent source.',
      ),
    expectedDelay: duration.default('15s').describe("How long after a period's end its file is due."),
    grace: duration.default('45s').describe('How much longer to wait before the period is sealed.'),
    shards: z.int().min(1).max(64).default(8).describe('How many parts the entities are split into. Set it once.'),
    clock: z
      .enum(['schedule', 'stored'])
      .default('schedule')
      .describe('`stored` leaves the schedules off, so that a test or demo sets the time.'),
    shadow: z.boolean().default(false).describe('Record alerts without sending them.'),
    email: emailSettings.prefault({}),
    slack: slackSettings.optional(),
    keyArn: keyArn.optional().describe('A customer key for everything that the stack stores.'),
    permissionsBoundary: z
      .string()
      .min(1)
      .optional()
      .describe('A managed policy, by name or ARN, that bounds every role.'),
    tags: z.record(z.string().min(1), z.coerce.string()).default({}),
    logRetentionDays: z.literal(RETENTION_DAYS).default(30),
    qualifier: z
      .string()
      .regex(/^[\w-]{1,10}$/, 'use up to 10 letters, digits, - and _')
      .optional()
      .describe('The qualifier that the account was bootstrapped with.'),
    retain: z.boolean().default(true).describe('Keep the table and the buckets when the stack is destroyed.'),
  })
  .refine(({ prefix, referencePrefix }) => !prefix.startsWith(referencePrefix), {
    path: ['referencePrefix'],
    message: 'every watched key would be a reference file: choose a prefix that `prefix` does not start with',
  });

export type DeploySettings = z.output<typeof deploySettings>;
