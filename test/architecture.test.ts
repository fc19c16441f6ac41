import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import ts from 'typescript';
import { expect, it } from 'vitest';
import { ROOT } from './support/command.js';

/** The table in docs/architecture.md: each part, and the parts and restricted libraries that it may import. */
const allowed = new Map(
  [...readFileSync(join(ROOT, 'docs/architecture.md'), 'utf8').matchAll(/^\| `(?:lib\/)?(\w+)\/` \|.*\|(.*)\|$/gm)].map(
    ([, part, imports]) => [part, [...imports.matchAll(/`(.+?)`/g)].map(([, name]) => name)],
  ),
);

const RESTRICTED = { 'aws-cdk-lib': /^(aws-cdk-lib|constructs)/, '@aws-sdk': /^@aws-sdk/, 'node:': /^node:/ };

const partOf = (path) =>
  relative(ROOT, path)
    .split(sep)
    .find((name) => name !== 'lib');
const sources = ['lib', 'lambdas']
  .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true }).map((name) => join(ROOT, top, name)))
  .filter((path) => path.endsWith('.ts') && path !== join(ROOT, 'lib/index.ts'));

it('has imports that point only the ways that the architecture page gives', () => {
  const strays = sources.flatMap((path) =>
    ts.preProcessFile(readFileSync(path, 'utf8')).importedFiles.flatMap(({ fileName }) => {
      const target = fileName.startsWith('.')
        ? partOf(join(dirname(path), fileName))
        : Object.keys(RESTRICTED).find((name) => RESTRICTED[name].test(fileName));
      const fine = !target || target === partOf(path) || allowed.get(partOf(path))?.includes(target);
      return fine ? [] : `${relative(ROOT, path)} imports ${fileName}`;
    }),
  );
  expect(sources.length).toBeGreaterThan(100);
  expect(strays).toEqual([]);
});

it('has an engine that reads no clock and draws no random number', () => {
  const impure = /Date\.now|new Date\(\)|performance\.now|Math\.random|process\./;
  expect(sources.filter((path) => partOf(path) === 'engine' && impure.test(readFileSync(path, 'utf8')))).toEqual([]);
});

it('has the SDK in the AWS adapter alone', () => {
  const users = sources.filter((path) => readFileSync(path, 'utf8').includes("from '@aws-sdk"));
  expect(new Set(users.map((path) => relative(ROOT, dirname(path))))).toEqual(
    new Set([join('lib', 'adapters', 'aws')]),
  );
});
