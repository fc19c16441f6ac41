import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { HANDLERS } from '../../lib/adapters/aws/contract.js';
import { BUILD } from '../support/command.js';

it.each([...HANDLERS, 'alarm'])('builds the %s Lambda as one file under 2 MB', (name) => {
  const folder = join(BUILD, 'lambdas', name);
  expect(readdirSync(folder)).toEqual(['index.mjs']);
  expect(statSync(join(folder, 'index.mjs')).size).toBeLessThan(2_000_000);
});
