import type { Field } from '../../feed/feed.js';
import { categoryCode } from '../../feed/hash.js';
import { counted } from '../../feed/words.js';
import type { Check, CheckState } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import type { TrainingWindow } from '../entity/training.js';
import { EntityEpisode } from '../episodes/entity-episode.js';
import { confirm, Phase, Slot } from '../episodes/machine.js';
import { Copy, Suspicion } from '../episodes/thresholds.js';
import { fieldsByName } from './level.js';
import { quickLog } from './quick-math.js';
import { Sampling } from './thresholds.js';
import type { Tuning } from './tuning.js';

const double = new Float64Array(1);
const words = new Int32Array(double.buffer);
/** A model's numbers hold 24 bits exactly. */
const KEPT_BITS = 2 ** 24 - 1;

/**
 * Hashes a few of each session's records. A hash that the entity had at that time in an earlier session is a replay.
 * The monitor compares them across entities. A match counts by the digits in which the record differs from the one
 * hashed before, so that small counts and sensors at rest prove little.
 */
export class FingerprintCheck implements Check {
  readonly id: string;
  readonly sizes;
  readonly needsNoWarmUp = true;
  readonly episode = new EntityEpisode({ field: '', check: 'replayed', symptom: 'replayed' });
  private readonly stride: number;
  private readonly count: number;
  private readonly cells: Int32Array;
  private readonly weights: Float64Array;
  /** Where the model has the fading counts of hashes that matched an earlier session's, and of all. */
  private readonly countsAt: number;

  /** `steady` are the fields whose steps say best which of two twins has changed. */
  constructor(
    private readonly tuning: Tuning,
    private readonly steady: number[],
  ) {
    const { feed, periodsInSession: periods } = tuning;
    const numeric = fieldsByName(feed).filter(({ type }) => type !== 'category');
    this.id = `fingerprints:${numeric.map(({ name }) => name)}:${tuning.shape}`;
    this.stride = Math.ceil(periods / Sampling.fingerprints);
    this.count = Math.ceil(periods / this.stride);
    this.cells = Int32Array.from(numeric, ({ index }) => index);
    this.weights = Float64Array.from(numeric, ({ name }: Field) => 1 + categoryCode(name) / 2 ** 52);
    this.countsAt = Sampling.sessions * this.count;
    this.sizes = { state: numeric.length, model: this.countsAt + 2, trace: 1 };
  }

  scan(frame: EntityFrame, checkState: CheckState): void {
    const { stride, count } = this;
    const { from, presence, stepsExplained, width } = frame;
    const { episode, trace } = checkState;
    const to = Math.min(frame.to, frame.session.due, stride * count);
    trace.fill(0, 0, count + 2);
    let next = from;
    for (let p = Math.ceil(from / stride) * stride; p < to; p += stride) {
      if (presence[p] !== Presence.valid) continue;
      if (this.isCopying(episode)) stepsExplained.fill(1, next * width, p * width);
      next = p;
      this.take(frame, p, checkState);
    }
    if (this.isCopying(episode)) stepsExplained.fill(1, next * width, frame.to * width);
  }

  learn({ isWhole }: TrainingWindow, { model, trace }: CheckState): void {
    const { count, countsAt } = this;
    model.copyWithin(count, 0, countsAt - count);
    model.set(trace.subarray(0, count));
    if (!isWhole || trace[count + 1] === 0) return;
    // The median of the sessions' shares, approached a step at a time: a schedule repeats every day, and a fault does not.
    const share = trace[count] / trace[count + 1];
    const step = Math.max(1 - this.tuning.retention, 1 / (2 + model[countsAt + 1]++));
    model[countsAt] += Math.max(-step, Math.min(step, share - model[countsAt]));
  }

  private isCopying(episode: Float64Array): boolean {
    return episode[Slot.phase] > Phase.suspect || episode[Slot.runEvidence] >= Suspicion.reported;
  }

  private take(frame: EntityFrame, p: number, checkState: CheckState): void {
    const { state, model, trace, learned } = checkState;
    const { cells, weights, count } = this;
    const { values, resolution } = frame;
    const at = p * frame.width;
    let sum = 0;
    let ways = 1;
    let step = 0;
    for (let i = 0; i < cells.length; i++) {
      const value = values[at + cells[i]];
      if (Number.isNaN(value)) continue;
      const change = Math.abs(value - state[i]);
      sum += value * weights[i];
      if (change > 0 && resolution[cells[i]] > 0 && value !== 0) ways *= 1 + change / resolution[cells[i]];
      if (change > 0 && this.steady.includes(cells[i])) step += change / (Math.abs(value) + Math.abs(state[i]));
      state[i] = value;
    }
    double[0] = sum;
    const hash = Math.imul(words[0] ^ Math.imul(words[1], 0x9e3779b1), 0x85ebca6b) >>> 8;
    const sample = p / this.stride;
    trace[sample] = hash & KEPT_BITS || 1;
    if (ways === 1) return;
    const information = Math.min(Copy.mostPerRecord, quickLog(Math.min(ways, 1e9)) / Math.LN10);
    const warm = learned >= this.tuning.warmUp;
    const { entities, numbers } = frame.results[p - frame.from].fingerprints;
    entities.push(frame.entity);
    numbers.push(sum, warm ? information : -information, step);

    let ago = 0;
    while (ago < Sampling.sessions && model[ago * count + sample] !== trace[sample]) ago++;
    trace[count + 1]++;
    if (ago < Sampling.sessions) trace[count]++;
    if (ago < Sampling.sessions && warm) this.match(frame, p, checkState, ago + 1, information);
    else if (checkState.episode[Slot.phase] !== Phase.healthy) this.episode.improve(frame, p, checkState);
  }

  private match(frame: EntityFrame, p: number, checkState: CheckState, ago: number, information: number): void {
    const usualShare = checkState.model[this.countsAt];
    if (usualShare > Copy.habitualShare) return;
    const evidence = Math.max(0, information - Math.log10(Sampling.sessions));
    const episode = this.episode.worsen(frame, p, checkState, evidence);
    if (episode[Slot.phase] !== Phase.suspect) return;
    episode[Slot.observed] = ago;
    if (episode[Slot.evidence] < Copy.evidence) return;
    confirm(episode);
    const detail = `the same values as ${counted(ago, 'session')} before`;
    frame.flag(p, { type: 4, check: 'replayed', field: '', score: Copy.evidence, observed: ago, detail });
  }
}
