import type { SettingsInput } from './schema.js';

const price = { behaves: 'level', above: 0, tick: 0.01 } as const;

/** The paper's feed, written with the means that any user has. */
export const MINUTE_BARS: SettingsInput = {
  words: { entity: 'stock', record: 'bar' },
  period: '1m',
  timezone: 'America/New_York',
  calendar: { name: 'nyse' },
  fields: {
    open: { ...price, follows: 'close', role: 'first' },
    high: { ...price, follows: 'close', role: 'highest' },
    low: { ...price, follows: 'close', role: 'lowest' },
    close: price,
    volume: { behaves: 'amount', min: 0, tick: 100 },
  },
  series: { spread: { difference: ['high', 'low'] }, highChange: { change: 'high' }, lag: { lag: true } },
  rules: [
    { name: 'open-in-range', field: 'open', between: ['low', 'high'] },
    { name: 'close-in-range', field: 'close', between: ['low', 'high'] },
    { name: 'close-implies-volume', field: 'close', implies: 'volume' },
  ],
  reference: { fields: { high: 'max', low: 'min' } },
};
