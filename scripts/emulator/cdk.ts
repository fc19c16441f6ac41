import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { isolate, REGION } from './environment.js';
import { ROOT } from './python.js';

const ACCOUNT = '000000000000';

/** Runs the CDK's own command against the emulator that `startEmulator` set. */
async function cdk(args: string[]): Promise<void> {
  const home = await mkdtemp(join(tmpdir(), 'feedwatch-cdk-'));
  const env = { ...process.env };
  isolate(env.AWS_ENDPOINT_URL ?? '', env);
  try {
    // Run outside the project and the user's home, so that nothing cached from an emulator meets a real deploy.
    await promisify(execFile)(process.execPath, [join(ROOT, 'node_modules/aws-cdk/bin/cdk'), ...args, '--no-notices'], {
      cwd: home,
      env: { ...env, CDK_HOME: home },
    });
  } finally {
    await rm(home, { recursive: true });
  }
}

export const bootstrap = (): Promise<void> => cdk(['bootstrap', `aws://${ACCOUNT}/${REGION}`]);

/** Deploys the feed of a settings file, with the app and Lambdas that were built into a folder. */
export const deploy = (build: string, config: string): Promise<void> =>
  cdk([
    'deploy',
    ...['--app', `node ${JSON.stringify(resolve(build, 'app.js'))}`],
    ...['--context', `config=${resolve(config)}`],
    ...['--require-approval', 'never'],
    ...['--method', 'direct'],
  ]);
