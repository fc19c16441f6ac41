import { execFile } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { LambdaClient, ListFunctionsCommand } from '@aws-sdk/client-lambda';
import { csvParse } from 'd3-dsv';
import { afterAll, beforeAll } from 'vitest';
import { stringify } from 'yaml';
import { readResults } from '../../lib/runtime/results/read.js';
import { bootstrap, deploy } from '../../scripts/emulator/cdk.js';
import { type Emulator, startEmulator } from '../../scripts/emulator/start.js';
import { BUILD, scratch } from '../support/command.js';

/** Gives a test file a bootstrapped emulator, in which every call of a Lambda or a command is recorded. */
export function useEmulator() {
  const folder = scratch();
  const calls = join(folder, 'calls.jsonl');
  let emulator: Emulator;
  beforeAll(async () => {
    process.env.FEEDWATCH_TEST_CALLS = calls;
    process.env.NODE_OPTIONS = `--require ${JSON.stringify(join(import.meta.dirname, 'record-calls.cjs'))}`;
    emulator = await startEmulator();
    await bootstrap();
  });
  afterAll(() => emulator?.stop());
  return {
    folder,
    calls: () =>
      existsSync(calls)
        ? readFileSync(calls, 'utf8')
            .trim()
            .split('\n')
            .map((line) => JSON.parse(line))
        : [],
    /** Runs `cdk deploy`, and returns the path of the settings. */
    async deploy(settings) {
      const config = join(folder, `${settings.name}.yaml`);
      writeFileSync(config, stringify(settings));
      await deploy(BUILD, config);
      return config;
    },
  };
}

/** Runs the built command as someone who holds a policy, without holding up this process's own servers. */
export function runAs(policy, ...args) {
  const env = { ...process.env, FEEDWATCH_TEST_POLICY: policy };
  return promisify(execFile)(process.execPath, [join(BUILD, 'feedwatch.js'), ...args], { env }).then(
    ({ stdout }) => stdout,
  );
}

/** The deployed Lambdas of a feed. */
export async function lambdasOf(name) {
  const { Functions } = await new LambdaClient({}).send(new ListFunctionsCommand({}));
  return Functions.filter(({ Description }) => Description?.startsWith(`${name}: `));
}

/** The rows of one kind of CSV result. */
export const rowsIn = async (cloud, kind, first, last = first) =>
  (await readResults(cloud, kind, first, last)).flatMap((bytes) => [...csvParse(bytes.toString())]);

/** Findings in a fixed order. A local path ends in the key that the file is uploaded to. */
export const comparable = (rows, root = '') =>
  rows.map((row) => JSON.stringify(row).replaceAll(root && `${root}/`, '')).sort();
