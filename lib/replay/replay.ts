import { HourMonitor } from '../engine/monitor/hour-monitor.js';
import { MinuteMonitor, type PeriodOutcome } from '../engine/monitor/minute-monitor.js';
import { inOrder } from '../engine/monitor/order.js';
import { mergeResults } from '../engine/tally.js';
import type { Session } from '../feed/calendar.js';
import { addRows, noRows, type ReferenceRow, type RowCounts } from '../feed/rows.js';
import type { SessionResult } from '../report/session-result.js';
import { closeSession } from './closing.js';
import { dueUntil, type Periods, periodsBetween, type Until } from './extent.js';
import type { Intake } from './intake.js';

export interface ReplayOptions {
  until?: Until;
  /** The reference's rows, by day. */
  reference?: Map<number, ReferenceRow[]>;
  /** Picks the entities to make portraits of, from a session's outcomes. */
  portray?: (session: Session, periods: readonly PeriodOutcome[]) => string[];
}

/** The engine over an intake, session by session, from its first row for as long as data is due. */
export class Replay {
  readonly minutes: MinuteMonitor;
  readonly hours: HourMonitor;
  /** Complete once every session has been taken. */
  readonly counts: RowCounts;
  /** The reference's symbols that never matched an entity. */
  readonly unmatchedSymbols = new Set<string>();
  /** Data is due up to this instant. */
  readonly until: number;
  private readonly matchedSymbols = new Set<string>();

  constructor(
    private readonly intake: Intake,
    private readonly options: ReplayOptions = {},
  ) {
    const { feed, notes, outOfSession } = intake;
    const rejected = notes.rejections.length;
    this.until = dueUntil(feed, intake.last, notes.lastEmpty, options.until);
    this.minutes = new MinuteMonitor(feed);
    this.hours = new HourMonitor(feed);
    this.counts = { ...noRows(), rows: outOfSession + rejected, outOfSession, rejected };
  }

  async *sessions(): AsyncGenerator<SessionResult> {
    const { feed, lanes, first, last, outside } = this.intake;
    const stretches = periodsBetween(feed, first, last, this.until);
    let stretch = stretches.next().value;
    let scoring = stretch && this.startScoring(stretch);
    while (stretch && scoring) {
      const { session, from, final } = stretch;
      const scored = await scoring();
      for (const { counts } of scored) addRows(this.counts, counts);
      const extras = { outOfSession: outside.on(session.day) };
      const periods = scored[0].periods.map((_, i) =>
        this.minutes.seal(session, from + i, mergeResults(scored.map((part) => part.periods[i])), extras),
      );
      const verdict = this.minutes.endSession(session);
      const portrayed = this.options.portray?.(session, periods) ?? [];
      const learning = Promise.all(lanes.map((lane) => lane.call('learn', session.day, verdict, portrayed)));
      stretch = stretches.next().value;
      scoring = stretch && this.startScoring(stretch);
      const learned = await learning;
      const days = inOrder(learned.flatMap((part) => part.days));
      const portraits = inOrder(learned.flatMap((part) => part.portraits));
      const reference = this.options.reference?.get(session.day) ?? [];
      const { result, unmatchedSymbols } = closeSession(this.hours, {
        session,
        from,
        periods,
        days,
        portraits,
        reference,
        // No later close will judge the rows after the last one.
        outOfSession: outside.takeThrough(final ? Infinity : session.day),
      });
      this.noteMatches(reference, new Set(unmatchedSymbols));
      yield result;
    }
  }

  /** Sets the other threads to work at once. This thread does its own share when the results are asked for. */
  private startScoring({ session: { day }, from, to, final }: Periods) {
    const { lanes } = this.intake;
    const score = (lane: number) =>
      lanes[lane].call('score', { day, from, to, final, ...this.intake.shareOf(lane, day) });
    const others = Promise.all(lanes.slice(1).map((_, i) => score(i + 1)));
    // A failure is met when the results are awaited, and is no crash if they never are.
    others.catch(() => {});
    return async () => [await score(0), ...(await others)];
  }

  private noteMatches(reference: readonly ReferenceRow[], unmatched: Set<string>): void {
    for (const { symbol } of reference) {
      if (!unmatched.has(symbol)) this.matchedSymbols.add(symbol);
      if (this.matchedSymbols.has(symbol)) this.unmatchedSymbols.delete(symbol);
      else this.unmatchedSymbols.add(symbol);
    }
  }
}
