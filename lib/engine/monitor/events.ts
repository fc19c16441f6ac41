import type { Feed } from '../../feed/feed.js';
import type { EventSettings } from '../../feed/settings/detection.js';
import { DAY, dateOf, dayOf, MINUTE, minuteOf } from '../../feed/time.js';
import type { Violation, Window } from '../findings.js';

/** The jump that ends an event, or the last sign of it, can come just after the time that the user gives. */
const AFTERMATH_PERIODS = 1;

function windowsOf(feed: Feed, event: EventSettings, today: string): Window[] {
  if (event.daily) {
    const runs = today >= event.date && today <= (event.lastDate ?? today);
    return runs ? windowsOf(feed, { ...event, daily: false, date: today, lastDate: today }, today) : [];
  }
  const year = Number(today.slice(0, 4));
  const first = Number(event.date.slice(0, 4));
  // Last year's may reach into this one.
  return (event.yearly ? [year - 1, year] : [first]).map((inYear) => {
    const at = (date: string, clock: string) => {
      const moved = `${Number(date.slice(0, 4)) + inYear - first}${date.slice(4)}`;
      const exists = dateOf(dayOf(moved)) === moved;
      return exists ? feed.zone.instantOf(dayOf(moved) * DAY + minuteOf(clock) * MINUTE) : Number.NaN;
    };
    const to =
      at(event.lastDate ?? event.date, event.to) + (event.to === '24:00' ? 0 : AFTERMATH_PERIODS * feed.period);
    return { reason: event.name, from: at(event.date, event.from), to, entities: event.entities, checks: event.checks };
  });
}

/** The settings' events, as windows that are good for a date. */
export const eventWindows = (feed: Feed, date: string): Window[] =>
  feed.settings.events.flatMap((event) => windowsOf(feed, event, date));

const lists = (feed: Feed, { entities }: Window, entity: string): boolean =>
  !entities || entities.includes(entity) || entities.includes(feed.nameOf(entity));

/** The window that explains a violation. A hard rule is excused only by a window that names it. */
export const windowFor = (feed: Feed, windows: readonly Window[], violation: Violation): Window | undefined =>
  windows.find(
    (window) =>
      violation.time >= window.from &&
      violation.time < window.to &&
      (window.checks ? window.checks.includes(violation.check) : violation.score !== undefined) &&
      lists(feed, window, violation.entity),
  );

/** Why an incident, known by any of `names`, needs no alert at a time: windows cover it for each of its entities. */
export function coverFor(
  feed: Feed,
  windows: readonly Window[],
  time: number,
  names: readonly string[],
  entities: readonly string[],
): string | undefined {
  const current = windows.filter(
    ({ from, to, checks }) => time >= from && time < to && (!checks || checks.some((check) => names.includes(check))),
  );
  const whole = current.find((window) => !window.entities);
  if (whole || current.length === 0 || entities.length === 0) return whole?.reason;
  const covers = entities.map((entity) => current.find((window) => lists(feed, window, entity)));
  return covers.every(Boolean) ? covers[0]?.reason : undefined;
}
