import { MOST_PERIODS, type Session } from '../../feed/calendar.js';
import { HOUR } from '../../feed/time.js';
import type { Check, CheckState } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import { EntityEpisode } from '../episodes/entity-episode.js';
import { confirm, Phase, Slot } from '../episodes/machine.js';
import { Recovery } from '../episodes/thresholds.js';
import { Clock } from './thresholds.js';
import type { Tuning } from './tuning.js';

/** Of the present session. */
enum State {
  records,
  /** Its first record's period, and the period after its latest. */
  first,
  afterLast,
  /** The sum of its first records' activity. */
  opening,
  /** 1 if the last session ended in silence, so that a late start is only the end of that. */
  wasSilent,
  size,
}

/**
 * Finds a session whose stamps are whole or half hours off, as a wrong time zone leaves it: the opening burst comes that
 * much late after a silence, or the day starts without one and the closing burst comes that much early.
 * The stamps are right again once records fill the hours that the shift leaves empty.
 */
export class TimeShiftCheck implements Check {
  readonly id = 'clock';
  /** After `State`, the activity of the latest records. */
  readonly sizes = { state: State.size + Clock.records };
  readonly episode = new EntityEpisode({ field: '', check: 'time-shift', symptom: 'clock' });

  private laidOut: Session | undefined = undefined;
  private readonly nearHour = new Uint8Array(MOST_PERIODS);

  constructor(
    private readonly tuning: Tuning,
    private readonly amounts: readonly number[],
    private readonly levels: readonly number[],
  ) {}

  resume({ state }: CheckState): void {
    state.fill(0);
    state[State.records] = Number.NaN;
  }

  scan(frame: EntityFrame, checkState: CheckState): void {
    const { from, presence, session } = frame;
    const { state, episode } = checkState;
    const to = Math.min(frame.to, session.due);
    const wait = Math.ceil(Clock.silence / this.tuning.feed.period);
    if (from === 0) state.fill(0, 0, State.wasSilent).fill(0, State.size);
    const nearHour = this.nearHourIn(session);
    for (let p = from; p < to; p++) {
      if (presence[p] === Presence.absent) {
        if (p === state[State.afterLast] + wait - 1) this.judgeClose(frame, p, checkState);
        continue;
      }
      const count = ++state[State.records];
      state[State.afterLast] = p + 1;
      if (count === 1) state[State.first] = p;
      // Only the first records and those shortly before a whole hour to the close are ever read.
      if (count <= Clock.openingRecords || nearHour[p]) {
        const activity = this.activityAt(frame, p);
        state[State.size + (count % Clock.records)] = activity;
        if (count <= Clock.openingRecords) state[State.opening] += activity;
      }
      if (episode[Slot.phase] !== Phase.healthy) this.follow(frame, p, checkState);
      else if (count === Clock.records && !state[State.wasSilent] && this.latest(state) >= Clock.burst)
        this.begin(frame, p, checkState, session.starts[state[State.first]] - session.starts[0], session.starts[0]);
    }
    if (from < to && to === session.due) state[State.wasSilent] = +(to - state[State.afterLast] >= wait / 2);
  }

  /** By period: 1 shortly before a whole or half hour to the close. */
  private nearHourIn(session: Session): Uint8Array {
    const { starts, due } = session;
    const reach = 2 * Clock.leeway + (Clock.records + 2) * this.tuning.feed.period;
    for (let p = 0; session !== this.laidOut && p < due; p++)
      this.nearHour[p] = +((starts[due] - starts[p] + Clock.leeway) % Clock.step <= reach);
    this.laidOut = session;
    return this.nearHour;
  }

  /** The mean log ratio of a record's amounts and ranges to what is usual at its time. */
  private activityAt({ amountRatio, rangeRatio, width }: EntityFrame, p: number): number {
    let sum = 0;
    let count = 0;
    for (const cell of this.amounts) {
      sum += amountRatio[p * width + cell] || 0;
      count += +!Number.isNaN(amountRatio[p * width + cell]);
    }
    for (const cell of this.levels) {
      sum += Math.log(Math.max(0.25, rangeRatio[p * width + cell])) || 0;
      count += +!Number.isNaN(rangeRatio[p * width + cell]);
    }
    return sum / count || 0;
  }

  private latest(state: Float64Array): number {
    return state.subarray(State.size).reduce((sum, activity) => sum + activity, 0) / Clock.records;
  }

  private judgeClose(frame: EntityFrame, p: number, checkState: CheckState): void {
    const { state, episode } = checkState;
    const { starts, due } = frame.session;
    if (episode[Slot.phase] !== Phase.healthy || !(state[State.records] > 2 * Clock.openingRecords)) return;
    const opening = state[State.opening] / Clock.openingRecords;
    // A session that opened as usual has closed early.
    if (opening > -Clock.burst) return;
    const lead = this.latest(state) - opening;
    const stopped = starts[state[State.afterLast]];
    if (lead >= Clock.contrast) this.begin(frame, p, checkState, stopped - starts[due], stopped);
  }

  private begin(frame: EntityFrame, p: number, checkState: CheckState, shift: number, since: number): void {
    const hours = (Math.round(shift / Clock.step) * Clock.step) / HOUR;
    if (hours === 0 || Math.abs(shift - hours * HOUR) > Clock.leeway) return;
    const episode = this.episode.worsen(frame, p, checkState, Recovery.relapse);
    confirm(episode);
    episode[Slot.since] = since;
    episode[Slot.observed] = hours;
    const detail = `timestamps look ${Math.abs(hours)} h ${hours > 0 ? 'late' : 'early'}: probably a wrong time zone`;
    const score = this.tuning.flagScore + 2;
    frame.flag(p, { type: 3, check: 'time-shift', field: '', score, observed: hours, expected: 0, detail });
  }

  private follow(frame: EntityFrame, p: number, checkState: CheckState): void {
    const { starts, due } = frame.session;
    const shift = checkState.episode[Slot.observed] * HOUR;
    const fromEdge = shift > 0 ? starts[p] - starts[0] : starts[due] - starts[p];
    if (fromEdge < Math.abs(shift) - 2 * Clock.leeway) this.episode.improve(frame, p, checkState);
  }
}
