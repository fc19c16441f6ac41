import { describe, expect, it } from 'vitest';
import { scoreFeed, scoreStocks } from './accuracy-score.js';
import { feedTable, stockTable } from './accuracy-tables.js';

const at = (clock) => `2024-03-05T${clock}:00-05:00`;
const fault = (kind, from, to, entities) => ({ kind, entities, from: Date.parse(at(from)), to: Date.parse(at(to)) });
const labelsOf = (...faults) => ({ seed: 1, scoredFrom: '2024-03-05', scoredSessions: 2, scoredRows: 1000, faults });

describe('the accuracy benchmark', () => {
  it('credits flags on a fault, counts other bars once as false, and holds those to the budget', () => {
    const flag = (entity, time, check, score, type = '3') => ({ entity, time, check, score, type });
    const labels = labelsOf(...['A', 'B', 'C'].map((entity) => fault('gap', '10:00', '10:10', [entity])));
    const result = scoreStocks(labels, [
      flag('A', at('10:02'), 'gap', '9'),
      flag('B', at('10:10'), 'bad-tick', '4'),
      flag('C', at('09:59'), 'gap', '5'),
      flag('C', at('09:59'), 'fit', '3'),
      flag('D', at('10:02'), 'gap', '6'),
      flag('D', at('11:00'), 'duplicate', ''),
      flag('D', '2024-03-04T10:00:00-05:00', 'gap', '8'),
    ]);
    const table = stockTable(new Map([['adaptive', [result]]]));
    expect(table).toContain('| gap | 3 | 67% | 33% | 50% |');
    expect(table).toContain('| false flags per 1,000 bars |  | 2.00 | 1.00 |');
  });

  it('times the first alert of a feed-wide fault, and counts the alerts that belong to none', () => {
    const alert = (started, detected, alerted = true) => ({ started: at(started), detected: at(detected), alerted });
    const result = scoreFeed(labelsOf(fault('outage', '10:00', '10:10'), fault('outage', '14:00', '14:10')), [
      alert('10:00', '11:00'),
      alert('10:00', '10:02'),
      alert('10:40', '10:41'),
      alert('14:00', '14:00', false),
    ]);
    expect(feedTable(new Map([['adaptive', [result]]]))).toContain('| adaptive: all | 2 | 50% | 2 | 2.00 | 0.50 |');
  });
});
