import { closeSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { DAY } from '../../lib/feed/time.js';
import { openTemporary } from '../../lib/read/temporary.js';
import { SpoolReader, SpoolWriter, Word } from '../../lib/replay/spool.js';

// So wide that the buffer fills every hundred rows or so.
const WIDTH = 8000;

const runs = fc.array(fc.record({ day: fc.nat(2), worker: fc.nat(1), count: fc.integer({ min: 1, max: 130 }) }), {
  minLength: 1,
  maxLength: 8,
});

function runOf(day, count, firstLine) {
  const line = Uint32Array.from({ length: count }, (_, i) => firstLine + i);
  const values = new Float64Array(count * WIDTH);
  for (let i = 0; i < count; i++) values.fill(line[i] + 0.5, i * WIDTH, (i + 1) * WIDTH);
  return { line, values, time: Float64Array.from(line, (number) => day * DAY + number) };
}

it('gives back the rows of each day and worker, whole and in order, however often its buffer filled', () => {
  fc.assert(
    fc.property(runs, (given) => {
      const descriptors = [openTemporary()];
      const writer = new SpoolWriter(descriptors[0], 0, 2, WIDTH);
      const written = new Map();
      let line = 1;
      for (const { day, worker, count } of given) {
        const rows = runOf(day, count, line);
        writer.add(writer.bucketsOf(day)[worker], rows, 0, count, 0, 0);
        written.set(`${day}/${worker}`, [...(written.get(`${day}/${worker}`) ?? []), ...rows.line]);
        line += count;
      }
      const chains = writer.finish();
      expect(chains).toHaveLength(written.size);
      for (const chain of chains) {
        const values = new Float64Array(chain.rows * WIDTH);
        const lines = [];
        new SpoolReader(descriptors, WIDTH).read(chain, values, 0, (words, row) => {
          for (let at = 0; at < words.length; at += Word.count) lines[row + at / Word.count] = words[at + Word.line];
        });
        expect(lines).toEqual(written.get(`${chain.day}/${chain.worker}`));
        expect([chain.earliest, chain.latest]).toEqual([lines[0], lines.at(-1)]);
        expect(values.every((value, i) => value === lines[Math.floor(i / WIDTH)] + 0.5)).toBe(true);
      }
      closeSync(descriptors[0]);
    }),
    { seed: 1, numRuns: 15 },
  );
});
