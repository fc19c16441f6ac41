import type { Parts } from '../engine/entity/entity.js';
import type { TrainingPlan } from '../engine/entity/training.js';
import type { Alert, Incident, Overrides } from '../engine/findings.js';
import type { EntityRow } from '../engine/monitor/ledger.js';
import type { PeriodExtras, PeriodOutcome } from '../engine/monitor/minute-monitor.js';
import { inOrder } from '../engine/monitor/order.js';
import { type DayRecord, type LearnedDays, newDayRecord, Processor, type Snapshot } from '../engine/processor.js';
import { type PeriodResult, rowCountsOf } from '../engine/tally.js';
import { byHour, type Hour, type Session } from '../feed/calendar.js';
import type { OutOfSession } from '../feed/out-of-session.js';
import { addRows, type ReferenceRow, type RowCounts } from '../feed/rows.js';
import type { RecordBatch } from '../records/batch.js';
import { type SessionResult, sessionResult } from '../report/session-result.js';
import { dueUntil, type Periods, periodsBetween, type Until } from './extent.js';
import type { Intake } from './intake.js';
import { ShardPool } from './shard-pool.js';

export interface ReplayOptions {
  until?: Until;
  /** The reference's rows, by day. */
  reference?: Map<number, ReferenceRow[]>;
  /** Picks the entities whose day the report draws, from a session's outcomes. */
  draw?(session: Session, periods: readonly PeriodOutcome[]): string[];
  /** What to score, in order. The default is all from the intake's first row, for as long as data is due. */
  stretches?: readonly Periods[];
  resume?: Resume;
  overrides?: Overrides;
  /** A session's rows, where they are not simply the intake's. */
  batchOn?(session: Session): Promise<RecordBatch | undefined>;
  extrasOf?(session: Session, period: number, result: PeriodResult): PeriodExtras | undefined;
  /** Has the latest `sessions` give their rows, and them and the one before give the snapshot after their close. */
  keep?: { sessions: number; shards: number };
}

/** Where an earlier run stopped. */
export interface Resume {
  snapshot: Snapshot;
  /** Every shard as it stood after its last close, and the end of the last period that it scored. */
  baseline: readonly Parts[];
  scoredTo?: number;
  /** Set if the first session is partly sealed. The shards score it from its start, and the processor takes the rest. */
  open?: { periods: PeriodOutcome[]; record: DayRecord };
}

/** One session of a replay, as far as it has come. */
export interface Replayed extends SessionResult {
  from: number;
  record: DayRecord;
  /** The part that this replay sealed and closed. */
  added: SessionResult;
  closedHours: { hour: Hour; outcomes: PeriodOutcome[]; incidents: Incident[] }[];
  /** The incidents that were open at its end. */
  open: Incident[];
  /** SD(S), as the replay stands when this is called. */
  ranking(): EntityRow[];
  counts: RowCounts;
  outOfSession: OutOfSession;
  /** Set if it was closed. */
  training?: TrainingPlan;
  /** By shard, for the sessions that `keep` asks for. */
  rows?: Uint8Array[];
  after?: { snapshot: Snapshot; baseline: Parts[] };
}

/** The engine over an intake, session by session, with the shards on the intake's workers. */
export class Replay {
  readonly processor: Processor;
  /** Complete once every session has been taken. */
  readonly counts: RowCounts;
  /** The reference's symbols that never matched an entity. */
  readonly unmatchedSymbols = new Set<string>();
  /** Data is due up to this instant. */
  readonly until: number;
  /** What the last session would raise if its rows had ended for good. It was left open instead. */
  withheld: Incident[] = [];
  private readonly matchedSymbols = new Set<string>();
  private readonly stretches: readonly Periods[];
  private readonly shards: ShardPool;

  constructor(
    private readonly intake: Intake,
    private readonly options: ReplayOptions = {},
  ) {
    const { feed, notes, first, last } = intake;
    this.until = dueUntil(feed, last, notes.lastEmpty, options.until);
    this.stretches = options.stretches ?? [...periodsBetween(feed, first, last, this.until)];
    this.processor = new Processor(feed, options.resume?.snapshot, options.overrides);
    this.shards = new ShardPool(intake, options.resume?.scoredTo);
    this.counts = intake.unscored;
  }

  async *sessions(): AsyncGenerator<Replayed> {
    const { stretches, shards, processor } = this;
    const { resume, keep, draw } = this.options;
    const isKept = (i: number) => keep !== undefined && i >= stretches.length - keep.sessions;
    const startScoring = async (i: number) =>
      stretches[i] &&
      shards.score(
        stretches[i],
        await this.options.batchOn?.(stretches[i].session),
        isKept(i) ? keep?.shards : undefined,
      );

    if (resume) await shards.restore(resume.baseline);
    let scoring = await startScoring(0);
    for (const [i, stretch] of stretches.entries()) {
      const { session } = stretch;
      const { results, rows } = await scoring();
      const open = i === 0 ? resume?.open : undefined;
      const { periods, counts } = this.advance(stretch, results, open?.periods ?? []);
      const isClosed = periods.length === results.length && !stretch.staysOpen;
      const training = isClosed ? processor.planTraining(session) : undefined;
      const learning = shards.learn(
        session.day,
        training,
        draw?.(session, periods) ?? [],
        isKept(i + 1) ? keep?.shards : undefined,
      );
      // The other threads score the next session while this one closes.
      scoring = await startScoring(i + 1);
      const { learned, baseline } = await learning;
      const closed = this.close(stretch, periods, learned, isClosed, open);
      const after = baseline && { baseline, snapshot: structuredClone(processor.snapshot()) };
      const ranking = () => processor.ranking().entities;
      yield { ...closed, open: processor.openIncidents, ranking, counts, training, rows, after };
    }
  }

  /** Seals the periods that follow those in `sealed`. */
  private advance({ session, from, rowsEnd }: Periods, results: PeriodResult[], sealed: PeriodOutcome[]) {
    const { feed, outside } = this.intake;
    const { extrasOf, overrides } = this.options;
    const outOfSession = outside.on(session.day);
    const periods = [...sealed];
    const seal = (processor: Processor, end: number) =>
      processor.advance(session, from + periods.length, results.slice(periods.length, end), (period, result) => ({
        outOfSession,
        ...extrasOf?.(session, period, result),
      }));
    periods.push(...seal(this.processor, rowsEnd === undefined ? results.length : rowsEnd - from));
    if (periods.length < results.length) {
      const copy = new Processor(feed, structuredClone({ minutes: this.processor.snapshot().minutes }), overrides);
      const changes = copy.advance(session, from + periods.length, structuredClone(results.slice(periods.length)));
      const changed = new Set(changes.flatMap(({ incidents }) => incidents.map(({ id }) => id)));
      this.withheld = copy.openIncidents.filter(({ id, cause }) => changed.has(id) || cause === 'missing');
      if (this.withheld.length === 0) periods.push(...seal(this.processor, results.length));
    }
    const counts = rowCountsOf(results.slice(sealed.length, periods.length));
    addRows(this.counts, counts);
    return { periods, counts };
  }

  /** Closes the hours that are complete and, with `isClosed`, the session. */
  private close(
    { session, from, final }: Periods,
    periods: PeriodOutcome[],
    learned: LearnedDays[],
    isClosed: boolean,
    open: Resume['open'],
  ) {
    const { processor } = this;
    const record = open?.record ?? newDayRecord();
    const had = { periods: open?.periods.length ?? 0, hours: record.hours.length, incidents: record.incidents.length };
    const fresh = new Set(periods.slice(had.periods));
    const alerts: Alert[] = [];
    const closedHours: Replayed['closedHours'] = [];
    for (const [hour, outcomes] of byHour(session, from, periods).slice(had.hours)) {
      for (const outcome of outcomes) if (fresh.has(outcome)) alerts.push(...outcome.alerts);
      if (!isClosed && from + periods.length < hour.to) break;
      alerts.push(...processor.closeHour(session, hour, outcomes, record));
      closedHours.push({ hour, outcomes, incidents: processor.recentIncidents });
    }
    // No later close will judge the rows after the last one.
    const outOfSession = this.intake.outside.takeThrough(final ? Infinity : session.day);
    const reference = this.options.reference?.get(session.day) ?? [];
    if (isClosed) {
      const closed = processor.close(session, record, { learned, reference, outOfSession });
      alerts.push(...closed.alerts);
      this.noteMatches(reference, new Set(closed.unmatchedSymbols));
    } else record.entitySeries = inOrder(learned.flatMap(({ entitySeries }) => entitySeries));

    const whole = { ...sessionResult({ session, periods, record }), alerts };
    const news = { ...record, hours: record.hours.slice(had.hours), incidents: record.incidents.slice(had.incidents) };
    const added = open ? { ...sessionResult({ session, periods: [...fresh], record: news }), alerts } : whole;
    return { ...whole, from, record, added, closedHours, outOfSession };
  }

  private noteMatches(reference: readonly ReferenceRow[], unmatched: Set<string>): void {
    for (const { symbol } of reference) {
      if (!unmatched.has(symbol)) this.matchedSymbols.add(symbol);
      if (this.matchedSymbols.has(symbol)) this.unmatchedSymbols.delete(symbol);
      else this.unmatchedSymbols.add(symbol);
    }
  }
}
