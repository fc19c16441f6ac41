import type { Check, CheckState } from '../entity/check.js';
import type { EntityFrame } from '../entity/frame.js';
import type { EntityEpisode } from './entity-episode.js';
import { Trait } from './episode.js';
import { Phase, Slot } from './machine.js';

interface Open {
  episode: EntityEpisode;
  checkState: CheckState;
  field: string;
  canBeRight: boolean;
}

function openEpisodes({ checkStates }: EntityFrame, checks: readonly Check[]): Open[] {
  const open: Open[] = [];
  for (let i = 0; i < checks.length; i++) {
    const { episode } = checks[i];
    const checkState = checkStates[i];
    if (!episode || checkState.episode[Slot.phase] === Phase.healthy) continue;
    const { field, canBeRight } = episode.watched;
    open.push({ episode, checkState, field, canBeRight: canBeRight?.(checkState) ?? false });
  }
  return open;
}

/** Whether one episode ends when another is accepted, having been measured against the baseline that the other outdates. */
const endsWith = (one: Open, other: Open): boolean =>
  other.episode.watched.outdates !== undefined &&
  one.field === other.field &&
  (one.canBeRight || one.episode.watched.goesByScale === true);

/**
 * Between two sessions, the episodes that have lasted `sessions` and can be right. A session without a valid record says
 * nothing of that. A field's change is not accepted while it, or the whole record, has a fault that cannot be right.
 */
function lasting(open: readonly Open[], sessions: number): Open[] {
  const wrong = open.filter(
    ({ checkState, canBeRight }) => !canBeRight && checkState.episode[Slot.phase] === Phase.faulty,
  );
  return open.filter((one) => {
    const { episode } = one.checkState;
    const isDue =
      episode[Slot.hasShown] === 1 &&
      episode[Slot.sessions] + 1 >= sessions &&
      episode[Slot.phase] !== Phase.recovering;
    const holdsBack = (other: Open) => [one.field, ''].includes(other.field) && !endsWith(other, one);
    return isDue && one.canBeRight && !(one.field && wrong.some(holdsBack));
  });
}

/** At a session's close, empties the baselines that a change makes useless, if the next open will accept it. */
export function forgetOutdated(frame: EntityFrame, checks: readonly Check[], sessions: number): void {
  for (const { episode, checkState } of lasting(openEpisodes(frame, checks), sessions))
    for (const check of episode.watched.outdates?.(checkState) ?? []) frame.stateOf(check).forget();
}

/** At a session's open, accepts the episodes that have lasted, and ages the others. */
export function acceptLasting(frame: EntityFrame, checks: readonly Check[], sessions: number): void {
  const open = openEpisodes(frame, checks);
  for (const one of lasting(open, sessions)) {
    const { watched } = one.episode;
    if (one.checkState.episode[Slot.phase] === Phase.healthy) continue;
    const retires = watched.accept?.(frame, one.checkState) === 'retired';
    for (const other of open.filter((other) => retires || other === one || endsWith(other, one))) {
      if (retires && other !== one) other.checkState.episode[Slot.traits] |= Trait.retired;
      other.episode.accept(frame, other.checkState);
      if (other !== one && other.episode.watched.goesByScale) other.checkState.state.fill(0);
    }
  }
  for (const { checkState } of open) {
    checkState.episode[Slot.sessions] += checkState.episode[Slot.hasShown];
    checkState.episode[Slot.hasShown] = 0;
  }
}
