import { closeSync, existsSync, mkdirSync, openSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import locks from 'fs-native-extensions';
import { messageOf, UserError } from '../../feed/errors.js';
import { Feed } from '../../feed/feed.js';
import type { SecretSettings } from '../../feed/settings/destinations.js';
import { withDefaults } from '../../feed/settings/resolve.js';
import { destinationsOf } from '../../notify/destinations.js';
import { addressOf, post } from '../../notify/post.js';
import type { AlertJson } from '../../report/alerts.js';
import { runHourly } from '../../runtime/hourly/run.js';
import type { Objects, Runtime, Scheduler } from '../../runtime/ports.js';
import { type Name, readValue } from '../../runtime/store/documents.js';
import { consoleTelemetry, systemClock } from '../system.js';
import { folderObjects, noObjects } from './objects.js';
import { FolderStore, MANIFEST } from './store.js';

/** What the latest run was given, for the commands that are given the folder alone. */
export interface Setup extends Pick<Feed, 'settings' | 'table'> {
  /** Where `watch` writes results, relative to the folder. Unset if it has never run. */
  results?: string;
}

export const SETUP: Name<Setup> = { pk: 'setup', lasting: true };

const RUN_LOCK = 'run.lock';

async function readSecret({ env, secret }: SecretSettings): Promise<string> {
  const value = env && process.env[env];
  if (value) return value;
  if (secret) return (await import('../aws/secrets.js')).readSecret(secret);
  // A secret that was written in place of its variable's name must not be shown.
  throw new UserError(`the environment variable ${/^[A-Z][A-Z\d_]*$/.test(env ?? '') ? `${env} ` : ''}is not set.`);
}

export interface LocalPorts extends Partial<Pick<Runtime, 'results' | 'clock'>>, Partial<Pick<Scheduler, 'backlog'>> {
  /** Told each message that the topic of a stack would get. */
  onMessage?(message: AlertJson): void;
}

/** The folder of `--state`. */
export class StateFolder {
  readonly store: FolderStore;
  private lock?: number;

  private constructor(readonly path: string) {
    this.store = new FolderStore(path, systemClock);
  }

  /** For the commands that read the state or change its overrides. They work beside a run. */
  static open(path: string): StateFolder {
    if (!existsSync(join(path, MANIFEST)))
      throw new UserError(
        `There is no state in ${path}. \`feedwatch check --state\` and \`feedwatch watch\` make one.`,
      );
    return new StateFolder(path);
  }

  /** For the one process that may move the state on. The system frees its lock however the process ends. */
  static claim(path: string): StateFolder {
    const folder = new StateFolder(path);
    try {
      mkdirSync(path, { recursive: true });
      const names = readdirSync(path).filter((name) => !/^\.|^lost\+found$/.test(name));
      if (names.length > 0 && !names.includes(RUN_LOCK) && !names.includes(MANIFEST))
        throw new UserError(`${path} holds other files. Name an empty or new folder with --state.`);
      folder.lock = openSync(join(path, RUN_LOCK), 'a+');
      if (!locks.tryLock(folder.lock)) throw new UserError(`Another run is using the state in ${path}.`);
      folder.store.sweep();
      return folder;
    } catch (error) {
      folder.release();
      throw error instanceof UserError ? error : new UserError(`Cannot use the state in ${path}: ${messageOf(error)}`);
    }
  }

  release(): void {
    if (this.lock !== undefined) closeSync(this.lock);
    this.lock = undefined;
  }

  async readSetup(): Promise<Setup | undefined> {
    const setup = await readValue({ store: this.store, clock: systemClock }, SETUP);
    return setup && { ...setup, settings: withDefaults(setup.settings) };
  }

  resultsOf(setup: Pick<Setup, 'results'> | undefined): Objects {
    return setup?.results === undefined ? noObjects : folderObjects(resolve(this.path, setup.results));
  }

  runtimeFor(given: Feed, ports: LocalPorts = {}): Runtime {
    const { results = noObjects, clock = systemClock, backlog = async () => 0, onMessage } = ports;
    // Only a stack can be driven by a stored clock.
    const feed = new Feed({ ...given.settings, deploy: { ...given.settings.deploy, clock: 'schedule' } }, given.table);
    const runtime: Runtime = {
      feed,
      store: this.store,
      results,
      notifier: {
        destinations: destinationsOf(feed),
        publish: async (message) => onMessage?.(message),
        send: (destination, message, budget) => post(destination, readSecret, message, budget),
      },
      scheduler: { backlog, startHourly: () => runHourly(runtime) },
      clock,
      telemetry: consoleTelemetry,
    };
    return runtime;
  }
}

/** Fails on a URL or key that the environment should hold and does not, before any work is done. */
export async function checkSecrets({ feed, notifier }: Runtime): Promise<void> {
  const isLocal = (secret?: SecretSettings) => !secret?.secret;
  for (const destination of feed.settings.deploy.shadow ? [] : notifier.destinations)
    if (isLocal(destination.url) && isLocal(destination.key)) await addressOf(destination, readSecret);
}
