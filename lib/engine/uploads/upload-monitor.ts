import { periodAt, type Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { DAY, durationOf } from '../../feed/time.js';
import type { Incident, Overrides, Violation } from '../findings.js';
import type { FeedFault } from '../incidents/feed-fault.js';
import type { PeriodExtras } from '../monitor/minute-monitor.js';
import { Column } from '../tally.js';
import type { Latecomer } from './after-seal.js';
import {
  ARRIVAL_KINDS,
  type ArrivalState,
  type Arrivals,
  addArrival,
  arrivalFaults,
  newArrivalState,
  noArrivals,
} from './arrivals.js';
import { badFileFault, QUIET_PERIODS, resendFault } from './faults.js';
import { type LatenessState, type LateRecords, latenessFault, newLatenessState } from './lateness.js';

/** What has turned up since the last period was sealed. The next one reports it. */
interface Pending {
  unusable: Violation[];
  latecomers: Violation[];
  late?: LateRecords;
  /** Records that were sent again, or that are too old to be merely late. */
  resent: number;
}

/** Plain JSON. */
export interface UploadState {
  /** By the start of the period that they count for. */
  arrivals: Record<number, Arrivals>;
  series: ArrivalState;
  lateness: LatenessState;
  pending: Pending;
  /** Periods for which a mass re-upload is still taken to be going on. */
  resending: number;
}

const nothingPending = (): Pending => ({ unusable: [], latecomers: [], resent: 0 });

export const newUploadState = (): UploadState => ({
  arrivals: {},
  series: newArrivalState(),
  lateness: newLatenessState(),
  pending: nothingPending(),
  resending: 0,
});

/** One period lists at most this many findings of each sort. Every row is counted all the same. */
const LISTED = 5000;
/** A re-upload is massive from this many records, and this many periods' worth of them. */
const MASS = { records: 1000, periods: 5 };
/** A record that is later than this is history being copied in. */
const OLDEST_LATE = 3 * DAY;

const LATE = 'Late, not missing: its absence was judged when its period was sealed.';
const INGESTED_LATE = "The monitor's own delay: it was uploaded in time, and ingested after its seal.";

/** Checks on the uploads themselves. They have no twin in a local check, whose files have no arrival times. */
export class UploadMonitor {
  /** Files that were uploaded after this may not all have been counted yet. */
  countedTo = Infinity;
  /** A file counts for the period that lies this long before its upload. */
  private readonly usualAge: number;
  private readonly allowance: number;

  /** `since` is when watching began. `state` is changed in place. */
  constructor(
    private readonly feed: Feed,
    private readonly state: UploadState,
    private readonly since: number,
    /** Whether upload times say anything of the feed. Under a stored clock they do not. */
    private readonly live = feed.settings.deploy.clock === 'schedule',
  ) {
    const { expectedDelay, grace } = feed.settings.deploy;
    this.usualAge = Math.max(feed.period, durationOf(expectedDelay));
    this.allowance = durationOf(expectedDelay) + durationOf(grace);
  }

  get hasPending(): boolean {
    const { unusable, latecomers } = this.state.pending;
    return unusable.length + latecomers.length > 0;
  }

  /** Counts a file for the period whose files were due when it came. */
  arrive(uploaded: number, bytes: number, delay?: number): void {
    const place = this.live && this.feed.calendar.locate(uploaded - this.usualAge);
    if (!place) return;
    const start = place.session.starts[place.period];
    this.state.arrivals[start] ??= noArrivals();
    addArrival(this.state.arrivals[start], bytes, delay);
  }

  /** Takes a finding about a file, or about a row that belongs to no open period. One without a time gets one later. */
  unusable(violation: Violation): void {
    const { unusable } = this.state.pending;
    if (unusable.length < LISTED) unusable.push(violation);
  }

  /** Takes a record that came after its seal. Returns whether that was the monitor's own fault. */
  afterSeal(
    session: Session,
    check: Latecomer,
    record: { entity: string; time: number; file: string; line: number },
    uploaded: number,
  ): boolean {
    const { pending } = this.state;
    const period = periodAt(session, record.time);
    const time = session.starts[period];
    const delay = this.live ? uploaded - session.starts[period + 1] : 0;
    const watched = time >= this.since;
    const ownFault = check === 'late' && this.live && delay <= this.allowance;
    // Files that were under way when watching began are no finding.
    if (ownFault && !watched) return false;
    if (check !== 'late' || !watched || delay > this.allowance + OLDEST_LATE) pending.resent++;
    else if (this.live && !ownFault) {
      const { count = 0, earliest = time, delay: longest = 0 } = pending.late ?? {};
      pending.late = { count: count + 1, earliest: Math.min(earliest, time), delay: Math.max(longest, delay) };
    }
    const habitual = check === 'late' && this.state.lateness.always;
    if (pending.latecomers.length < LISTED && !habitual && this.feed.isEnabled(check)) {
      const explanation = check === 'late' ? (ownFault ? INGESTED_LATE : LATE) : undefined;
      const detail = 'it came after its period was sealed';
      pending.latecomers.push({
        ...record,
        time,
        detected: time,
        type: 3,
        check,
        field: '',
        detail,
        explanation,
        ...(ownFault && { ingestedLate: true }),
      });
    }
    return ownFault;
  }

  /** What the monitor should hear along with a period. `open` are its open incidents. */
  review(
    session: Session,
    period: number,
    tally: readonly number[],
    open: readonly Incident[],
    overrides: Overrides,
  ): PeriodExtras {
    const { state, feed } = this;
    const time = session.starts[period];
    const { unusable, latecomers, late, resent } = state.pending;
    state.pending = nothingPending();

    const massive = resent >= (state.resending > 0 ? 1 : Math.max(MASS.records, MASS.periods * tally[Column.live]));
    state.resending = massive && resent >= tally[Column.live] ? QUIET_PERIODS : Math.max(0, state.resending - 1);
    if (massive) for (const violation of latecomers) violation.explanation ??= 'Part of a mass re-upload.';

    const alwaysLate = latenessFault(feed, state.lateness, time, tally[Column.records], late);
    const faults = [
      ...(alwaysLate ? [alwaysLate] : []),
      ...(massive ? [resendFault(feed, time, resent, latecomers[0]?.file)] : []),
      ...badFileFault(time, unusable),
    ];
    const spokenFor = faults.length > 0 || open.some(({ kind, alerted }) => alerted && !ARRIVAL_KINDS.includes(kind));
    const quiet = spokenFor ? 'Another incident was open.' : undefined;
    faults.push(...this.checkArrivals(session, period).map((fault) => ({ ...fault, quiet })));

    const hush = { reason: 'the feed is always late', from: time, to: Infinity, checks: ['outage', 'silent'] };
    return {
      violations: [...unusable, ...latecomers].map((one) => ({
        ...one,
        time: Number.isNaN(one.time) ? time : one.time,
        detected: time,
      })),
      faults: faults.filter(({ kind }) => feed.isEnabled(kind)),
      overrides: alwaysLate ? { ...overrides, muted: [...overrides.muted, hush] } : overrides,
    };
  }

  private checkArrivals(session: Session, period: number): FeedFault[] {
    const { arrivals, series } = this.state;
    const time = session.starts[period];
    const own = arrivals[time] ?? noArrivals();
    for (const start of Object.keys(arrivals).map(Number)) if (start <= time) delete arrivals[start];
    const complete = session.starts[period + 1] + this.usualAge <= this.countedTo;
    return this.live && complete && period < session.due ? arrivalFaults(series, session, period, own) : [];
  }
}
