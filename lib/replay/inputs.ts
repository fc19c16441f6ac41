import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UserError } from '../feed/errors.js';
import type { Feed } from '../feed/feed.js';
import type { ReferenceRow } from '../feed/rows.js';
import type { ListedFile, ListFilter } from '../read/list-files.js';
import type { FileSources } from '../read/sources.js';
import type { OutFolder } from './out-folder.js';
import { loadReference } from './reference.js';

/** What a check was given. summary.json keeps it, so that `feedwatch inspect` can replay the same. */
export interface Inputs {
  /** The folder that relative paths start from. */
  folder: string;
  paths: string[];
  reference?: string;
  /** The instant that `--until` named. */
  until?: number;
  settings: unknown;
  hasState?: boolean;
}

export const inputsOf = (feed: Feed, paths: string[], reference?: string): Inputs => ({
  folder: process.cwd(),
  paths,
  reference,
  settings: { ...feed.settings, deploy: undefined, destinations: undefined },
});

export function lastInputs(out: string): Inputs {
  const path = join(out, 'summary.json');
  const advice = 'Name the files to read, or the results of a check with --out.';
  if (!existsSync(path)) throw new UserError(`There are no results in ${out}. ${advice}`);
  let inputs: Inputs | undefined;
  try {
    inputs = JSON.parse(readFileSync(path, 'utf8')).inputs;
  } catch {
    // It is refused below.
  }
  if (typeof inputs?.folder !== 'string' || !Array.isArray(inputs.paths)) {
    throw new UserError(`${path} does not say which files were checked. ${advice}`);
  }
  if (!existsSync(inputs.folder)) throw new UserError(`The check ran in ${inputs.folder}, which is gone. ${advice}`);
  return inputs;
}

/**
 * Lists the feed's own files, and reads the reference. The entity table, the reference and the results often lie in the
 * same folder.
 */
export async function openInputs(
  feed: Feed,
  sources: FileSources,
  paths: string[],
  referencePath: string | undefined,
  out: OutFolder,
  { mayBeEmpty, ...filter }: ListFilter & { mayBeEmpty?: boolean } = {},
): Promise<{ files: ListedFile[]; reference?: Map<number, ReferenceRow[]> }> {
  if (referencePath === '-' && paths.includes('-'))
    throw new UserError('Standard input can hold the feed or the reference, not both.');
  const references = referencePath === undefined ? [] : await sources.open([referencePath]);
  const reference = referencePath === undefined ? undefined : await loadReference(references, feed);
  if (reference?.size === 0) throw new UserError(`${referencePath} holds no daily values to compare with.`);
  const others = new Set(
    [...references.map(({ path }) => path), ...(feed.settings.entities ? [feed.settings.entities] : [])].map((path) =>
      resolve(path),
    ),
  );
  const overwritten = [...others, ...paths].find((path) => out.owns(path));
  if (overwritten) throw new UserError(`The results would replace ${overwritten}. Name another folder with --out.`);
  const files = (await sources.list(paths, filter)).filter(({ path }) => !out.owns(path) && !others.has(resolve(path)));
  if (files.length === 0 && !mayBeEmpty) throw new UserError(`There are no files to check in ${paths.join(', ')}.`);
  return { files, reference };
}
