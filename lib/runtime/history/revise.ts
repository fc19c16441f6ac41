import pMap from 'p-map';
import { latestOf, type Violation } from '../../engine/findings.js';
import { type IncidentHistory, knownIds, reconcile } from '../../engine/incidents/reconcile.js';
import { isOpen, type Tracked } from '../../engine/incidents/tracked.js';
import type { Snapshot } from '../../engine/processor.js';
import type { Session } from '../../feed/calendar.js';
import { periodFrom, sessionOn } from '../../feed/schedule.js';
import { between } from '../../records/batch.js';
import { latestVersions } from '../../records/versions.js';
import type { Periods } from '../../replay/extent.js';
import { Intake } from '../../replay/intake.js';
import type { Replayed } from '../../replay/replay.js';
import { SeriesPicker } from '../../report/html/series-picker.js';
import { type SessionResult, sessionResult } from '../../report/session-result.js';
import type { Runtime } from '../ports.js';
import { readSession } from '../results/session.js';
import { readValue } from '../store/documents.js';
import { toJson } from '../store/format.js';
import { everyShard, readRecords } from '../store/sessions.js';
import { startOf } from '../store/state.js';
import { readPosition, StoredReplay } from './stored-replay.js';

/** A session that was judged again. `added` holds the findings that it did not have before. */
export interface Revision {
  whole: Replayed;
  added: SessionResult;
}

const trackedIn = ({ minutes, hours }: Snapshot): Tracked[] => [...(minutes?.tracked ?? []), ...(hours?.tracked ?? [])];

/** Every incident of some sessions as it last stood, and those that are open. */
function historyOf(sessions: readonly SessionResult[], snapshot: Snapshot): IncidentHistory {
  const tracked = trackedIn(snapshot);
  const changes = sessions.flatMap(({ incidents }) => incidents);
  return { tracked, incidents: latestOf([...changes, ...tracked.filter(isOpen).map(({ incident }) => incident)]) };
}

function rename(ids: Map<string, string>, sessions: readonly Replayed[], snapshots: readonly Snapshot[]): void {
  const incidents = new Set([
    ...sessions.flatMap((one) => [...one.incidents, ...one.closedHours.flatMap((hour) => hour.incidents)]),
    ...sessions.flatMap(({ alerts }) => alerts.flatMap((alert) => (alert.phase === 'digest' ? [] : alert.incident))),
    ...snapshots.flatMap((one) => [
      ...trackedIn(one).map(({ incident }) => incident),
      ...(one.hours?.ledger.incidents ?? []),
    ]),
  ]);
  for (const alert of sessions.flatMap(({ alerts }) => alerts))
    if (alert.phase !== 'digest') alert.id = alert.id.replace(/^.*(?=:)/, (id) => ids.get(id) ?? id);
  for (const incident of incidents) incident.id = ids.get(incident.id) ?? incident.id;
  for (const outcome of sessions.flatMap(({ periods }) => periods))
    outcome.dormant &&= outcome.dormant.map((id) => ids.get(id) ?? id);
}

/** What a session has gained, apart from its alerts. */
export function newFindings(before: SessionResult, after: SessionResult): SessionResult {
  const news = <T>(of: (result: SessionResult) => T[], identity: (one: T) => string) => {
    const known = new Set(of(before).map(identity));
    return of(after).filter((one) => !known.has(identity(one)));
  };
  const ofViolation = ({ entity, time, check, field, observed }: Violation) =>
    [entity, time, check, field, observed].join('\n');
  const asText = (value: object) => toJson(value).toString();
  return {
    ...after,
    glitches: news(({ glitches }) => glitches, ofViolation),
    explained: news(({ explained }) => explained, ofViolation),
    hours: news(({ hours }) => hours, asText),
    incidents: news(({ incidents }) => latestOf(incidents), asText),
    alerts: [],
  };
}

/**
 * Judges the held sessions again, from the first whose rows have changed, as if those rows had come in time. Alerts that
 * were sent stand, and people are told only what is now different. The hourly steps must have no work left.
 */
export async function revise(runtime: Runtime, workers = 1): Promise<Revision[]> {
  const { feed } = runtime;
  const position = await readPosition(runtime);
  const state = position.document.value;
  const days =
    state?.held?.slice(-feed.settings.keepSessions).filter((day) => day >= (state.reviseFrom ?? Infinity)) ?? [];
  const start = days.length > 0 && (await readValue(runtime, startOf(days[0])));
  if (!state || !start) return [];

  const old = await pMap(days, (day) => readSession(runtime, sessionOn(feed, day), Infinity), { concurrency: 1 });
  const before = old.map(sessionResult);
  const told = historyOf(before, { minutes: state.monitor, hours: position.hourly.monitor });
  const stretches = old.map(({ session, index, periods, record }, i): Periods => {
    const sealedFrom = periodFrom(session, periods[0].time);
    // Rows from before the first session's first row move its start, as they would in one whole run.
    const earliest = i === 0 && !start.baseline ? Math.min(...index.segments.map(([, from]) => from)) : Infinity;
    const from = Math.min(sealedFrom, periodFrom(session, earliest));
    return { session, from, to: sealedFrom + periods.length, final: false, staysOpen: !record.days };
  });
  const storedOn = ({ day }: Session) => old[days.indexOf(day)];

  const intake = await Intake.of(feed, [], { workers });
  try {
    for (const { session, index } of old) intake.outside.merge(session.day, index.outOfSession ?? []);
    const picker = new SeriesPicker(days.length);
    const stored = await StoredReplay.from(runtime, position, state, start, intake, {
      stretches,
      reference: new Map(old.map(({ session, record }) => [session.day, record.reference])),
      draw: (_, periods) => picker.pick(periods),
      extrasOf: (session, period) =>
        storedOn(session).periods.find(({ time }) => time === session.starts[period])?.uploads,
      async batchOn(session) {
        const { from, to } = stretches[days.indexOf(session.day)];
        const batches = await readRecords(runtime, storedOn(session).index.segments, everyShard(state.shards));
        return between([latestVersions(batches, feed, session)], feed, session.starts[from], session.starts[to]);
      },
    });
    const sessions: Replayed[] = [];
    for await (const replayed of stored.sessions()) {
      const uploads = new Map(storedOn(replayed.session).periods.map((outcome) => [outcome.time, outcome.uploads]));
      for (const outcome of replayed.periods) Object.assign(outcome, { uploads: uploads.get(outcome.time) });
      sessions.push(replayed);
    }

    const snapshot = stored.replay.processor.snapshot();
    const ids = knownIds(told.incidents, historyOf(sessions, snapshot).incidents);
    rename(ids, sessions, [snapshot, ...stored.kept.map((kept) => kept.start.snapshot)]);
    const last = sessions[sessions.length - 1];
    const time = last.periods[last.periods.length - 1].time;
    const { alerts, corrected, counts } = reconcile(
      feed,
      told,
      historyOf(sessions, snapshot),
      sessions.flatMap((one) => one.alerts),
      time,
      state.messageCounts,
    );
    for (const incidents of [last.incidents, last.record.incidents]) incidents.push(...corrected);
    const revisions = sessions.map((whole, i) => ({ whole, added: newFindings(before[i], whole) }));
    revisions[revisions.length - 1].added.alerts = alerts;

    const { sealedTo } = state;
    const indexes = await stored.stage();
    Object.assign(state, { reviseFrom: undefined, sealedTo, messageCounts: counts });
    await stored.apply(indexes, alerts);
    return revisions;
  } finally {
    await intake.close();
  }
}
