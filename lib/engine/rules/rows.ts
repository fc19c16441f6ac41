import { textTerm } from '../../feed/settings/expression/read.js';
import { constant, leavesOf, type Term } from '../../feed/settings/expression/term.js';
import type { Rule } from '../../feed/settings/rules.js';
import type { Check } from '../entity/check.js';
import { type EntityFrame, type Finding, Presence } from '../entity/frame.js';
import { compile } from './evaluate.js';
import { minus } from './kernels.js';
import type { RuleParts } from './rule.js';

type Describe = (frame: EntityFrame, period: number) => Omit<Finding, 'type' | 'check'>;

const applies = (parts: RuleParts, frame: EntityFrame, p: number): boolean =>
  (parts.isLate ? frame.presence[p] === Presence.valid : frame.row[p] >= 0) && !parts.isExcepted(frame, p);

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
  return parts.check(0, (frame) => {
    const truths = values.of(frame);
    for (let p = frame.from; p < frame.to; p++) {
      p = nextFalse(truths, p, frame.to);
      if (p < frame.to && applies(parts, frame, p)) parts.flag(frame, p, describe(frame, p));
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
  return holds(parts, condition, (frame, p) => {
    if (only) return { field: only[0], observed: only[1](frame, p), detail };
    const observed = Array.from(cells, ([name, read]) => `${name} ${read(frame, p) ?? 'empty'}`).join(', ');
    return { field: '', observed, detail };
  });
}

export function oneOf(parts: RuleParts, { field, oneOf: given }: Rule<'oneOf'>): Check {
  const term = parts.term(field);
  const members = given.map((member) => (term.type === 'text' ? String(member).normalize() : Number(member)));
  const read = parts.cellReader(term);
  const detail = `not one of ${members.slice(0, 10).join(', ')}${members.length > 10 ? ' and the others' : ''}`;
  const condition: Term = { type: 'condition', op: 'in', args: [term], members };
  return holds(parts, condition, (frame, p) => ({ field, observed: read(frame, p), detail }));
}

export function pattern(parts: RuleParts, { field, pattern: source }: Rule<'pattern'>): Check {
  const term = parts.term(field);
  const read = parts.cellReader(term);
  const detail = `does not match ${source}`;
  return holds(parts, textTerm('matchesWhole', term, source), (frame, p) => ({
    field,
    observed: read(frame, p),
    detail,
  }));
}

export function between(parts: RuleParts, { field, between: bounds }: Rule<'between'>): Check {
  const terms = [field, ...bounds].map((given) => (typeof given === 'string' ? parts.term(given) : constant(given)));
  const [subject, lowest, highest] = terms.map((term) => compile(parts.feed, term));
  const readers = terms.map((term) => parts.cellReader(term));
  return parts.check(0, (frame) => {
    const values = subject.of(frame);
    const lows = lowest.of(frame);
    const highs = highest.of(frame);
    for (let p = frame.from; p < frame.to; p++) {
      p = nextOutside(values, lows, highs, p, frame.to);
      if (p === frame.to || !applies(parts, frame, p)) continue;
      if (!(minus(values[p], lows[p]) < 0 || minus(values[p], highs[p]) > 0)) continue;
      const [observed, low, high] = readers.map((read) => read(frame, p) as number | undefined);
      parts.flag(frame, p, { field, observed, low, high });
    }
  });
}

export function implication(parts: RuleParts, { field, implies }: Rule<'implies'>): Check {
  const [premise, consequence] = [parts.values(field), parts.values(implies)];
  const detail = `${field} without ${implies}`;
  return parts.check(0, (frame) => {
    const needed = consequence.of(frame);
    for (let p = frame.from; p < frame.to; p++) {
      p = nextEmpty(needed, p, frame.to);
      if (p === frame.to || Number.isNaN(premise.of(frame)[p]) || !applies(parts, frame, p)) continue;
      parts.flag(frame, p, { field: implies, detail });
    }
  });
}
