// Finds a Chromium for the browser tests, and installs one if there is none. Run by itself, it prints the path.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome.exe'];
const ON_MACOS = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

function find() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  return [...onPath, ON_MACOS, chromium.executablePath()].find((path) => existsSync(path));
}

/** The path of FEEDWATCH_CHROMIUM, or else of a Chromium or Chrome on this machine. */
export function ensureChromium() {
  const chosen = process.env.FEEDWATCH_CHROMIUM;
  if (chosen && !existsSync(chosen)) throw new Error(`FEEDWATCH_CHROMIUM names ${chosen}, which does not exist.`);
  // The system's package needs root. Anyone else gets Playwright's own build, in their home folder.
  const installs = [
    ...(process.getuid?.() === 0 ? ['apt-get update -qq && apt-get install -y -qq chromium'] : []),
    'npx playwright-core install --no-shell chromium',
  ];
  let found = chosen || find();
  for (const install of installs) {
    if (found) break;
    console.error(`Installing Chromium: ${install}`);
    spawnSync(install, {
      shell: true,
      stdio: ['ignore', 2, 2],
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    });
    found = find();
  }
  if (!found) throw new Error('The browser tests need Chromium. Install it, or set FEEDWATCH_CHROMIUM to its path.');
  return found;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.log(ensureChromium());
