// Bundles the command, the Lambdas and the construct. usage: build.mjs [OUT]
import { build } from 'esbuild';
import { buildLambdas, NODE_BUNDLE } from './build-lambdas.mjs';

const outdir = process.argv[2] ?? 'dist';

await build({
  ...NODE_BUNDLE,
  entryPoints: { feedwatch: 'bin/feedwatch.ts', worker: 'lib/replay/thread-main.ts', index: 'lib/index.ts' },
  outdir,
  splitting: true,
  external: ['@aws-sdk/*', 'fs-native-extensions'],
});
await buildLambdas(outdir);
