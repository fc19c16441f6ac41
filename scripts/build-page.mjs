// Bundles the report's browser code into lib/report/html/assets.js. Run it before anything imports the report.
import { createHash } from 'node:crypto';
import { renameSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const CREDIT = '/* Includes Observable Plot (c) Observable, Inc. and D3 (c) Mike Bostock, under the ISC licence. */';

/** @param {string} path */
const inReport = (path) => fileURLToPath(new URL(`../lib/report/html/${path}`, import.meta.url));

/** @param {string} entry */
async function bundle(entry) {
  const { outputFiles } = await build({
    entryPoints: [inReport(entry)],
    bundle: true,
    minify: true,
    write: false,
    format: 'iife',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    banner: { js: CREDIT },
    logLevel: 'warning',
  });
  return outputFiles[0].text;
}

const [SCRIPT, STYLE] = await Promise.all([bundle('browser/main.ts'), bundle('browser/style.css')]);
const SCRIPT_HASH = createHash('sha256').update(SCRIPT).digest('base64');
const exported = Object.entries({ SCRIPT, SCRIPT_HASH, STYLE }).map(
  ([name, text]) => `export const ${name} = ${JSON.stringify(text)};\n`,
);
// Renamed into place, so that a build or test that runs beside this one never reads half of it.
const unfinished = inReport(`assets.js.${process.pid}`);
writeFileSync(unfinished, exported.join(''));
renameSync(unfinished, inReport('assets.js'));
