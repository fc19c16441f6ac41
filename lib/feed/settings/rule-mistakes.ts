import { durationOf } from '../time.js';
import type { Names } from './expression/names.js';
import { textTerm } from './expression/read.js';
import { ExpressionError } from './expression/term.js';
import { REMEMBERED } from './remembered.js';
import type { RuleSettings } from './rules.js';
import type { Settings } from './schema.js';

/** Runs a test of one key, and notes the `ExpressionError` that it throws. */
export type Attempt = (key: string, test: () => unknown) => void;

export function need(holds: unknown, advice: string): void {
  if (!holds) throw new ExpressionError(advice);
}

function needLimits({ min, max }: { min?: number; max?: number }): void {
  need(min !== undefined || max !== undefined, 'give `min`, `max` or both');
  need((min ?? -Infinity) <= (max ?? Infinity), 'set `max` no lower than `min`');
}

/** Tries all that a rule names, and whatever its keys ask of each other. */
export function tryRule(rule: RuleSettings, names: Names, settings: Settings, attempt: Attempt): void {
  const condition = (key: string, source: string) => attempt(key, () => names.read(source, 'condition'));
  const numbers = (key: string, ...given: (string | number | undefined)[]) => {
    for (const name of given) if (typeof name === 'string') attempt(key, () => names.number(name));
  };
  const fields = (key: string, ...given: string[]) => {
    for (const name of given) attempt(key, () => names.field(name));
  };

  for (const [i, { when }] of (rule.except ?? []).entries()) if (when) condition(`except[${i}].when`, when);
  if ('scope' in rule) {
    const { most } = REMEMBERED[rule.scope];
    attempt('remember', () => need((rule.remember ?? 0) <= most, `one entity remembers at most ${most} keys`));
  }

  if ('assert' in rule) condition('assert', rule.assert);
  else if ('unique' in rule) fields('unique', ...rule.unique);
  else if ('determines' in rule) {
    fields('key', ...rule.key);
    fields('determines', ...rule.determines);
  } else if ('when' in rule) {
    condition('when', rule.when);
    condition('then', rule.then);
    const { period } = settings;
    attempt('within', () => need(durationOf(rule.within) >= durationOf(period), `allow at least a period, ${period}`));
  } else if ('correlate' in rule) {
    numbers('correlate', ...rule.correlate);
    attempt('min', () => needLimits(rule));
  } else if ('implies' in rule) {
    fields('field', rule.field);
    fields('implies', rule.implies);
  } else if ('oneOf' in rule) {
    attempt('field', () => {
      const text = rule.oneOf.find((member) => typeof member === 'boolean' || !Number.isFinite(Number(member)));
      const fits = names.term(rule.field).type === 'text' || text === undefined;
      need(fits, `${rule.field} holds numbers, and "${text}" is none: give the field \`type: category\``);
    });
  } else if ('pattern' in rule) {
    attempt('field', () => need(names.term(rule.field).type === 'text', `give ${rule.field} \`type: category\``));
    attempt('pattern', () => textTerm('matchesWhole', { type: 'text', op: 'entity' }, rule.pattern));
  } else if ('reference' in rule) {
    attempt('field', () => names.number(names.field(rule.field).name));
    const first = settings.rules.find((other) => 'reference' in other && other.field === rule.field);
    attempt('field', () => need(first === rule, `${first?.name} compares it with the reference already: keep one`));
    attempt('except', () => need(!rule.except?.some(({ when }) => when), 'a day is no record: leave `when` out'));
  } else {
    numbers('field', rule.field);
    if ('order' in rule) numbers('by', rule.by);
    else if ('step' in rule) attempt('step', () => needLimits(rule.step));
    else if ('speed' in rule) {
      attempt('speed', () => needLimits(rule.speed));
      attempt('speed.per', () => need(durationOf(rule.speed.per ?? settings.period) > 0, 'write a duration above 0'));
    } else {
      const [low, high] = rule.between;
      numbers('between', low, high);
      const isBackwards = typeof low === 'number' && typeof high === 'number' && low > high;
      attempt('between', () => need(!isBackwards, 'write the lower bound first'));
    }
  }
}
