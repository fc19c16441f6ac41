import { UserError } from '../feed/errors.js';
import type { Feed } from '../feed/feed.js';
import type { Policy } from '../feed/settings/repair.js';

export const OUT_OF_ORDER = 'out-of-order';
export const OUT_OF_HOURS = 'out-of-session';

/** What is certain: these change no value. */
const CERTAIN: Record<string, Policy> = { duplicate: 'deduplicate', [OUT_OF_ORDER]: 'reorder' };

/** What `--correct` adds. */
const CORRECTING: Record<string, Policy> = { restated: 'deduplicate', 'wrong-unit': 'rescale', 'bad-tick': 'pull' };

/** The policies that serve each check which is about a row's key rather than its values. */
const FOR_KEYS = new Map<string, Policy[]>([
  ['duplicate', ['keep', 'flag', 'drop', 'deduplicate']],
  ['restated', ['keep', 'flag', 'drop', 'deduplicate']],
  [OUT_OF_ORDER, ['flag', 'drop', 'reorder']],
  [OUT_OF_HOURS, ['keep', 'flag', 'drop']],
]);
const FOR_VALUES: Policy[] = ['keep', 'flag', 'drop', 'rescale', 'fill', 'pull'];

export const isAboutKey = (check: string): boolean => FOR_KEYS.has(check);

export type PolicyOf = (check: string) => Policy;

/** The user's policies, over the correcting ones if they are asked for, over the certain ones. */
export function policiesOf({ settings }: Feed, correct: boolean): PolicyOf {
  const { policies, otherwise } = settings.repair;
  for (const [check, policy] of Object.entries(policies)) {
    const fitting = FOR_KEYS.get(check) ?? FOR_VALUES;
    if (!fitting.includes(policy)) {
      throw new UserError(`The policy for ${check} cannot be ${policy}. Choose from ${fitting.join(', ')}.`);
    }
  }
  const chosen = new Map(Object.entries({ ...CERTAIN, ...(correct ? CORRECTING : {}), ...policies }));
  return (check) => chosen.get(check) ?? otherwise;
}
