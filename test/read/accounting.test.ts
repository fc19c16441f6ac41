import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, it } from 'vitest';
import { MAX_ENTITIES, MAX_LINE_BYTES, MAX_REJECTIONS } from '../../lib/read/limits.js';
import { plainNumber } from '../../lib/read/numbers.js';
import { readFile } from '../../lib/read/read-file.js';
import { BAR, counts, feedOf, HEADER, lines, read } from './support.js';

const runs = (numRuns) => ({ seed: Number(process.env.SEED ?? 5), numRuns: numRuns * Number(process.env.RUNS ?? 1) });
const at = (minute) => `2024-07-01 10:${minute}`;
const instantAt = (minute) => Date.parse(`${at(minute)}-04:00`);

describe('a row that cannot be read', () => {
  it('is rejected with its line, entity, time and cause, and the rest is read', async () => {
    const { records, rejections, rows } = await read(
      lines(
        `symbol,${HEADER}`,
        `A,${at(10)},${BAR}`,
        `B,${at(11)},1,high,1,1,1`,
        '',
        `C,${at(12)},1,1`,
        `A,${at(61)},${BAR}`,
        `,${at(13)},${BAR}`,
        'Average,,1,1,1,1,1',
        `A,${at(14)},${BAR}`,
      ),
    );
    expect([rows, records.map(({ line }) => line)]).toEqual([7, [2, 9]]);
    expect(rejections).toMatchObject([
      { line: 3, entity: 'B', time: instantAt(11), ownTime: true, field: 'high', observed: 'high' },
      { line: 5, entity: 'C', time: instantAt(12), ownTime: true, reason: 'the row has 4 cells, not 7' },
      { line: 6, entity: 'A', time: instantAt(14), ownTime: false, observed: at(61) },
      { line: 7, entity: '', reason: 'the name of the stock is empty' },
      { line: 8, entity: '', ownTime: false },
    ]);
  });

  it('at the top of a file with no header is not taken for a title', async () => {
    const { rejections, rows } = await read(lines(`noon,2,${BAR}`, `${at(10)},2,${BAR}`, `${at(11)},2,${BAR}`));
    expect([rows, rejections]).toMatchObject([3, [{ line: 1, time: instantAt(10), ownTime: false }]]);
  });

  it('at the top of such a file may be a mere fragment, while a title is said to be one', async () => {
    const rows = [`${at(10)},2,${BAR}`, `${at(11)},2,${BAR}`];
    expect(await read(lines('2024-07-01 1', ...rows))).toMatchObject({ rows: 3, assumptions: [] });
    expect(await read(lines('Bars', ...rows))).toMatchObject({
      rows: 2,
      assumptions: [expect.stringContaining('title')],
    });
  });

  it('has no time where its file has none', async () => {
    expect((await read(lines(HEADER, `noon,${BAR}`))).rejections[0]).not.toHaveProperty('time');
  });
});

describe('limits', () => {
  it('stop a file of bad rows, with the rows so far accounted for', async () => {
    const { rows, rejections, refused } = await read(
      lines(HEADER, `${at(10)},${BAR}`) + 'x\n'.repeat(MAX_REJECTIONS + 50),
    );
    expect([rows, rejections.length]).toEqual([MAX_REJECTIONS + 1, MAX_REJECTIONS]);
    expect(refused).toContain(`no further than line ${MAX_REJECTIONS + 2}`);
  });

  it('refuse a long line, a large file and too many entities', async () => {
    expect((await read(lines(HEADER, 'x'.repeat(MAX_LINE_BYTES + 2)))).refused).toContain(
      'line that is over the limit',
    );
    expect((await read(lines(HEADER), { maxBytes: 10 })).refused).toContain('over the limit of 10 bytes');
    const rows = Array.from({ length: MAX_ENTITIES + 1 }, (_, id) => `${id},2024-01-01,1`).join('\n');
    const { refused, batches } = await read(`sensor,time,count\n${rows}`, { settings: counts() });
    expect(refused).toContain('over 100,000 entities');
    expect(Math.max(...batches)).toBeLessThan(10_000);
  });

  it("leave the caller's own errors alone", async () => {
    const emit = () => {
      throw new Error('full');
    };
    await expect(readFile('A.csv', Buffer.from(lines(HEADER, `${at(10)},${BAR}`)), feedOf(), emit)).rejects.toThrow(
      'full',
    );
  });
});

describe('for any input', () => {
  it('the quick way with decimals is exact', () => {
    const decimal = fc.stringMatching(/^\d{1,8}(\.\d{0,6})?$/);
    fc.assert(
      fc.property(decimal, (text) => plainNumber(text, 46) === Number(text)),
      runs(5000),
    );
  });

  it('each row is accepted or rejected on its own line, whatever is around it', async () => {
    const kinds = {
      good: (line) => `${at(10)},${line},note`,
      quoted: (line) => `"${at(10)}",${line},"a, ""b"""`,
      twoLines: (line) => `${at(10)},${line},"a\nb"`,
      blank: () => '',
      short: () => `${at(10)},1`,
      long: () => `${at(10)},1,2,3`,
      word: () => `${at(10)},one,note`,
      openQuote: () => `${at(10)},1,"note`,
    };
    const stretch = fc.tuple(fc.constantFrom(...Object.keys(kinds)), fc.constantFrom(1, 1, 2, 3, 2500));
    const property = fc.asyncProperty(
      fc.array(stretch, { maxLength: 8 }),
      fc.constantFrom('\n', '\r\n', '\r'),
      async (stretches, end) => {
        const expected = { accepted: [], rejected: [] };
        let [text, line] = ['time,count,note\n', 2];
        for (const kind of stretches.flatMap(([kind, times]) => Array(times).fill(kind))) {
          if (kind !== 'blank')
            expected[['good', 'quoted', 'twoLines'].includes(kind) ? 'accepted' : 'rejected'].push(line);
          text += `${kinds[kind](line)}\n`;
          line += kind === 'twoLines' ? 2 : 1;
        }
        const { records, rejections, refused } = await read(text.replaceAll('\n', end), { settings: counts() });
        expect(refused).toBe(expected.accepted.length + expected.rejected.length > 0 ? undefined : 'it holds no rows');
        expect(records.map(({ line }) => line).join()).toBe(expected.accepted.join());
        expect(records.map(({ values }) => values[0]).join()).toBe(expected.accepted.join());
        expect(rejections.map(({ line }) => line).join()).toBe(expected.rejected.join());
      },
    );
    await fc.assert(property, runs(50));
  });

  const record = (minute) => ({ symbol: 'A', time: at(minute), open: 1.5, high: 2, low: 1, close: 2, volume: 5 });
  const records = [10, 11, 12].map(record);
  const csv = lines(`symbol,${HEADER}`, ...records.map((row) => Object.values(row).join()));
  const samples = [
    csv,
    csv.replaceAll(',', ';').replaceAll('2024-07-01', '13/07/24'),
    lines(`${at(10)},2,${BAR}`, `${at(11)},2,${BAR}`),
    lines('Price,Open,High,Low,Close,Volume', 'Ticker,A,A,A,A,A', `${at(10)},${BAR}`),
    JSON.stringify({ bars: { A: records } }, null, 1),
    JSON.stringify({ columns: HEADER.split(','), data: [[1719842400, ...BAR]] }),
    lines(...records.map((row) => JSON.stringify(row))),
    gzipSync(csv),
    zipSync({ 'a.csv': Buffer.from(csv), 'b.csv': Buffer.from(csv) }, { mtime: '2024-07-01T12:00' }),
    parquetWriteBuffer({
      columnData: Object.keys(records[0]).map((name) => ({ name, data: records.map((row) => row[name]) })),
    }),
  ].map((sample) => Buffer.from(sample));
  const feeds = [
    feedOf(),
    feedOf(counts({ period: '1d', fields: { symbol: { type: 'category' }, count: { column: 3 } } })),
  ];

  const junk = fc.oneof(
    fc.uint8Array({ maxLength: 3 }),
    fc
      .constantFrom(...'",;\n\r{}[]:-.9 e', 'null', '__proto__', '99999999999', HEADER)
      .map((text) => Buffer.from(text)),
  );
  const edit = fc.tuple(fc.nat(), fc.constantFrom(0, 1, 1, 2, 20, 1e6), junk);
  const damaged = fc
    .tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 4 }))
    .map(([sample, edits]) =>
      edits.reduce((bytes, [place, length, insert]) => {
        const start = place % (bytes.length + 1);
        return Buffer.concat([bytes.subarray(0, start), insert, bytes.subarray(start + length)]);
      }, sample),
    );

  it.each([
    ['damaged files', damaged, 3000],
    ['any bytes', fc.uint8Array({ maxLength: 200 }), 300],
    ['any JSON', fc.json({ maxDepth: 4 }), 500],
  ])('%s neither crash the reader nor break the accounting', async (_, contents, count) => {
    const property = fc.asyncProperty(contents, fc.constantFrom(...feeds), async (content, feed) => {
      const { rows, records, rejections, skipped } = await read(content, { feed, path: 'A.json.csv' });
      expect(rows).toBe(records.length + rejections.length);
      if (skipped) expect(rows).toBe(0);
      for (const { entity, instant, line, values } of records) {
        expect(entity !== '' && line >= 1 && instant >= 0 && instant < Date.UTC(2200, 0)).toBe(true);
        expect(values.filter((value) => Math.abs(value) === Infinity)).toEqual([]);
      }
    });
    await fc.assert(property, runs(count));
  });
});
