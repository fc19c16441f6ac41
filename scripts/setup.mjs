// Makes a fresh clone ready to run: installs the dependencies if they are missing or out of date, and builds.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

/** @param {string} path */
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  console.error('Installing dependencies...');
  // No dependency needs an install script, and the build follows.
  const install = 'npm ci --include=dev --ignore-scripts --no-audit --no-fund';
  const { status } = spawnSync(install, { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
await import('./build.mjs');
