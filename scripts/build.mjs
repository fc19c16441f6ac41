// Bundles the command. usage: build.mjs [OUT]
import { build } from 'esbuild';
import './build-page.mjs';

const outdir = process.argv[2] ?? 'dist';

await build({
  entryPoints: { feedwatch: 'bin/feedwatch.ts', worker: 'lib/replay/worker.ts', index: 'lib/index.ts' },
  outdir,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: ['@aws-sdk/*'],
  // Some dependencies are CommonJS and require Node's own modules.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  logLevel: 'warning',
});
