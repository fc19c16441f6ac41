import { textTerm } from '../../feed/settings/expression/read.js';
import { constant, leavesOf, type Term } from '../../feed/settings/expression/term.js';
import type { Rule } from '../../feed/settings/rules.js';
import type { Check } from '../entity/check.js';
import { type Finding, Presence, type Span } from '../entity/span.js';
import { compile } from './evaluate.js';
import { minus } from './kernels.js';
import type { RuleParts } from './rule.js';

type Describe = (span: Span, period: number) => Omit<Finding, 'type' | 'check'>;

const applies = (parts: RuleParts, span: Span, p: number): boolean =>
  (parts.isLate ? span.presence[p] === Presence.valid : span.row[p] >= 0) && !parts.isExcepted(span, p);

// Each search gives `to` if it finds nothing. A loop that calls nothing compiles to far quicker code.
function nextFalse(truths: Float64Array, from: number, to: number): number {
  for (let p = from; p < to; p++) if (truths[p] === 0) return p;
  return to;
}

function nextEmpty(values: Float64Array, from: number, to: number): number {
  for (let p = from; p < to; p++) if (Number.isNaN(values[p])) return p;
  return to;
}

function nextOutside(values: Float64Array, lows: Float64Array, highs: Float64Array, from: number, to: number): number {
  for (let p = from; p < to; p++) if (values[p] < lows[p] || values[p] > highs[p]) return p;
  return to;
}

/** A record breaks the rule where the condition is false, and not where it is unknown. */
function holds(parts: RuleParts, condition: Term, describe: Describe): Check {
  const values = compile(parts.feed, condition);
  return parts.check(0, (span) => {
    const truths = values.of(span);
    for (let p = span.from; p < span.to; p++) {
      p = nextFalse(truths, p, span.to);
      if (p < span.to && applies(parts, span, p)) parts.flag(span, p, describe(span, p));
    }
  });
}

export function assertion(parts: RuleParts, rule: Rule<'assert'>): Check {
  const condition = parts.condition(rule.assert);
  const cells = new Map<string, ReturnType<RuleParts['cellReader']>>();
  for (const leaf of leavesOf(condition)) {
    if ('name' in leaf) cells.set(leaf.name, parts.cellReader({ ...leaf, op: 'field' }));
  }
  const detail = `not true that ${rule.assert.trim().replace(/\s+/g, ' ')}`;
  const [only] = cells.size === 1 ? cells : [];
  return holds(parts, condition, (span, p) => {
    if (only) return { field: only[0], observed: only[1](span, p), detail };
    const observed = Array.from(cells, ([name, read]) => `${name} ${read(span, p) ?? 'empty'}`).join(', ');
    return { field: '', observed, detail };
  });
}

export function oneOf(parts: RuleParts, { field, oneOf: given }: Rule<'oneOf'>): Check {
  const term = parts.term(field);
  const members = given.map((member) => (term.type === 'text' ? String(member).normalize() : Number(member)));
  const read = parts.cellReader(term);
  const detail = `not one of ${members.slice(0, 10).join(', ')}${members.length > 10 ? ' and the others' : ''}`;
  const condition: Term = { type: 'condition', op: 'in', args: [term], members };
  return holds(parts, condition, (span, p) => ({ field, observed: read(span, p), detail }));
}

export function pattern(parts: RuleParts, { field, pattern: source }: Rule<'pattern'>): Check {
  const term = parts.term(field);
  const read = parts.cellReader(term);
  const detail = `does not match ${source}`;
  return holds(parts, textTerm('matchesWhole', term, source), (span, p) => ({
    field,
    observed: read(span, p),
    detail,
  }));
}

export function between(parts: RuleParts, { field, between: bounds }: Rule<'between'>): Check {
  const terms = [field, ...bounds].map((given) => (typeof given === 'string' ? parts.term(given) : constant(given)));
  const [subject, lowest, highest] = terms.map((term) => compile(parts.feed, term));
  const readers = terms.map((term) => parts.cellReader(term));
  return parts.check(0, (span) => {
    const values = subject.of(span);
    const lows = lowest.of(span);
    const highs = highest.of(span);
    for (let p = span.from; p < span.to; p++) {
      p = nextOutside(values, lows, highs, p, span.to);
      if (p === span.to || !applies(parts, span, p)) continue;
      if (!(minus(values[p], lows[p]) < 0 || minus(values[p], highs[p]) > 0)) continue;
      const [observed, low, high] = readers.map((read) => read(span, p) as number | undefined);
      parts.flag(span, p, { field, observed, low, high });
    }
  });
}

export function implication(parts: RuleParts, { field, implies }: Rule<'implies'>): Check {
  const [premise, consequence] = [parts.values(field), parts.values(implies)];
  const detail = `${field} without ${implies}`;
  return parts.check(0, (span) => {
    const needed = consequence.of(span);
    for (let p = span.from; p < span.to; p++) {
      p = nextEmpty(needed, p, span.to);
      if (p === span.to || Number.isNaN(premise.of(span)[p]) || !applies(parts, span, p)) continue;
      parts.flag(span, p, { field: implies, detail });
    }
  });
}
