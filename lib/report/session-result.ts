import type { EntityDay } from '../engine/entity/day.js';
import type { Portrait } from '../engine/entity/portrait.js';
import type { Alert, Incident, Violation } from '../engine/findings.js';
import type { HourRow } from '../engine/monitor/hours.js';
import type { PeriodOutcome } from '../engine/monitor/minute-monitor.js';
import type { Session } from '../feed/calendar.js';
import type { ReferenceRow } from '../feed/rows.js';

/** All that the engine found in one session. */
export interface SessionResult {
  session: Session;
  /** One for each period that was scored. */
  periods: PeriodOutcome[];
  hours: HourRow[];
  /** Those of the periods, and then those of the cross-check. */
  glitches: Violation[];
  explained: Violation[];
  /** Each time that one opened or changed. A later entry replaces an earlier one with its id. */
  incidents: Incident[];
  alerts: Alert[];
  days: EntityDay[];
  /** The reference's rows for the day. */
  reference: ReferenceRow[];
  portraits: Portrait[];
}
