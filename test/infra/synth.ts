import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { afterAll } from 'vitest';
import { HANDLERS } from '../../lib/adapters/aws/contract.js';
import { FeedwatchStack } from '../../lib/infra/index.js';

export const scratch = mkdtempSync(join(tmpdir(), 'feedwatch-synth-'));
afterAll(() => rmSync(scratch, { recursive: true }));

/** Empty bundles: a template does not depend on what is in them. */
export const bundles = join(scratch, 'bundles');
for (const name of [...HANDLERS, 'alarm']) {
  mkdirSync(join(bundles, name), { recursive: true });
  writeFileSync(join(bundles, name, 'index.mjs'), '');
}

export const newApp = () => new App({ outdir: mkdtempSync(join(scratch, 'out-')) });

export function synth(deploy = {}, settings = {}) {
  const stack = new FeedwatchStack(newApp(), { bundles, settings: { ...settings, deploy } });
  return Template.fromStack(stack);
}

export const propertiesOf = (template, type) =>
  Object.values(template.findResources(type)).map((resource) => resource.Properties);

export const KEY = 'arn:aws:kms:us-east-1:111122223333:key/11111111-1111-1111-1111-111111111111';
const BUCKET_KEY = 'arn:aws:kms:us-east-1:111122223333:key/22222222-2222-2222-2222-222222222222';
export const UPLOADS_TOPIC = 'arn:aws:sns:us-east-1:111122223333:uploads';

/** Between them, these use every part of the construct. */
export const VARIANTS = {
  'a new bucket': {},
  'an existing bucket through EventBridge, in a locked-down account': {
    bucket: { name: 'market-data', keyArn: BUCKET_KEY },
    prefix: 'bars/',
    keyArn: KEY,
    permissionsBoundary: 'team-boundary',
    tags: { team: 'data', 'cost-centre': 4711 },
    logRetentionDays: 365,
    qualifier: 'locked',
    email: { to: ['oncall@example.com'], minimumSeverity: 'critical' },
    slack: { secretName: 'feedwatch/slack', secretKeyArn: KEY, minimumSeverity: 'warning' },
  },
  'an existing bucket through its topic': {
    bucket: { name: 'market-data', topicArn: UPLOADS_TOPIC },
    prefix: 'bars/vendor=a/',
  },
};
