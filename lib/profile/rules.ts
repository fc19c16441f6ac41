import { counted } from '../feed/words.js';
import { type Setting, share } from './draft.js';
import type { Evidence } from './evidence.js';
import { holds } from './fields.js';

/** A rule needs this many rows behind it, and this many for each value that it names. */
const MIN_ROWS = 100;
const MIN_ROWS_PER_VALUE = 20;
const MAX_SET = 30;

function rule(name: string, body: Record<string, unknown>, why: string): Setting {
  return { why, keys: Object.entries({ name: name.slice(0, 80), ...body }).map(([key, value]) => ({ key, value })) };
}

function sets({ feed, fields, categoryTexts }: Evidence): Setting[] {
  return feed.fields.flatMap(({ name, index }) => {
    const { categories, present } = fields[index];
    // A value seen once or twice is a stray, or a sign that others are yet to be seen.
    const usual = [...categories].filter(([, rows]) => rows > 2);
    const covered = usual.reduce((sum, [, rows]) => sum + rows, 0);
    const isSupported = present >= Math.max(MIN_ROWS, MIN_ROWS_PER_VALUE * usual.length);
    if (!isSupported || usual.length === 0 || usual.length > MAX_SET || !holds(present - covered, present)) return [];
    const oneOf = usual.map(([code]) => categoryTexts.get(code)).sort();
    return [rule(`known-${name}`, { field: name, oneOf }, `These are the values in ${share(covered, present)}.`)];
  });
}

function orders({ feed, fields, orders }: Evidence): Setting[] {
  const varies = (at: number) => fields[at].min < fields[at].max;
  // Between fields whose ranges do not overlap, an order says nothing that their sizes do not.
  const found = orders.filter(
    ({ a, b, rows, broken }) =>
      rows >= MIN_ROWS && holds(broken, rows) && varies(a) && varies(b) && fields[a].max > fields[b].min,
  );
  const has = (a: number, b: number) => found.some((order) => order.a === a && order.b === b);
  const isEqual = (a: number, b: number) => has(a, b) && has(b, a);
  const followsFromOthers = (a: number, b: number) =>
    fields.some((_, via) => has(a, via) && has(via, b) && !isEqual(a, via) && !isEqual(via, b));
  return found
    .filter(({ a, b }) => (isEqual(a, b) ? a < b : !followsFromOthers(a, b)))
    .map(({ a, b, rows, broken }) => {
      const [first, second] = [feed.fields[a].name, feed.fields[b].name];
      const [words, sign] = isEqual(a, b) ? ['equals', '=='] : ['at-most', '<='];
      const why = `True in ${share(rows - broken, rows)}.`;
      return rule(`${first}-${words}-${second}`, { assert: `${first} ${sign} ${second}` }, why);
    });
}

function counters({ feed, fields }: Evidence): Setting[] {
  return feed.fields.flatMap(({ name, index }) => {
    const { rises, falls } = fields[index];
    const why = `It goes up in ${share(rises, rises + falls, 'change')}.`;
    const isCounter = rises >= MIN_ROWS && holds(falls, rises);
    return isCounter ? [rule(`${name}-never-falls`, { field: name, order: 'increasing' }, why)] : [];
  });
}

function dependencies({ feed, fields, dependencies }: Evidence): Setting[] {
  // A field that nearly always has one value is "determined" by anything.
  const varies = (at: number) => {
    const { categories, present } = fields[at];
    return Math.max(...categories.values()) < 0.95 * present;
  };
  return dependencies
    .filter(({ b, rows, broken, seen }) => rows >= MIN_ROWS_PER_VALUE * seen.size && holds(broken, rows) && varies(b))
    .filter(({ rows }) => rows >= MIN_ROWS)
    .map(({ a, b, rows, broken, seen }) => {
      const [key, determines] = [feed.fields[a].name, feed.fields[b].name];
      const why = `Each of ${counted(seen.size, 'value')} of ${key} goes with one ${determines}, in ${share(rows - broken, rows)}.`;
      return rule(`${key}-determines-${determines}`, { key, determines }, why);
    });
}

/** The rules that a sample of any feed but bars supports. */
export const learnedRules = (evidence: Evidence): Setting => ({
  key: 'rules',
  why: 'These held in the sample. Remove any that did so by chance.',
  items: [sets, orders, counters, dependencies].flatMap((learn) => learn(evidence)),
});

/** What the rules for bars must give up for a sample, as they must for currencies and indices with no volume. */
export function barExceptions({ feed, fields, rows }: Evidence): Setting[] {
  const { present } = fields[feed.field('volume').index];
  if (holds(rows - present, rows)) return [];
  return [
    {
      key: 'fields',
      value: { volume: { required: false } },
      why: `There is a volume in only ${share(present, rows)}.`,
    },
    { key: 'disable', value: ['close-implies-volume'] },
  ];
}
