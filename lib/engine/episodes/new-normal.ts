import type { Check } from '../entity/check.js';
import type { EntityFrame } from '../entity/frame.js';
import { Phase, Slot } from './machine.js';

/**
 * At a session's open, ages an entity's episodes, and accepts those that have lasted `sessions` and can be right.
 * A field's change is not accepted while that field, or the whole record, has a fault that cannot be right.
 */
export function acceptLasting(frame: EntityFrame, checks: readonly Check[], sessions: number): void {
  const open = checks.flatMap(({ episode }, i) => {
    const checkState = frame.checkStates[i];
    if (!episode || checkState.episode[Slot.phase] === Phase.healthy) return [];
    // A session without a valid record says nothing of whether a change has lasted.
    const hasShown = checkState.episode[Slot.hasShown];
    checkState.episode[Slot.sessions] += hasShown;
    checkState.episode[Slot.hasShown] = 0;
    const age = hasShown * checkState.episode[Slot.sessions];
    const { field, canBeRight } = episode.watched;
    return {
      episode,
      checkState,
      field,
      isDue: age >= sessions && checkState.episode[Slot.phase] !== Phase.recovering,
      canBeRight: canBeRight?.(checkState) ?? false,
    };
  });
  const wrong = open.filter(
    ({ checkState, canBeRight }) => !canBeRight && checkState.episode[Slot.phase] === Phase.faulty,
  );
  for (const one of open.filter(({ isDue, canBeRight }) => isDue && canBeRight)) {
    if (one.field && wrong.some(({ field }) => field === '' || field === one.field)) continue;
    const retires = one.episode.watched.accept?.(frame, one.checkState) === 'retired';
    for (const { episode, checkState } of retires ? open : [one]) episode.accept(frame, checkState);
  }
}
