import { NO_OVERRIDES, type Overrides, type Window } from '../engine/findings.js';
import { UserError } from '../feed/errors.js';
import { allowanceOf } from '../feed/schedule.js';
import { DAY } from '../feed/time.js';
import { feedTime } from './clock.js';
import type { Runtime } from './ports.js';
import { stow } from './store/blobs.js';
import { readValue, updateDocument } from './store/documents.js';
import { toJson } from './store/format.js';
import { alone } from './store/items.js';
import { OVERRIDES, SEAL } from './store/state.js';

/** A window is kept for as long as the sessions that can be judged again, and for these closed days besides. */
const CLOSED_DAYS = 4;

/** The next tick reads the change. `change` may run more than once. */
export async function changeOverrides(runtime: Runtime, change: (overrides: Overrides) => Overrides): Promise<void> {
  // A state that is fed with history is behind the clock.
  const { sealedTo = Infinity } = (await readValue(runtime, SEAL)) ?? {};
  const horizon =
    Math.min(sealedTo, (await feedTime(runtime)) ?? -Infinity) -
    allowanceOf(runtime.feed) -
    (runtime.feed.settings.keepSessions + CLOSED_DAYS) * DAY;
  const current = (windows: Window[]) => windows.filter(({ to }) => to > horizon);
  await updateDocument<Overrides>(runtime, OVERRIDES, ({ expected, muted } = NO_OVERRIDES) => {
    const changed = change({ expected: current(expected), muted: current(muted) });
    // An operator may write to this one item alone.
    if (!stow(runtime, alone(OVERRIDES.pk), toJson(changed)).item.blob) return changed;
    throw new UserError(
      'There are too many mutes and expectations. End some, or move them to `events` in the settings.',
    );
  });
}

export const addOverride = (runtime: Runtime, kind: keyof Overrides, window: Window): Promise<void> =>
  changeOverrides(runtime, (overrides) => ({ ...overrides, [kind]: [...overrides[kind], window] }));

/** Whether a window still has a period to come. A state that is fed with history is behind the clock. */
export const isUnfinished = ({ to }: Window, now: number, sealedTo = now): boolean => to > Math.min(now, sealedTo);
