import type { Session } from '../../feed/calendar.js';
import type { Feed, Field } from '../../feed/feed.js';
import { Tuning } from '../adaptive/tuning.js';
import { countKey, watchedCategories } from '../categories/counter.js';
import { type Mix, newMix } from '../categories/mix.js';
import { ShareWatch } from '../categories/shares.js';
import type { Violation } from '../findings.js';
import type { FeedFault } from '../incidents/feed-fault.js';
import { checkGroups, type Relation } from '../monitor/divergence.js';
import type { Carried } from '../tally.js';
import { carriedKeyOf, checkKeys, type KeyMemory, type KeyRule, memoryIdOf, newKeyMemory } from './keys.js';

/** What the rules across entities remember. Plain JSON. */
export interface AcrossState {
  relations: Record<string, Relation>;
  keys: KeyMemory[];
  mixes: { field: string; mix: Mix }[];
}

export const newAcrossState = (): AcrossState => ({ relations: {}, keys: [], mixes: [] });

interface Plan {
  keyRules: { rule: KeyRule; id: string }[];
  categories: Field[];
  tuning: Tuning;
}

const plans = new WeakMap<Feed, Plan>();

/** What the settings ask for, worked out once and not for every period. */
function planFor(feed: Feed): Plan {
  let plan = plans.get(feed);
  if (!plan) {
    const keyRules = feed.settings.rules.flatMap((rule) =>
      'scope' in rule && rule.scope === 'feed' && feed.isEnabled(rule.name) ? { rule, id: memoryIdOf(rule) } : [],
    );
    plan = { keyRules, categories: watchedCategories(feed), tuning: new Tuning(feed) };
    plans.set(feed, plan);
  }
  return plan;
}

/** The rules across entities, on the values that the shard carried for them. `carried` is in no set order. */
export function checkAcross(
  feed: Feed,
  state: AcrossState,
  session: Session,
  period: number,
  carried: readonly Carried[],
): { violations: Violation[]; faults: FeedFault[] } {
  const time = session.starts[period];
  const ofGroups = checkGroups(feed, state.relations, time, session.due, period < session.due ? carried : []);
  const { keyRules, categories, tuning } = planFor(feed);
  if (keyRules.length + categories.length + state.keys.length + state.mixes.length === 0) return ofGroups;
  const carriedFor = (wanted: string) => carried.filter(({ key }) => key === wanted);
  const found = [ofGroups];

  // Both lists are made anew, so that nothing is kept for what the settings no longer have.
  state.keys = keyRules.map(({ rule, id }) => {
    const memory = state.keys.find((kept) => kept.id === id) ?? newKeyMemory(id);
    found.push({ violations: checkKeys(feed, rule, memory, time, carriedFor(carriedKeyOf(rule))), faults: [] });
    return memory;
  });
  state.mixes = categories.map(({ name: field }) => {
    const mix = state.mixes.find((kept) => kept.field === field)?.mix ?? newMix(session.day);
    found.push(new ShareWatch(tuning, field, mix, session, period).take(carriedFor(countKey(field))));
    return { field, mix };
  });
  return {
    violations: found.flatMap(({ violations }) => violations),
    faults: found.flatMap(({ faults }) => faults),
  };
}
