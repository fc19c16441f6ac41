import { describe, expect, it } from 'vitest';
import { categoryCode } from '../../lib/feed/hash.js';
import { contentOf, counts, lines, read } from './support.js';

const TABLE = [
  ['symbol', 'time', 'open', 'high', 'low', 'close', 'volume'],
  ['AAA', '2024-07-01 09:30:00', '1210.5', '1211.25', '1209.75', '1210.125', '12000'],
  ['BBB', '2024-07-01 09:31:00', '10.5', '11.25', '9.75', '10.25', '800'],
];

const write = (delimiter, cell = (text) => text) => lines(...TABLE.map((row) => row.map(cell).join(delimiter)));
const numbers = (format) => (text) => (/^[\d.]+$/.test(text) ? format(Number(text)) : text);
const CLEAN = write(',');

describe('a file as people save it gives the same records as the clean one', () => {
  it.each([
    ['a byte-order mark', `\ufeff${CLEAN}`],
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['CR', CLEAN.replaceAll('\n', '\r')],
    ['no last line end', CLEAN.trimEnd()],
    ['blank rows', `\n${CLEAN.replaceAll('\n', '\n \n,,,,,,\n')}`],
    ['a title', `Prices for July,,,,,,\nExported,2024-07-02 10:00\n\n${CLEAN}`],
    ['a title that is a column name', `Volume\n${CLEAN}`],
    ['group names above the header', `,,Price,,,,Volume\n${CLEAN}`],
    ["Excel's sep line", `sep=;\n${write(';')}`],
    ['a row of totals', `${CLEAN}Total,,1,1,1,1,12800\n`],
    ['a row of units', CLEAN.replace('\n', '\n,,USD,USD,USD,USD,shares\n')],
    ['a note with a date and a number', `Rows on,2024-07-01,2\n${CLEAN}`],
    ['tabs', write('\t')],
    ['bars', write('|')],
    ['spaces', write(' , ')],
    ['quotes', write(',', (text) => `"${text}"`)],
    ['spaces around quotes', write(', ', (text) => `"${text}"`)],
    ['a delimiter at the end', CLEAN.replaceAll('\n', ',\n')],
    ['capitals', CLEAN.toUpperCase()],
    ['decimal commas', write(';', (text) => text.replace('.', ','))],
    [
      'German numbers',
      write(
        ';',
        numbers((value) => value.toLocaleString('de-DE')),
      ),
    ],
    [
      'French numbers',
      write(
        ';',
        numbers((value) => value.toLocaleString('fr-FR')),
      ),
    ],
    [
      'Swiss numbers',
      write(
        ';',
        numbers((value) => value.toLocaleString('de-CH')),
      ),
    ],
    [
      'dollars',
      write(
        ',',
        numbers((value) => `"$${value.toLocaleString('en-US')}"`),
      ),
    ],
    [
      'exponents',
      write(
        ',',
        numbers((value) => value.toExponential()),
      ),
    ],
  ])('with %s', async (_, text) => {
    const clean = contentOf(await read(CLEAN));
    expect(clean.records).toHaveLength(2);
    expect(contentOf(await read(text))).toEqual(clean);
  });

  it('in UTF-16, once the setting that the refusal names is made', async () => {
    const bytes = Buffer.from(`\ufeff${write('\t')}`, 'utf16le');
    expect((await read(bytes)).refused).toContain('input.encoding');
    const settings = { input: { encoding: 'utf-16le' } };
    expect(contentOf(await read(bytes, { settings }))).toEqual(contentOf(await read(CLEAN)));
  });
});

describe('numbers', () => {
  const valuesOf = async (delimiter, cells, input = {}) => {
    const text = lines(`time${delimiter}count`, ...cells.map((cell) => `2024-01-01 00:00${delimiter}"${cell}"`));
    const { records, rejections, refused } = await read(text, { settings: counts({ input }) });
    return refused ?? [...records.map(({ values }) => values[0]), ...rejections.map(({ observed }) => observed)];
  };

  it('are not guessed where a mark may be either kind', async () => {
    expect(await valuesOf(';', ['1.234', '12'])).toContain('input.decimal');
    expect(await valuesOf(',', ['1,234', '12'])).toContain('input.decimal');
    expect(await valuesOf(';', ['1.234', '12'], { decimal: 'comma' })).toEqual([1234, 12]);
  });

  it('are settled by another number, however far down', async () => {
    const values = await valuesOf(';', ['1.234', ...Array(500).fill('7'), '2,5']);
    expect([values[0], values.at(-1)]).toEqual([1234, 2.5]);
  });

  it('that are missing are accepted as NaN, and negative ones as they are', async () => {
    const missing = ['', 'NA', 'n/a', 'null', 'NaN', '#N/A'];
    expect(await valuesOf(',', [...missing, '-5', '(5)'])).toEqual([...missing.map(() => Number.NaN), -5, -5]);
  });

  it('that are something else are rejected', async () => {
    const odd = ['0x10', 'Infinity', '1e999', '12abc', '1.2.3', '.', '#DIV/0!', '5%', '1 2', '2,5'];
    expect(await valuesOf(',', ['1.5', '2.5', ...odd])).toEqual([1.5, 2.5, ...odd]);
  });
});

describe('categories', () => {
  const settings = counts({ fields: { state: { type: 'category' } } });

  it('become codes, with their texts beside them', async () => {
    const { records, categories } = await read(
      lines('time,state', ...['NJ', ' NA', '', '7'].map((state) => `2024-01-01,${state}`)),
      { settings },
    );
    expect(records.map(({ values }) => values[0])).toEqual([
      categoryCode('NJ'),
      categoryCode('NA'),
      Number.NaN,
      categoryCode('7'),
    ]);
    expect(categories).toEqual(['NJ', 'NA', '7']);
  });

  it('in another encoding are rejected, not merged', async () => {
    const bytes = Buffer.from(lines('time,state', '2024-01-01,Zürich'), 'latin1');
    expect((await read(bytes, { settings })).rejections[0].reason).toContain('input.encoding');
    expect((await read(bytes, { settings: { ...settings, input: { encoding: 'windows-1252' } } })).categories).toEqual([
      'Zürich',
    ]);
  });
});
