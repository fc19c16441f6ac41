// Seals many periods at once, by a replay of rows that are already at hand.

import { gravePeriods } from '../../engine/episodes/thresholds.js';
import { type Alert, type Incident, NO_OVERRIDES } from '../../engine/findings.js';
import { UploadMonitor } from '../../engine/uploads/upload-monitor.js';
import { periodAt, type Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { groupBy } from '../../feed/lists.js';
import { addRows } from '../../feed/rows.js';
import { endOf, periodFrom, periodsEndedBy } from '../../feed/schedule.js';
import { between, type RecordBatch } from '../../records/batch.js';
import { encodeBatch } from '../../records/bytes.js';
import { latestVersions, RowsMet } from '../../records/versions.js';
import { dueUntil, type Periods, periodsBetween } from '../../replay/extent.js';
import type { Intake } from '../../replay/intake.js';
import type { Replay, Replayed, ReplayOptions } from '../../replay/replay.js';
import { SeriesPicker } from '../../report/html/series-picker.js';
import type { Runtime } from '../ports.js';
import { readSession } from '../results/session.js';
import { firstState } from '../seal/seal.js';
import { nextSessionOf, SealTransaction } from '../seal/transaction.js';
import { putStowed } from '../store/blobs.js';
import { readDocuments, readValue } from '../store/documents.js';
import { batchesIn, INBOX, inboxItem, orderOf } from '../store/inbox.js';
import { addCounts, everyShard, newIndex, readRecords, sealedIn } from '../store/sessions.js';
import { indexOf, type SessionIndex, type SessionStart, startOf } from '../store/state.js';
import { readPosition, StoredReplay } from './stored-replay.js';

export interface AdvanceOptions extends Pick<ReplayOptions, 'reference'> {
  /** Data is due up to this instant. Without it, the state goes as far as the rows do. */
  until?: number;
  /** Rows of the periods that end after this instant wait in the inbox, for a live clock to seal. */
  stopAt?: number;
  /** How many shards a new state has. */
  shards: number;
  onSession(replayed: Replayed): Promise<void>;
}

export interface Advanced extends Pick<Replay, 'counts' | 'unmatchedSymbols' | 'withheld'> {
  /** The alerted incidents that were open before, and whose fault went on in the new rows. */
  continued: Set<string>;
}

/** Out-of-session rows are kept for the close of a session this many days ahead. */
const DAYS_AHEAD = 14;

/** What to score from the instant `first` on. `last` is the time of the latest row. */
function stretchesOf(
  { feed, notes }: Intake,
  first: number,
  last: number,
  { until, stopAt = Infinity }: AdvanceOptions,
): Periods[] {
  const newest = periodBefore(feed, stopAt) ?? last;
  const rowsTo = Math.min(last, newest);
  const due = Math.min(until ?? dueUntil(feed, rowsTo, notes.lastEmpty), stopAt);
  return [...periodsBetween(feed, first, rowsTo, due)].map(({ session, from, to, final }) => {
    const rowsEnd = periodAt(session, rowsTo) + 1;
    const mayGoOn = final && until === undefined && rowsEnd > 0 && rowsEnd < session.due && to === session.periods;
    const end = Math.min(to, periodsEndedBy(session, stopAt));
    return {
      session,
      from,
      to: end,
      final: false,
      staysOpen: end < session.periods,
      rowsEnd: mayGoOn ? Math.min(end, rowsEnd) : undefined,
    };
  });
}

/** The start of the latest period that has ended by an instant. */
function periodBefore(feed: Feed, time: number): number | undefined {
  for (let day = feed.zone.dayOf(Math.min(time, Date.UTC(2200, 0))); time < Infinity; day--) {
    const session = feed.calendar.session(day);
    const ended = session ? periodsEndedBy(session, time) : 0;
    if (session && ended > 0) return session.starts[ended - 1];
  }
  return undefined;
}

/** Of history's alerts, one for each incident that is still open. */
function stillOpen(alerts: readonly Alert[], open: readonly Incident[]): Alert[] {
  return open.flatMap((incident) => {
    const opened = alerts.findLast((alert) => alert.phase === 'opened' && alert.incident.id === incident.id);
    return opened ? { id: opened.id, time: opened.time, phase: 'opened', severity: incident.severity, incident } : [];
  });
}

/** Puts rows into the inbox, a period at a time. */
async function leaveWaiting(runtime: Runtime, session: Session, batch: RecordBatch): Promise<void> {
  const { feed } = runtime;
  const periods = new Set(
    [...batch.time, ...batch.rejections.map(({ time }) => time)].map((time) => periodAt(session, time)),
  );
  const items = [...periods].map((period) => {
    const [start, end] = session.starts.subarray(period);
    return inboxItem(
      runtime,
      INBOX.records,
      [start, session.day],
      encodeBatch(feed, between([batch], feed, start, end)),
    );
  });
  await putStowed(runtime, items);
}

/** Scores an intake's rows that lie after the watermark, with any that wait in the inbox, and commits. */
export async function advance(
  runtime: Runtime,
  intake: Intake,
  options: AdvanceOptions,
): Promise<Advanced | undefined> {
  const { feed, store } = runtime;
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

  const waiting = groupBy(await store.query(INBOX.records), (item) => orderOf(item)[1]);
  const last = [...waiting.values()]
    .flat()
    .reduce(
      (most, item) => Math.max(most, orderOf(item)[0]),
      Math.max(intake.last, sealed ? sealed.sealedTo - 1 : -Infinity),
    );
  const stretches = stretchesOf(intake, start.scoredFrom, last, options).filter(({ from, to }) => from < to);
  const final = stretches.at(-1);
  const end = final ? final.session.starts[final.to] : state.sealedTo;
  const isIdle = end <= state.sealedTo;
  for (const day of options.stopAt === undefined ? [] : intake.days) {
    const later = feed.calendar.session(day);
    if (later && endOf(later) > end)
      await leaveWaiting(runtime, later, between([intake.batchOn(day)], feed, Math.max(end, state.sealedTo), Infinity));
  }

  if (sealed) intake.outside.takeThrough(session.day - 1);
  const lastDay = (final?.session.day ?? session.day) + DAYS_AHEAD;
  const days = [...new Set([session.day, ...Array.from({ length: DAYS_AHEAD }, (_, i) => session.day + 1 + i)])];
  for (const [i, { value }] of (await readDocuments(runtime, days.map(indexOf))).entries())
    if (value?.outOfSession) intake.outside.merge(days[i], value.outOfSession);
  /** Counts the rows that were not scored, and keeps those that are out of session for the close that will judge them. */
  const account = async (indexOn: (day: number) => Promise<SessionIndex>, day: number) => {
    for (const total of [state.totals, (await indexOn(day)).counts])
      addCounts(total, { ...intake.unscored, files: intake.notes.files });
    for (const [ahead, counts] of intake.outside.byDay)
      if (ahead <= lastDay) (await indexOn(ahead)).outOfSession = counts;
  };
  if (isIdle) {
    const transaction = new SealTransaction(runtime, position.document, state, { now: runtime.clock.now() });
    await account((day) => transaction.indexOn(day), session.day);
    await transaction.apply();
    return undefined;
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
      const items = (waiting.get(session.day) ?? []).filter((item) => orderOf(item)[0] < end);
      const isOpen = session.day === open?.session.day;
      if (!isOpen && items.length === 0 && endOf(session) <= end && session.starts[0] >= watermark) return undefined;
      stored.commit.delete(items);
      const inbox = new RowsMet().sift(await batchesIn(runtime, items), feed);
      const fresh = between(
        [inbox, intake.batchOn(session.day)],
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
  return { ...stored.replay, continued };
}
