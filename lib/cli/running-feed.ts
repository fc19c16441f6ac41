import type { Deployment } from '../adapters/aws/deployment.js';
import { UserError } from '../feed/errors.js';
import { Feed } from '../feed/feed.js';
import type { Runtime } from '../runtime/ports.js';
import type { DeployedOptions } from './deployed.js';

export interface RunningFeedOptions extends DeployedOptions {
  state?: string;
}

/** Runs an operator's command on a state folder or, without one, on a deployed feed. */
export async function onRunningFeed<T>(
  options: RunningFeedOptions,
  command: (runtime: Runtime, deployment?: Deployment) => Promise<T>,
): Promise<T> {
  if (options.state === undefined) {
    const { onDeployment } = await import('./deployed.js');
    return onDeployment(options, (deployment) => command(deployment.cloud, deployment));
  }
  const folder = (await import('../adapters/local/state-folder.js')).StateFolder.open(options.state);
  const setup = await folder.readSetup();
  if (!setup) throw new UserError(`There is no state in ${options.state} yet.`);
  return command(folder.runtimeFor(new Feed(setup.settings, setup.table), { results: folder.resultsOf(setup) }));
}
