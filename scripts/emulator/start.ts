import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, open, readFile, rm } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isolate, loopbackEndpoint } from './environment.js';
import { pythonWith } from './python.js';
import { until } from './until.js';

// boto3 is for the CDK's bucket notification handler.
const PACKAGES = ['ministack==1.5.33', 'boto3==1.43.106'];

// However this process ends, the pipe closes, and the emulator ends with all of its Lambdas.
const MAIN = `
import os, signal, threading
threading.Thread(target=lambda: (os.read(0, 1), os.killpg(0, signal.SIGKILL)), daemon=True).start()
from ministack.app import main
main()`;

export interface Emulator {
  readonly endpoint: string;
  /** What the emulator has printed, if it was started here. */
  log(): Promise<string>;
  stop(): Promise<void>;
}

/** Fails if the port is taken, so that another program's server is never taken for the emulator. */
async function freePort(wanted: number): Promise<number> {
  const server = createServer().listen(wanted, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

const STARTED = 'FEEDWATCH_STARTED_EMULATOR';

/**
 * Starts MiniStack, unless `AWS_ENDPOINT_URL` names an emulator. From then on, every AWS client and child of this
 * process talks to it, with dummy credentials.
 */
export async function startEmulator({ port = 0 } = {}): Promise<Emulator> {
  const given = process.env.AWS_ENDPOINT_URL;
  if (given && given !== process.env[STARTED]) {
    isolate(given);
    return { endpoint: loopbackEndpoint(given), log: async () => '', stop: async () => {} };
  }

  const python = await pythonWith(...PACKAGES);
  const gateway = await freePort(port);
  const endpoint = `http://127.0.0.1:${gateway}`;
  isolate(endpoint);
  const scratch = await mkdtemp(join(tmpdir(), 'feedwatch-emulator-'));
  const output = await open(join(scratch, 'log'), 'w');
  const child = spawn(python, ['-c', MAIN], {
    cwd: scratch,
    detached: true,
    stdio: ['pipe', output.fd, output.fd],
    env: {
      ...process.env,
      TMPDIR: scratch,
      BIND_HOST: '127.0.0.1',
      MINISTACK_HOST: '127.0.0.1',
      GATEWAY_PORT: String(gateway),
      IOT_MTLS_ENABLED: '0',
      SFTP_ENABLED: '0',
      LAMBDA_EXECUTOR: 'local',
      // Given a Docker daemon, MiniStack removes containers at boot.
      DOCKER_HOST: `unix://${join(scratch, 'no-docker')}`,
    },
  });
  const exited = once(child, 'exit');
  await output.close();

  const log = () => readFile(join(scratch, 'log'), 'utf8');
  await until('the emulator to start', async () => {
    if (child.exitCode !== null) throw new Error(`The emulator stopped:\n${await log()}`);
    return fetch(`${endpoint}/_ministack/health`).then(
      (response) => response.ok,
      () => false,
    );
  });
  return {
    endpoint,
    log,
    async stop() {
      // The dead endpoint stays in the environment, so that a stray client still reaches no account.
      process.env[STARTED] = endpoint;
      child.stdin?.end();
      await exited;
      await rm(scratch, { recursive: true, force: true });
    },
  };
}
