import { readBackfilledSnapshot } from '../store/baselines.js';
import type { SealState } from '../store/state.js';
import type { SealTransaction } from './transaction.js';

/** A backfill takes effect at once if it lacks no record that was sealed. Otherwise the next close takes it up. */
export const adoptsAtOnce = ({ lastHeard = -Infinity }: SealState, through: number): boolean => lastHeard <= through;

/** Returns whether the baseline has changed. */
export async function adoptBackfill({ runtime, state, surroundings: { backfill } }: SealTransaction): Promise<boolean> {
  if (!backfill || backfill.origin === state.baseline?.origin || !adoptsAtOnce(state, backfill.through)) return false;
  Object.assign(state, { baseline: backfill, scoredFrom: state.sealedTo, checkpoint: undefined });
  const allClear = !state.monitor?.tracked.some(({ incident }) => incident.resolved === undefined);
  if (allClear) state.monitor = (await readBackfilledSnapshot(runtime, backfill.origin))?.minutes ?? state.monitor;
  return true;
}
