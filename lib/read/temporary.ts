import { mkdtempSync, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, UserError } from '../feed/errors.js';

export function inTemporaryFolder<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new UserError(`Cannot keep the rows in ${tmpdir()}: ${messageOf(error)}. Set TMPDIR to a folder with room.`);
  }
}

/** Opens a temporary file that has no name, so that it vanishes however the process ends. */
export function openTemporary(): number {
  const folder = inTemporaryFolder(() => mkdtempSync(join(tmpdir(), 'feedwatch-')));
  const descriptor = openSync(join(folder, 'data'), 'w+', 0o600);
  rmSync(folder, { recursive: true });
  return descriptor;
}
