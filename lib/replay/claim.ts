import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UserError } from '../feed/errors.js';

/** Makes a folder, and gives the paths of some names in it. Refuses if any is taken, so that nothing is overwritten. */
export function claimPaths<Part extends string>(folder: string, names: Record<Part, string>): Record<Part, string> {
  const paths = Object.entries<string>(names).map(([part, name]) => [part, join(folder, name)]);
  const taken = paths.find(([, path]) => existsSync(path));
  if (taken) throw new UserError(`${taken[1]} already exists, and is never overwritten. Name another folder.`);
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw new UserError(`Cannot write to ${folder}: ${messageOf(error)}`);
  }
  return Object.fromEntries(paths);
}
