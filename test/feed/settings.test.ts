import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checksFor } from '../../lib/engine/entity/checks.js';
import { UserError } from '../../lib/feed/errors.js';
import { Feed } from '../../lib/feed/feed.js';
import { builtInChecks } from '../../lib/feed/settings/check-names.js';
import { settingsJsonSchema } from '../../lib/feed/settings/json-schema.js';
import { loadSettings, parseSettings } from '../../lib/feed/settings/load.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { settingsSchema } from '../../lib/feed/settings/schema.js';
import { ROOT, scratch } from '../support/command.js';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const settingsOf = (yaml) => resolveSettings(parseSettings(yaml));

function complaintAbout(written) {
  try {
    checksFor(new Feed(typeof written === 'string' ? settingsOf(written) : resolveSettings(written)));
    return '';
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return error.message.replace('The settings are not valid:\n', '').trim();
  }
}

const withRule = (...lines) =>
  `fields: { price: {}, tax: {}, state: { type: category } }\nrules:\n  - name: r\n    ${lines.join('\n    ')}`;

describe('settings', () => {
  it('are minute bars until fields are named', () => {
    expect(Object.keys(settingsOf('').fields)).toEqual(['open', 'high', 'low', 'close', 'volume']);
    expect(settingsOf('fields:\n  count:')).toMatchObject({
      rules: [],
      timezone: 'UTC',
      fields: { count: { type: 'number' } },
    });
    const { volume } = settingsOf('preset: minute-bars\nfields: { volume: { required: false } }').fields;
    expect(volume).toMatchObject({ required: false, min: 0 });
  });

  it("add rules to the preset's, and replace a rule or series of the same name", () => {
    const { rules, series } = settingsOf(`
      series: { spread: { expression: high / low } }
      rules: [{ name: open-in-range, assert: open <= high }, { name: traded, assert: volume > 0 }]`);
    expect(rules.map(({ name }) => name)).toEqual([
      'close-in-range',
      'close-implies-volume',
      'open-in-range',
      'traded',
    ]);
    expect(series.spread).toEqual({ expression: 'high / low' });
  });

  it('keep the zeros that a name starts with', () => {
    const { rules, minimumRecords } = settingsOf(
      `${withRule('assert: tax > 0', 'except: { entities: [0700, 968] }')}\nminimumRecords: { 0005: 10 }`,
    );
    expect([rules[0].except[0].entities, minimumRecords]).toEqual([['0700', '968'], { '0005': 10 }]);
  });

  it('are plain JSON, and resolve to themselves', () => {
    const settings = loadSettings(join(ROOT, 'examples/orders.yaml'));
    expect(resolveSettings(JSON.parse(JSON.stringify(settings)))).toEqual(settings);
  });

  it('are read from a file as an editor on Windows saves it, with paths relative to it', () => {
    const path = join(scratch(), 'feedwatch.yaml');
    writeFileSync(path, '\ufeffperiod: 5m\r\nentities: table.csv\r\n');
    const expected = { period: '5m', detector: 'tr', entities: join(path, '../table.csv') };
    expect(loadSettings(path, { detector: 'tr' })).toMatchObject(expected);
  });
});

describe('a mistake names its key and the fix', () => {
  it.each([
    ['calender: nyse', 'calender: there is no such key: did you mean calendar?'],
    ['calendar: nsye', 'calendar.name: "nsye" is not known here: did you mean nyse?'],
    ['warmUpSessions: 0', 'warmUpSessions: write a number of at least 1'],
    ['fields: { a: { required: yes } }', 'fields.a.required: write true or false, not "yes"'],
    ['fields: { a b: {} }', 'fields.a b: use letters, digits and _, starting with a letter'],
    ['fields: { a: { min: 2, max: 1 } }', 'fields.a: no value is valid: raise `max`'],
    ['fields: { a: { groupBy: b }, b: {} }', 'fields.a.groupBy: give b `type: category`'],
    ['input: { entity: { colum: a } }', 'input.entity.colum: there is no such key: did you mean column?'],
    ['series: { a: { expression: a + 1 } }', 'series.a: a series cannot be defined by itself: a uses a'],
    ['disable: [volume-spikes]', 'disable: "volume-spikes" is not known here: did you mean volume-spike?'],
    ['disable: [late]', 'disable: late accounts for data that was not checked, so it stays on: remove it'],
    ['rules: [{ assert: open > 0 }]', 'rules[0].name: it is missing: write text'],
    ['rules: [{ name: gap, assert: open > 0 }]', 'rules.gap.name: a built-in check has this name: choose another'],
    [withRule('asert: tax > 0'), 'rules.r.asert: there is no such key: did you mean assert?'],
    [withRule('field: tax', 'speed: { mxa: 1 }'), 'rules.r.speed.mxa: there is no such key: did you mean max?'],
    [withRule('field: tax', 'step: {}'), 'rules.r.step: give `min`, `max` or both'],
    [withRule('field: state', 'order: increasing'), 'rules.r.field: state holds text, so name a numeric field'],
    [withRule('field: tax', 'pattern: a'), 'rules.r.field: give tax `type: category`'],
    [withRule('unique: [tax, pric]'), 'rules.r.unique: "pric" is not known here: did you mean price?'],
    [withRule('when: tax > 0', 'then: tax < 0', 'within: 5s'), 'rules.r.within: allow at least a period, 1m'],
  ])('%j', (yaml, complaint) => expect(complaintAbout(yaml)).toBe(complaint));

  it.each([
    ['prise > 0', 'did you mean price?'],
    ['price = 0', 'at character 7: compare with ==, !=, <= or >='],
    ['price > 0 and tax > 0', 'write &&, || and ! for and, or and not'],
    ['price is not null', 'write has(FIELD) to ask whether a cell is filled in'],
    ['state in ("NJ", "NY")', 'write a list in square brackets'],
    ['state == NJ', 'if it is a text, write "NJ"'],
    ['state == 7', 'put it in quotes'],
    ['price', 'compare it with something'],
    ['0 < price < 5', 'join comparisons with &&'],
    ['state.matches("\\d")', 'write a pattern as a raw string'],
    ['state.matches("(?=a)")', 'no look-around'],
    ['previous(state).contains("N")', 'give contains a field'],
    ['price.constructor == 1', 'has no meaning in a rule'],
    ['toString(price) == 1', '"toString" is not known here'],
  ])('in the expression %s', (source, advice) => {
    const complaint = complaintAbout(withRule(`assert: ${source}`));
    expect(complaint).toMatch(/^rules\.r\.assert: /);
    expect(complaint).toContain(advice);
  });

  it.each(['!has(tax)', '! has(tax)', '"NJ" == state', 'tax > 0 ? true : false'])(
    'where YAML misreads %s',
    (source) => {
      expect(complaintAbout(withRule(`assert: ${source}`))).toMatch(/^line 4: .* in single quotes/);
      expect(complaintAbout(withRule(`assert: '${source}'`))).toBe('');
    },
  );

  it('where a rule is of no kind, or of two', () => {
    for (const yaml of [withRule('field: tax'), withRule('assert: tax > 0', 'unique: tax')]) {
      expect(complaintAbout(yaml)).toMatch(/^rules\.r: give it a name, and exactly one of assert, between/);
    }
  });

  it('where series double in size with each definition', () => {
    const doubled = (_, i) => [`s${i + 1}`, { expression: `s${i} + s${i}` }];
    const series = Object.fromEntries(Array.from({ length: 60 }, doubled));
    expect(complaintAbout({ fields: { s0: {} }, series })).toContain('series.s10: it reads more than 1000 values');
  });

  it('whatever is put in place of any one setting', () => {
    const sound = {
      ...loadSettings(join(ROOT, 'examples/orders.yaml')),
      events: [{ name: 'fair', date: '2024-03-04' }],
    };
    const pathsIn = (value) =>
      value && typeof value === 'object'
        ? Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])])
        : [];
    const odd = fc.oneof(
      fc.jsonValue({ maxDepth: 1 }),
      fc.constantFrom('state', 'price', 'taxRate', 'hour', 'constructor', []),
    );
    const isExplained = (path, value) => {
      const written = JSON.parse(JSON.stringify(sound));
      path.slice(0, -1).reduce((parent, key) => parent[key], written)[path.at(-1)] = value;
      expect(complaintAbout(written)).not.toMatch(/Invalid (input|option|key)|Unrecognized|undefined|^top level/m);
    };
    fc.assert(fc.property(fc.constantFrom(...pathsIn(sound)), odd, isExplained), { seed: 3, numRuns: 1500 });
  });
});

describe('the JSON Schema', () => {
  const isValid = new Ajv({ strict: false, validateFormats: false }).compile(settingsJsonSchema());

  it('is current: `npm run schema` writes it', () => {
    expect(JSON.parse(read('feedwatch.schema.json'))).toEqual(settingsJsonSchema());
  });

  const examples = readdirSync(join(ROOT, 'examples')).filter((name) => name.endsWith('.yaml'));
  it.each(['feedwatch.yaml', ...examples.map((name) => `examples/${name}`)])('accepts %s', (path) => {
    expect(isValid(parseSettings(read(path))) || isValid.errors).toBe(true);
  });

  it.each(['calender: nyse', 'calendar: nsye', 'period: 5', withRule('asert: tax > 0')])('refuses %j', (yaml) => {
    expect(isValid(parseSettings(yaml))).toBe(false);
  });
});

describe('docs/settings.md', () => {
  const page = read('docs/settings.md');

  it('names every top-level key and every check that can be switched off', () => {
    const fields = { FIELD: { groupBy: 'CATEGORY' }, CATEGORY: { type: 'category' } };
    const names = [...Object.keys(settingsSchema.shape), ...builtInChecks({ fields })];
    expect(names.filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
  });

  it('has examples that are valid together', () => {
    const blocks = [...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) => parseSettings(yaml));
    expect(resolveSettings(...blocks).rules.length).toBeGreaterThan(10);
  });
});
