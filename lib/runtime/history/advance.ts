// Seals many periods at once, by a replay of rows that are already at hand.

import { gravePeriods } from '../../engine/episodes/thresholds.js';
import { type Alert, type Incident, NO_OVERRIDES } from '../../engine/findings.js';
import { UploadMonitor } from '../../engine/uploads/upload-monitor.js';
import type { OutOfSession } from '../../feed/out-of-session.js';
import { addRows } from '../../feed/rows.js';
import { endOf, periodFrom } from '../../feed/schedule.js';
import { between } from '../../records/batch.js';
import { latestVersions, RowsMet } from '../../records/versions.js';
import type { Intake } from '../../replay/intake.js';
import type { Replay, Replayed, ReplayOptions } from '../../replay/replay.js';
import { SeriesPicker } from '../../report/html/series-picker.js';
import type { Runtime } from '../ports.js';
import { readSession } from '../results/session.js';
import { firstState } from '../seal/seal.js';
import { nextSessionOf, SealTransaction } from '../seal/transaction.js';
import { readDocuments, readValue } from '../store/documents.js';
import { addCounts, everyShard, newIndex, readRecords, sealedIn } from '../store/sessions.js';
import { indexOf, type SessionIndex, type SessionStart, startOf } from '../store/state.js';
import { type Limits, lastToScore, stretchesOf } from './reach.js';
import { readPosition, StoredReplay } from './stored-replay.js';
import { leaveWaiting, readInbox, sessionRowsOf } from './waiting-rows.js';

export interface AdvanceOptions extends Pick<ReplayOptions, 'reference'>, Limits {
  /** How many shards a new state has. */
  shards: number;
  onSession(replayed: Replayed): Promise<void>;
}

export interface Advanced extends Pick<Replay, 'counts' | 'unmatchedSymbols' | 'withheld'> {
  /** The alerted incidents that were open before, and whose fault went on in the new rows. */
  continued: Set<string>;
  /** The intake's rows that were left in the inbox for a later run, and the time of the first. */
  waiting: { rows: number; from: number };
  /** The rows outside the calendar's hours that the next close will judge, by session. */
  outside: [day: number, OutOfSession][];
}

/** Out-of-session rows are kept for the close of a session this many days ahead. */
const DAYS_AHEAD = 14;

/** Of history's alerts, one for each incident that is still open. */
function stillOpen(alerts: readonly Alert[], open: readonly Incident[]): Alert[] {
  return open.flatMap((incident) => {
    const opened = alerts.findLast((alert) => alert.phase === 'opened' && alert.incident.id === incident.id);
    return opened ? { id: opened.id, time: opened.time, phase: 'opened', severity: incident.severity, incident } : [];
  });
}

/** Scores an intake's rows that lie after the watermark, with any that wait in the inbox, and commits. */
export async function advance(
  runtime: Runtime,
  intake: Intake,
  options: AdvanceOptions,
): Promise<Advanced | undefined> {
  const { feed } = runtime;
  const position = await readPosition(runtime);
  const sealed = position.document.value;
  const firstRow = intake.first < Infinity ? feed.calendar.locate(intake.first) : undefined;
  if (!sealed && !firstRow) return undefined;
  const state = sealed ?? {
    ...firstState(runtime, firstRow?.session.starts[firstRow.period] ?? 0),
    shards: options.shards,
  };
  const session = nextSessionOf(feed, state);
  const open = sealed && !sealed.training ? await readSession(runtime, session, Infinity) : undefined;
  const snapshot = { minutes: state.monitor, hours: position.hourly.monitor };
  const start: SessionStart = open
    ? ((await readValue(runtime, startOf(session.day))) ?? {
        baseline: state.baseline,
        scoredFrom: state.scoredFrom,
        snapshot: {},
      })
    : {
        baseline: position.progress?.baseline,
        scoredFrom: session.starts[periodFrom(session, state.sealedTo)],
        snapshot,
      };

  const inbox = await readInbox(runtime);
  const usual = (await readDocuments(runtime, (state.held ?? []).map(indexOf))).flatMap(
    ({ value }) => value?.counts.accepted || [],
  );
  const lastRow = lastToScore(feed, sessionRowsOf(intake, inbox, state.sealedTo), usual, state.day, options);
  const stretches = stretchesOf(
    intake,
    start.scoredFrom,
    Math.max(lastRow, sealed ? sealed.sealedTo - 1 : -Infinity),
    options,
  );
  const final = stretches.at(-1);
  const end = Math.max(state.sealedTo, final?.session.starts[final.to] ?? 0);
  const waiting = await leaveWaiting(runtime, intake, end);
  const ownOutside = structuredClone(intake.outside.byDay);
  const ending = (closed: number) => ({ waiting, outside: ownOutside.filter(([day]) => day > closed) });

  if (sealed) intake.outside.takeThrough(session.day - 1);
  const lastDay = (final?.session.day ?? session.day) + DAYS_AHEAD;
  const days = Array.from({ length: DAYS_AHEAD + 1 }, (_, i) => session.day + i);
  for (const [i, { value }] of (await readDocuments(runtime, days.map(indexOf))).entries())
    if (value?.outOfSession) intake.outside.merge(days[i], value.outOfSession);
  /** Counts the rows that were not scored, and keeps those that are out of session for the close that will judge them. */
  const account = async (indexOn: (day: number) => Promise<SessionIndex>, day: number) => {
    for (const total of [state.totals, (await indexOn(day)).counts])
      addCounts(total, { ...intake.unscored, files: intake.notes.files });
    for (const [ahead, counts] of intake.outside.byDay)
      if (ahead <= lastDay) (await indexOn(ahead)).outOfSession = counts;
  };
  if (end === state.sealedTo) {
    const transaction = new SealTransaction(runtime, position.document, state, { now: runtime.clock.now() });
    await account((day) => transaction.indexOn(day), session.day);
    await transaction.apply();
    return {
      ...ending(session.day - 1),
      counts: intake.unscored,
      unmatchedSymbols: new Set(),
      withheld: [],
      continued: new Set(),
    };
  }

  const watermark = state.sealedTo;
  const uploads = new UploadMonitor(feed, state.uploads, state.since, false);
  const shown = new Map<string, number>();
  const picker = new SeriesPicker(stretches.length);
  const stored: StoredReplay = await StoredReplay.from(runtime, position, state, start, intake, {
    stretches,
    open,
    reference: options.reference,
    draw: (_, periods) => picker.pick(periods),
    extrasOf(session, period, { tally }) {
      const { processor } = stored.replay;
      for (const { id } of processor.showingIncidents) shown.set(id, (shown.get(id) ?? 0) + 1);
      // A live driver may have left findings about files, which the next period reports.
      return uploads.hasPending
        ? uploads.review(session, period, tally, processor.openIncidents, position.overrides ?? NO_OVERRIDES)
        : undefined;
    },
    async batchOn(session) {
      const items = inbox.filter(({ day, start }) => day === session.day && start < end);
      const isOpen = session.day === open?.session.day;
      if (!isOpen && items.length === 0 && endOf(session) <= end && session.starts[0] >= watermark) return undefined;
      stored.commit.delete(items.map(({ item }) => item));
      const waited = new RowsMet().sift(
        items.flatMap(({ batches }) => batches),
        feed,
      );
      const fresh = between(
        [waited, intake.batchOn(session.day)],
        feed,
        Math.max(watermark, session.starts[0]),
        Math.min(end, endOf(session)),
      );
      const scored = isOpen
        ? await readRecords(runtime, sealedIn(open.index, start.scoredFrom, watermark), everyShard(state.shards))
        : [];
      return between([...scored, latestVersions([fresh], feed, session)], feed, session.starts[0], endOf(session));
    },
  });
  const alerts: Alert[] = [];
  for await (const replayed of stored.sessions()) {
    addRows(state.totals, replayed.counts);
    for (const alert of replayed.alerts) if (sealed || alert.phase === 'opened') alerts.push(alert);
    await options.onSession(replayed);
  }

  const indexes = await stored.stage();
  const indexOn = async (day: number) => {
    const index = indexes.get(day) ?? (await readValue(runtime, indexOf(day))) ?? newIndex();
    indexes.set(day, index);
    return index;
  };
  for (const { replayed } of stored.kept) addRows((await indexOn(replayed.session.day)).counts, replayed.counts);
  await account(indexOn, state.day);
  await stored.apply(indexes, sealed ? alerts : stillOpen(alerts, stored.replay.processor.openIncidents));
  const continued = new Set([...shown].flatMap(([id, periods]) => (periods > gravePeriods(feed) ? id : [])));
  return { ...stored.replay, ...ending(state.day - (state.training ? 0 : 1)), continued };
}
