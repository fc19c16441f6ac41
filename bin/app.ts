import { App } from 'aws-cdk-lib';
import { UserError } from '../lib/feed/errors.js';
import { FeedwatchStack } from '../lib/infra/index.js';

const app = new App();
try {
  new FeedwatchStack(app, { config: app.node.tryGetContext('config') ?? 'feedwatch.yaml' });
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  console.error(error.message);
  process.exit(2);
}
