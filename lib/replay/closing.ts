import { NO_OVERRIDES } from '../engine/findings.js';
import type { HourMonitor } from '../engine/monitor/hour-monitor.js';
import type { PeriodOutcome } from '../engine/monitor/minute-monitor.js';
import { byHour, type Hour } from '../feed/calendar.js';
import type { OutOfSession } from '../feed/out-of-session.js';
import { type SessionResult, sessionResult } from '../report/session-result.js';

/** A session whose periods from `from` on are sealed, and which has been learned from. */
export interface SealedSession extends Pick<SessionResult, 'session' | 'periods' | 'days' | 'portraits' | 'reference'> {
  from: number;
  outOfSession?: OutOfSession;
}

/** Takes a whole session through the hourly steps at once. `onHour` is told of each hour as soon as it is closed. */
export function closeSession(
  monitor: HourMonitor,
  { session, from, periods, days, portraits, reference, outOfSession }: SealedSession,
  overrides = NO_OVERRIDES,
  onHour?: (hour: Hour, outcomes: PeriodOutcome[]) => void,
) {
  const hours = byHour(session, from, periods).map(([hour, outcomes]) => {
    const closed = monitor.closeHour(session, hour, outcomes, overrides);
    onHour?.(hour, outcomes);
    return closed;
  });
  const checked = reference.length > 0 ? [monitor.crossCheck(session, days, reference, overrides)] : [];
  const changes = [...hours, ...checked, monitor.closeSession(session, days, outOfSession, overrides)];
  const violations = checked.flatMap(({ glitches, explained }) => [...glitches, ...explained]);
  const incidents = changes.flatMap((change) => change.incidents);
  const record = { hours: hours.map(({ row }) => row), incidents, days, portraits, reference, violations };
  const alerts = [...periods, ...changes].flatMap((change) => change.alerts);
  return {
    result: { ...sessionResult({ session, periods, record }), alerts: alerts.sort((a, b) => a.time - b.time) },
    /** Those of the cross-check. */
    violations,
    unmatchedSymbols: checked.flatMap(({ unmatchedSymbols }) => unmatchedSymbols),
  };
}
