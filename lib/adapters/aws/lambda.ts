import { readFileSync } from 'node:fs';
import { Feed } from '../../feed/feed.js';
import { type Cloud, connect } from './connect.js';
import { ENVIRONMENT, FEED_FILE, type FeedFile, type Resources } from './contract.js';
import { lambdaTelemetry } from './telemetry.js';

/** The cloud as a Lambda sees it. `bundle` is the URL of its code. It is told only of the resources that it uses. */
export function lambdaCloud(bundle: string): Cloud {
  const { settings, table }: FeedFile = JSON.parse(readFileSync(new URL(FEED_FILE, bundle), 'utf8'));
  const resources = {} as Resources;
  for (const name of Object.keys(ENVIRONMENT) as (keyof Resources)[])
    resources[name] = process.env[ENVIRONMENT[name]] ?? '';
  return connect(new Feed(settings, table), resources, { telemetry: lambdaTelemetry(settings.name) });
}
