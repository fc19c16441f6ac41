import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { AwsSolutionsChecks } from 'cdk-nag';
import { describe, expect, it } from 'vitest';
import { FeedwatchStack } from '../../lib/infra/index.js';
import { pythonWith } from '../../scripts/emulator/python.js';
import { bundles, newApp, scratch, synth, VARIANTS } from './synth.js';

describe("cdk-nag's AwsSolutions pack", () => {
  it.each(Object.entries(VARIANTS))('passes %s', (_, deploy) => {
    const stack = new FeedwatchStack(newApp(), { bundles, settings: { deploy } });
    expect(findings(stack)).toEqual([]);
  });

  it('still judges what else is in the stack', () => {
    const stack = new FeedwatchStack(newApp(), { bundles });
    new Bucket(stack, 'Careless');
    expect(findings(stack).join()).toContain('AwsSolutions-S1 feedwatch/Careless');
  });
});

function findings(stack) {
  const { violations } = new AwsSolutionsChecks().validateScope(stack);
  return violations.flatMap(({ ruleName, violatingResources }) =>
    violatingResources.map(({ constructPath }) => `${ruleName} ${constructPath}`),
  );
}

it('cfn-lint finds no error or warning in any template', async () => {
  const files = Object.values(VARIANTS).map((deploy, index) => {
    const file = join(scratch, `${index}.json`);
    writeFileSync(file, JSON.stringify(synth(deploy).toJSON(), null, 1));
    return file;
  });
  const python = await pythonWith('cfn-lint==1.64.0');
  // W3005: the CDK itself makes each function depend on the role that it already refers to.
  const lint = spawnSync(
    python,
    ['-c', 'from cfnlint.runner import main; main()', '--ignore-checks', 'W3005', '--template', ...files],
    { encoding: 'utf8' },
  );
  expect(lint.stdout + lint.stderr).toBe('');
  expect(lint.status).toBe(0);
});
