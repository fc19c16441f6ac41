import { existsSync, writeFileSync } from 'node:fs';
import { parse } from 'yaml';
import { messageOf, UserError } from '../feed/errors.js';
import { profile } from '../profile/profile.js';
import { withSources } from '../read/sources.js';
import { buckets } from './buckets.js';

export interface InitOptions {
  out: string;
  force?: boolean;
  timezone?: string;
  input?: string;
}

function inputFrom(text: string): object {
  try {
    return parse(/^\s*\{/.test(text) ? text : `{ ${text} }`);
  } catch (error) {
    throw new UserError(`Write --input as in "dateOrder: day-first, decimal: comma". ${messageOf(error)}`);
  }
}

export async function init(paths: string[], { out, force, timezone, input }: InitOptions): Promise<void> {
  if (out !== '-' && !force && existsSync(out)) {
    throw new UserError(`${out} exists. Name another file with --out, or replace it with --force.`);
  }
  const hints = { timezone, input: input === undefined ? undefined : inputFrom(input) };
  const { yaml, remarks } = await withSources(buckets, (sources) => profile(paths, hints, sources));
  if (out === '-') {
    process.stdout.write(yaml);
    return;
  }
  try {
    writeFileSync(out, yaml, { flag: force ? 'w' : 'wx' });
  } catch (error) {
    throw new UserError(`Cannot write ${out}: ${messageOf(error)}`);
  }
  console.log(`${remarks.join('\n')}\nWrote ${out}. Read it over, then give it to feedwatch check with --config.`);
}
