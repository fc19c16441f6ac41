import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ALWAYS_ON } from '../../../lib/feed/settings/check-names.js';
import { check, feedwatch, scratch } from '../../support/command.js';

it('every check that finds something in a faulty feed can be switched off by the name that it reports', () => {
  const folder = scratch();
  feedwatch(['simulate', '--out', folder, '--stocks', '20', '--sessions', '20', '--stock-faults', '100']);
  const checksWithout = (disable) => {
    const config = join(folder, 'settings.yaml');
    writeFileSync(config, JSON.stringify({ disable }));
    const { glitches, explained } = check(join(folder, 'bars'), '--config', config);
    return [...new Set([...glitches, ...explained].map((row) => row.check))].filter(
      (name) => !ALWAYS_ON.includes(name),
    );
  };
  const found = checksWithout([]);
  expect(found.length).toBeGreaterThan(12);
  const left = checksWithout(found);
  expect(left.filter((name) => found.includes(name))).toEqual([]);
});
