import type { Feed } from '../../feed/feed.js';
import type { RuleSettings } from '../../feed/settings/rules.js';
import type { Check } from '../entity/check.js';
import { Presence, type Span } from '../entity/span.js';

type Rule<Key extends string> = Extract<RuleSettings, Record<Key, unknown>>;

function between(feed: Feed, { name, severity, field, between: bounds }: Rule<'between'>): Check {
  const [at, lowAt, highAt] = [field, ...bounds].map((fieldName) => feed.field(String(fieldName)).index);
  const scan = (span: Span) => {
    const { from, to, width, values, row } = span;
    for (let p = from; p < to; p++) {
      const observed = values[p * width + at];
      const low = values[p * width + lowAt];
      const high = values[p * width + highAt];
      if (row[p] < 0 || !(observed < low || observed > high)) continue;
      span.flag(p, { type: 2, check: name, field, observed, low: low || undefined, high: high || undefined, severity });
      span.presence[p] = Presence.invalid;
    }
  };
  return { id: `rule:${name}`, sizes: {}, scan };
}

function implies(feed: Feed, { name, severity, field, implies: other }: Rule<'implies'>): Check {
  const [at, otherAt] = [feed.field(field).index, feed.field(other).index];
  const scan = (span: Span) => {
    const { from, to, width, values, row } = span;
    for (let p = from; p < to; p++) {
      if (row[p] < 0 || !Number.isNaN(values[p * width + otherAt]) || Number.isNaN(values[p * width + at])) continue;
      span.flag(p, { type: 2, check: name, field: other, severity, detail: `${field} without ${other}` });
    }
  };
  return { id: `rule:${name}`, sizes: {}, scan };
}

/** Type 2: the rules among the values of one record. */
export const rowRules = (feed: Feed): Check[] =>
  feed.settings.rules
    .filter(({ name }) => feed.isEnabled(name))
    .flatMap((rule) => ('between' in rule ? between(feed, rule) : 'implies' in rule ? implies(feed, rule) : []));
