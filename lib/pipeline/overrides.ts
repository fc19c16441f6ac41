import { NO_OVERRIDES, type Overrides, type Window } from '../engine/findings.js';
import { UserError } from '../feed/errors.js';
import { DAY } from '../feed/time.js';
import { feedTime } from './clock.js';
import type { Cloud } from './cloud.js';
import { allowanceOf } from './schedule.js';
import { stow } from './store/blobs.js';
import { updateDocument } from './store/documents.js';
import { toJson } from './store/format.js';
import { OVERRIDES } from './store/state.js';
import { alone } from './store/table.js';

/** A window is kept this long after it could last matter, for a monitor that is catching up. */
const KEPT_AFTER = 2 * DAY;

/** The next tick reads the change. `change` may run more than once. */
export async function changeOverrides(cloud: Cloud, change: (overrides: Overrides) => Overrides): Promise<void> {
  const horizon = ((await feedTime(cloud)) ?? -Infinity) - allowanceOf(cloud.feed) - KEPT_AFTER;
  const current = (windows: Window[]) => windows.filter(({ to }) => to > horizon);
  await updateDocument<Overrides>(cloud, OVERRIDES, ({ expected, muted } = NO_OVERRIDES) => {
    const changed = change({ expected: current(expected), muted: current(muted) });
    // An operator may write to this one item alone.
    if (!stow(alone(OVERRIDES.pk), toJson(changed)).item.blob) return changed;
    throw new UserError(
      'There are too many mutes and expectations. End some, or move them to `events` in the settings.',
    );
  });
}

export const addOverride = (cloud: Cloud, kind: keyof Overrides, window: Window): Promise<void> =>
  changeOverrides(cloud, (overrides) => ({ ...overrides, [kind]: [...overrides[kind], window] }));
