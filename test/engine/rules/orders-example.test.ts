import { join } from 'node:path';
import { expect, it } from 'vitest';
import { loadSettings } from '../../../lib/feed/settings/load.js';
import { check, ROOT } from '../../support/command.js';

const example = (name) => join(ROOT, 'examples', name);

it('finds the faults in the sample of orders, by every kind of rule, and nothing else', () => {
  const config = example('orders.yaml');
  const { summary, glitches, alerts } = check(
    example('orders/orders.csv'),
    '--config',
    config,
    '--reference',
    example('orders/ledger.csv'),
  );
  expect(summary).toMatchObject({ rows: 864, accepted: 864 });
  expect(glitches.map(({ time, entity, type, check }) => `${time.slice(8, 16)} ${entity} ${type} ${check}`)).toEqual([
    '05T10:00 north 1 known-state',
    '05T14:00 south 1 zip-format',
    '06T11:00 east 2 nj-sales-tax',
    '06T15:00 west 2 plausible-tax',
    '07T09:30 mall 2 taxed',
    '07T13:00 pier 3 unique-code',
    '08T10:00 north 3 no-lost-receipt',
    '08T12:00 south 3 fridge-steady',
    '08T14:00 east 3 held-then-cleared',
    '11T10:00 mall 4 zip-gives-state',
    '12T11:00 north 1 fridge-cold',
    '12T11:30 pier 4 dearer-is-heavier',
    '13T10:00 east 3 payment-new-value',
    '13T14:00 west 3 takings-add-up',
    '13T15:00 south 4 price-outlier',
    '13T15:30 pier 4 dearer-is-heavier',
    '13T17:00 mall 4 ledger-agrees',
    '14T12:30  3 payment-vanished',
  ]);
  const found = glitches.map((glitch) => glitch.check);
  expect(loadSettings(config).rules.filter(({ name }) => !found.includes(name))).toEqual([]);
  expect(alerts.map((alert) => alert.summary)).toEqual([
    'Rule nj-sales-tax is broken by east',
    '"card" has vanished from payment',
  ]);
});
