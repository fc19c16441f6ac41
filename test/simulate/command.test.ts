import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { csvParse } from 'd3-dsv';
import { describe, expect, it } from 'vitest';
import { BarWriter } from '../../lib/simulate/csv.js';
import { readLabels } from '../../lib/simulate/output.js';
import { Simulation } from '../../lib/simulate/simulation.js';
import { check, feedwatch, scratch } from '../support/command.js';

function simulate(...args) {
  const out = scratch();
  const run = feedwatch(['simulate', '--out', out, ...args]);
  expect(run.stderr).toBe('');
  const labels = readLabels(join(out, 'labels.json'));
  return { out, labels, bars: join(out, 'bars'), config: ['--config', join(out, 'feedwatch.yaml')] };
}

describe('feedwatch simulate', () => {
  it('writes a demo in which each feed-wide fault alerts, and the reference matches every stock', () => {
    const { out, bars, config, labels } = simulate();
    const { summary, alerts } = check(bars, ...config, '--reference', join(out, 'reference'));
    expect(summary).toMatchObject({ entities: 60, rejected: 0, unmatchedSymbols: [] });
    const wide = labels.faults.filter(({ entities }) => entities?.length !== 1);
    expect(wide).toHaveLength(5);
    for (const { kind, from } of wide) {
      expect(
        alerts.some(({ detected }) => Math.abs(Date.parse(detected) - from) <= 300_000),
        kind,
      ).toBe(true);
    }
  });

  it('gives the same findings in every layout', () => {
    const size = ['--stocks', '3', '--sessions', '2', '--stock-faults', '3', '--start', '2024-03-08'];
    const [first, ...others] = [['stock'], ['day', '--gzip'], ['minute'], ['minute', '--gzip']].map((layout) => {
      const { bars, config } = simulate(...size, '--layout', ...layout);
      const { summary, glitches } = check(bars, ...config);
      return { rows: summary.accepted, glitches: glitches.map(({ entity, time, check }) => [entity, time, check]) };
    });
    expect(first.glitches.length).toBeGreaterThan(0);
    expect(others).toEqual([first, first, first]);
  });

  it('plants faults in a copy of real files, and changes only what the labels say', () => {
    const real = simulate('--stocks', '12', '--sessions', '4', '--stock-faults', '0', '--layout', 'day');
    const copy = simulate('--from', real.bars, '--warm-up', '2', '--stock-faults', '6', '--feed-faults', '1');
    const rowsIn = (folder) =>
      readdirSync(folder).flatMap((name) => csvParse(readFileSync(join(folder, name), 'utf8')));
    const kept = new Set(rowsIn(copy.bars).map((row) => JSON.stringify(row)));
    const causes = rowsIn(real.bars)
      .filter((row) => !kept.has(JSON.stringify(row)))
      .map(({ symbol, time }) => {
        const instant = Date.parse(`${time}-05:00`);
        return copy.labels.faults.find(
          ({ entities, from, to }) => (entities?.includes(symbol) ?? true) && instant >= from && instant < to,
        );
      });
    expect(copy.labels.faults).toHaveLength(7);
    expect(new Set(causes)).toEqual(new Set(copy.labels.faults));
  });

  it("never overwrites a user's file", () => {
    const out = scratch();
    writeFileSync(join(out, 'feedwatch.yaml'), 'name: mine');
    expect(feedwatch(['simulate', '--out', out])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('already exists'),
    });
    expect(readdirSync(out)).toEqual(['feedwatch.yaml']);
    expect(readFileSync(join(out, 'feedwatch.yaml'), 'utf8')).toBe('name: mine');
  });
});

describe('the writer of bars', () => {
  it('writes every number so that it reads back the same', () => {
    const { feed, sessions } = new Simulation({ stocks: 1, sessions: 1, faults: [] });
    const values = [0, 0.07, 1.1, 99.99, 100, 408.6775, 1e-7, -5, 21_474_836.48, 3e9, 1e21, Number.NaN];
    const bars = values.map((open) => ({ time: sessions[0].starts[0], open, high: 1, low: 1, close: 1, volume: 1 }));
    const lines = new BarWriter(feed.zone).write(bars).toString().trim().split('\n');
    expect(lines[1]).toBe('2024-03-04 09:30,4,0.07,1,1,1,1');
    expect(lines.map((line) => Number(line.split(',')[2] || Number.NaN))).toEqual(values);
  });
});
