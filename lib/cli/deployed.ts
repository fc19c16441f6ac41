import { existsSync } from 'node:fs';
import { type Deployment, openDeployment } from '../adapters/aws/deployment.js';
import { messageOf, UserError } from '../feed/errors.js';
import { loadSettings } from '../feed/settings/load.js';
import { resolveSettings } from '../feed/settings/resolve.js';

export interface DeployedOptions {
  feed?: string;
}

const SETTINGS = 'feedwatch.yaml';

function nameFrom({ feed }: DeployedOptions): string {
  return (feed === undefined && existsSync(SETTINGS) ? loadSettings(SETTINGS) : resolveSettings({ name: feed })).name;
}

/** Runs a command on a deployed feed. What AWS refuses is shown without a stack. */
export async function onDeployment<T>(
  options: DeployedOptions,
  command: (deployment: Deployment) => Promise<T>,
): Promise<T> {
  try {
    return await command(await openDeployment(nameFrom(options)));
  } catch (error) {
    const fromAws = error instanceof Error && ('$metadata' in error || error.name === 'CredentialsProviderError');
    throw fromAws ? new UserError(`The call to AWS failed (${error.name}): ${messageOf(error)}`) : error;
  }
}
