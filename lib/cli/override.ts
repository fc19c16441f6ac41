import { DateTime } from 'luxon';
import type { Overrides, Window } from '../engine/findings.js';
import { UserError } from '../feed/errors.js';
import type { Feed } from '../feed/feed.js';
import { allowanceOf } from '../feed/schedule.js';
import { duration } from '../feed/settings/scalars.js';
import { DAY, durationOf, MINUTE } from '../feed/time.js';
import { addOverride, changeOverrides, isUnfinished } from '../runtime/overrides.js';
import { readStatus } from '../runtime/status.js';
import { onRunningFeed, type RunningFeedOptions } from './running-feed.js';
import { windowText } from './status-text.js';

export interface OverrideOptions extends RunningFeedOptions {
  for?: string;
  from?: string;
  until?: string;
  entity?: string[];
  check?: string[];
  end?: boolean;
}

const LONGEST = 366 * DAY;

function timeOf(feed: Feed, option: string, text: string, now: number): number {
  const today = feed.zone.format(now).slice(0, 10);
  const whole = /^\d\d?:\d\d$/.test(text) ? `${today}T${text.padStart(5, '0')}` : text.replace(' ', 'T');
  const time = DateTime.fromISO(whole, { zone: feed.zone.name });
  if (time.isValid && /^\d{4}-\d\d-\d\d/.test(whole)) return time.toMillis();
  throw new UserError(`${option}: write a time such as 14:00, ${today} or "${today} 14:00".`);
}

/** Windows are about the times of periods, so one that starts now also covers the periods that are not yet sealed. */
const oldestUnsealed = (feed: Feed, now: number): number => now - feed.period - allowanceOf(feed) - MINUTE;

export function windowOf(feed: Feed, reason: string, options: OverrideOptions, now: number, sealedTo = now): Window {
  if (reason.trim() === '') throw new UserError('Give a reason.');
  const start = options.from === undefined ? undefined : timeOf(feed, '--from', options.from, now);
  if (options.until === undefined && !duration.safeParse(options.for).success) {
    throw new UserError('Say when it ends: --for with a duration such as 90m, 2h or 3d, or --until with a time.');
  }
  const to =
    options.until === undefined
      ? (start ?? now) + durationOf(options.for ?? '')
      : timeOf(feed, '--until', options.until, now);
  if (to <= Math.max(start ?? -Infinity, Math.min(now, sealedTo)))
    throw new UserError('It would end before it starts, or has already ended.');
  if (to > now + LONGEST)
    throw new UserError('It would end over a year from now. Use `events` or `disable` in the settings.');
  const entities = options.entity?.map((name) => feed.idOf(name));
  return { reason, from: start ?? Math.min(sealedTo, oldestUnsealed(feed, now)), to, entities, checks: options.check };
}

/** `feedwatch mute` and `feedwatch expect`. */
export const override = (kind: keyof Overrides, reason: string, options: OverrideOptions): Promise<void> =>
  onRunningFeed(options, async (runtime) => {
    const { feed } = runtime;
    const { now = runtime.clock.now(), entities, sealedTo } = await readStatus(runtime);
    if (options.end) {
      const ends = (window: Window) => window.reason === reason && isUnfinished(window, now, sealedTo);
      await changeOverrides(runtime, (overrides) => {
        if (!overrides[kind].some(ends))
          throw new UserError(`Nothing is ${kind} for "${reason}". \`feedwatch status\` lists the reasons.`);
        const windows = overrides[kind].map((window) =>
          ends(window) ? { ...window, to: Math.min(sealedTo ?? now, oldestUnsealed(feed, now)) } : window,
        );
        return { ...overrides, [kind]: windows };
      });
      console.log(`No longer ${kind}: ${reason}`);
      return;
    }
    const window = windowOf(feed, reason, options, now, sealedTo);
    await addOverride(runtime, kind, window);
    console.log(`Now ${kind}, from the next period that is checked: ${windowText(feed, window)}`);
    const known = new Set(entities.map(({ entity }) => entity));
    const unknown = window.entities?.filter((entity) => !known.has(entity) && !feed.rowOf(entity)) ?? [];
    if (unknown.length > 0)
      console.log(`WARNING: no closed session has had ${unknown.join(', ')}. Check the spelling.`);
  });
