import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import './build-page.mjs';

/** @type {import('esbuild').BuildOptions} */
export const NODE_BUNDLE = {
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // Some dependencies are CommonJS and require Node's own modules.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  logLevel: 'warning',
};

/**
 * Writes lambdas/NAME/index.mjs, the SDK included, beside the construct and the CDK app that deploy them.
 * @param {string} outdir
 */
export async function buildLambdas(outdir) {
  const names = readdirSync('lambdas').map((file) => basename(file, '.ts'));
  await build({
    ...NODE_BUNDLE,
    entryPoints: Object.fromEntries(names.map((name) => [`${name}/index`, `lambdas/${name}.ts`])),
    outdir: join(outdir, 'lambdas'),
    outExtension: { '.js': '.mjs' },
    // The SDK's ES modules can be tree-shaken; its CommonJS cannot.
    mainFields: ['module', 'main'],
    minify: true,
    keepNames: true,
  });
  await build({
    ...NODE_BUNDLE,
    entryPoints: { construct: 'lib/infra/index.ts', app: 'bin/app.ts' },
    outdir,
    splitting: true,
    external: ['aws-cdk-lib', 'constructs'],
  });
}
