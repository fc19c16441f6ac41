import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { messageOf, UserError } from '../../lib/feed/errors.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const HOME = join(ROOT, '.emulator');
const run = promisify(execFile);

/** The Python of a virtual environment that holds these pinned packages. It is made on first use. */
export async function pythonWith(...packages: string[]): Promise<string> {
  const folder = join(HOME, packages[0].replace('==', '-'));
  if (!existsSync(folder)) {
    await mkdir(HOME, { recursive: true });
    // Built aside and moved into place, so that an interrupted or concurrent install is never used.
    const draft = await mkdtemp(join(HOME, 'draft-'));
    try {
      await run('python3', ['-m', 'venv', draft]);
      await run(join(draft, 'bin/python'), ['-m', 'pip', 'install', '--quiet', '--no-compile', ...packages]);
      await rename(draft, folder);
    } catch (error) {
      if (!existsSync(folder)) {
        throw new UserError(
          `Cannot install ${packages[0]}, which needs Python 3.10 or later with venv: ${messageOf(error)}`,
        );
      }
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }
  return join(folder, 'bin/python');
}
