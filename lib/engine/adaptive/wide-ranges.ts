import type { Check, CheckState } from '../entity/check.js';
import type { EntityFrame } from '../entity/frame.js';
import { EntityEpisode } from '../episodes/entity-episode.js';
import { confirm, Phase, Slot } from '../episodes/machine.js';
import { Run, Spread, scatteredEvidence } from '../episodes/thresholds.js';
import type { Level } from './level.js';
import type { MoveCheck } from './moves.js';
import { factorText } from './ratios.js';
import type { Tuning } from './tuning.js';

/** The log of the widening that has been accepted, and the sum of the open episode's log ratios. */
const [ACCEPTED, SUM] = [0, 1];

/** Follows a level that keeps moving far more than its baseline, as noise makes it. Today's pace would soon excuse that. */
export class WideRangeCheck implements Check {
  readonly id: string;
  readonly sizes = { state: 2 };
  readonly episode: EntityEpisode;

  /** `amountAt` is the cell of the amount whose bursts widen the range, or -1. */
  constructor(
    private readonly tuning: Tuning,
    private readonly level: Level,
    private readonly moves: MoveCheck,
    private readonly amountAt: number,
  ) {
    this.id = `wide-ranges:${level.name}`;
    this.episode = new EntityEpisode({
      field: level.name,
      check: 'wide-range',
      symptom: 'wide',
      canBeRight: () => true,
      accept: (_, { state, episode }) => {
        state[ACCEPTED] = Math.log(episode[Slot.observed]);
        return undefined;
      },
    });
  }

  scan(frame: EntityFrame, checkState: CheckState): void {
    const { from, to, width, rangeRatio } = frame;
    const { state, episode } = checkState;
    if (frame.stateOf(this.moves).learned < this.tuning.warmUp) return;
    if (from === 0) state[ACCEPTED] *= this.tuning.retention;
    const wide = Spread.wide * Math.exp(state[ACCEPTED]);
    const { last } = this.level;
    let open = episode[Slot.phase] !== Phase.healthy;
    for (let p = from; p < to; p++) {
      const ratio = rangeRatio[p * width + last];
      if (!(ratio > wide || (open && ratio >= 0))) continue;
      this.take(frame, p, checkState, ratio, wide);
      open = episode[Slot.phase] !== Phase.healthy;
    }
  }

  private take(frame: EntityFrame, p: number, checkState: CheckState, ratio: number, wide: number): void {
    const { state } = checkState;
    const { gravePeriods, flagScore } = this.tuning;
    const busy = this.amountAt < 0 ? 0 : Math.max(0, frame.amountRatio[p * frame.width + this.amountAt] || 0);
    const phase = checkState.episode[Slot.phase];
    if (ratio <= (phase > Phase.suspect ? wide / 2 : wide * Math.exp(Spread.busyPower * busy))) {
      if (phase !== Phase.healthy) this.episode.improve(frame, p, checkState, Spread.decay, Math.max(3, gravePeriods));
      return;
    }
    const episode = this.episode.worsen(frame, p, checkState, Spread.evidence);
    if (episode[Slot.phase] !== Phase.suspect) return;
    state[SUM] = (phase === Phase.healthy ? 0 : state[SUM]) + Math.log(ratio);
    episode[Slot.observed] = Math.exp(state[SUM] / episode[Slot.affected]);
    episode[Slot.expected] = 1;
    if (episode[Slot.evidence] < Math.min(gravePeriods + 1, scatteredEvidence(gravePeriods))) return;
    confirm(episode);
    const { name: field } = this.level;
    const detail = `${field} keeps moving by ${factorText(episode[Slot.observed])} its usual range`;
    frame.flag(p, { type: 3, check: 'wide-range', field, score: flagScore + Run.margin, detail });
  }
}
