import type { Incident } from '../../engine/findings.js';
import type { PeriodOutcome } from '../../engine/monitor/minute-monitor.js';
import { Column, sumOf } from '../../engine/tally.js';
import type { Hour } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';

const VERDICT_FORMAT = 1;
const LISTED_ENTITIES = 1000;

/** Whether an incident speaks against an hour's data. Muting one stops its alert, and does not mend the data. */
function bearsOn({ kind, alerted, muted, started, resolved = Infinity }: Incident, hour: Hour): boolean {
  if (kind === 'upload-delay' || !(alerted || muted)) return false;
  // An hourly incident is resolved at the end of its first sound hour.
  return started < hour.end && resolved !== hour.end && (resolved > hour.start || started >= hour.start);
}

/** What a downstream job gates on. `outcomes` are the hour's, and `known` any incidents up to its end. */
export function verdictOf(feed: Feed, hour: Hour, outcomes: readonly PeriodOutcome[], known: readonly Incident[]) {
  const isDormant = ({ id }: Incident) => outcomes.length > 0 && outcomes.every(({ dormant }) => dormant?.includes(id));
  const incidents = known.filter((incident) => bearsOn(incident, hour) && !isDormant(incident));
  const entities = [...new Set(incidents.flatMap((incident) => incident.entities))];
  const records = sumOf(outcomes, Column.records);
  const ownDelay = outcomes.some(({ explained }) => explained.some(({ ingestedLate }) => ingestedLate));
  const watched = sumOf(outcomes, Column.warm);
  const cases = [
    [ownDelay, 'unknown', 'The monitor was behind.'],
    [incidents.length > 0, 'fail', incidents[0]?.summary],
    [outcomes.length < hour.to - hour.from, 'unknown', 'Only part of the hour was watched.'],
    [watched === 0 || 2 * watched < records, 'unknown', 'The monitor is warming up.'],
  ] as const;
  const [, verdict, reason] = cases.find(([holds]) => holds) ?? [true, 'pass', null];
  return {
    format: VERDICT_FORMAT,
    feed: feed.settings.name,
    hour: feed.zone.format(hour.start),
    end: feed.zone.format(hour.end),
    verdict,
    reason,
    records,
    glitches: outcomes.reduce((total, { glitches }) => total + glitches.length, 0),
    incidents: incidents.map(({ id, kind, cause, severity, summary }) => ({ id, kind, cause, severity, summary })),
    entityCount: entities.length,
    entities: entities.slice(0, LISTED_ENTITIES),
  };
}
