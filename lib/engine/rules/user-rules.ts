import type { Feed } from '../../feed/feed.js';
import type { RuleSettings } from '../../feed/settings/rules.js';
import type { Check } from '../entity/check.js';
import { correlationRule } from './correlation.js';
import { keyRule } from './keys.js';
import { assertion, between, implication, oneOf, pattern } from './rows.js';
import { RuleParts } from './rule.js';
import { stepRule } from './steps.js';
import { temporalRule } from './temporal.js';

const ON_ONE_RECORD = ['assert', 'between', 'oneOf', 'pattern', 'implies'];

function checkFor(parts: RuleParts, rule: RuleSettings): Check | undefined {
  if ('assert' in rule) return assertion(parts, rule);
  if ('between' in rule) return between(parts, rule);
  if ('oneOf' in rule) return oneOf(parts, rule);
  if ('pattern' in rule) return pattern(parts, rule);
  if ('implies' in rule) return implication(parts, rule);
  if ('scope' in rule) return keyRule(parts, rule);
  if ('when' in rule) return temporalRule(parts, rule);
  if ('correlate' in rule) return correlationRule(parts, rule);
  // The reference is compared after the close, in the monitor.
  return 'reference' in rule ? undefined : stepRule(parts, rule);
}

/** The settings' rules as checks: `early` ones judge a record by itself, and `late` ones run after `Sequence`. */
export function ruleChecks(feed: Feed): { early: Check[]; late: Check[] } {
  const checks = { early: [] as Check[], late: [] as Check[] };
  for (const rule of feed.settings.rules.filter(({ name }) => feed.isEnabled(name))) {
    const parts = new RuleParts(feed, rule, !ON_ONE_RECORD.some((kind) => kind in rule));
    const check = checkFor(parts, rule);
    if (check) checks[parts.isLate ? 'late' : 'early'].push(check);
  }
  return checks;
}
