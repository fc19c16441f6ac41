import type { CheckState } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import { Phase, Slot } from '../episodes/machine.js';
import { Decimals, decimalsOf, isWhole, POWERS } from './decimals.js';
import { type RareKind, RareModel, RareState, RareTrace } from './rare-runs.js';
import { Mark } from './runs.js';
import { Sampling } from './thresholds.js';
import type { Tuning } from './tuning.js';

/** 1 once it is learned; the decimals of which most values have at least as many; and the mean of the values' logs. */
const [KNOWN, USUAL, MAGNITUDE] = [RareModel.size, RareModel.size + 1, RareModel.size + 2];
const [MAGNITUDE_AT, SAMPLES_AT] = [RareTrace.size, RareTrace.size + 1];

function sample({ from, to, values, width, presence }: EntityFrame, index: number, trace: Float32Array): void {
  const stride = Math.ceil((to - from) / Sampling.digits);
  let count = 0;
  let logs = 0;
  for (let p = from + (stride >> 1); p < to; p += stride) {
    const value = values[p * width + index];
    if (presence[p] !== Presence.valid || !(Math.abs(value) > 0)) continue;
    trace[SAMPLES_AT + ++count] = decimalsOf(value);
    logs += Math.log(Math.abs(value));
  }
  trace[MAGNITUDE_AT] = logs / count;
  trace[SAMPLES_AT] = count;
}

function learn({ model, memory, trace }: CheckState, retention: number): void {
  if (trace[SAMPLES_AT] === 0) return;
  for (let i = 0; i < Decimals.count; i++) memory[i] *= retention;
  for (let i = 1; i <= trace[SAMPLES_AT]; i++) memory[trace[SAMPLES_AT + i] - Decimals.fewest]++;
  const total = memory.reduce((sum, count) => sum + count, 0);
  model[MAGNITUDE] += ((trace[MAGNITUDE_AT] - model[MAGNITUDE]) * trace[SAMPLES_AT]) / total;
  let place = 0;
  for (let below = memory[0]; below <= Sampling.coarseShare * total; below += memory[place]) place++;
  model[USUAL] = place + Decimals.fewest;
  model[KNOWN] = place > 0 ? 1 : 0;
}

/** A field's values have fewer digits than usual. `cells` are the field's own, and then those that follow it. */
export function lostDigits(tuning: Tuning, field: string, cells: number[]): RareKind {
  const [index, ...others] = cells;
  return {
    check: 'lost-digits',
    field,
    symptom: 'precision',
    onlyRuns: true,
    leastChance: 0.1 ** cells.length,
    degree: (episode) => episode[Slot.expected] - episode[Slot.observed],
    sizes: { state: 1, model: 3, memory: Decimals.count },
    detail: `${field} has fewer digits than usual`,
    mark(frame, { state, model, trace }, marks) {
      const { from, to, values, width, presence, previous } = frame;
      const place = model[USUAL] - Decimals.fewest;
      frame.resolution[index] = model[KNOWN] ? 1 / POWERS[place] : Number.NaN;
      sample(frame, index, trace);
      if (!model[KNOWN]) {
        marks.fill(Mark.unknown, from, to);
        return;
      }
      const power = POWERS[place - 1];
      const large = Sampling.largerUnit * Math.exp(model[MAGNITUDE]);
      let wasCoarse = state[RareState.size];
      for (let p = from; p < to; p++) {
        const at = p * width;
        const value = values[at + index];
        if (presence[p] !== Presence.valid || !(Math.abs(value) > 0)) marks[p] = Mark.unknown;
        else if (!isWhole(value * power) || others.some((cell) => !isWhole(values[at + cell] * power))) {
          marks[p] = Mark.no;
          wasCoarse = 0;
        } else if (Math.abs(value) > large) marks[p] = Mark.weak;
        else {
          // A value that stands still at a round number is no evidence, unless a whole range was round on its way there.
          const counts = value !== values[previous[p] + index] || (wasCoarse === 1 && others.length > 0);
          marks[p] = counts ? Mark.yes : Mark.unknown;
          wasCoarse = +counts;
        }
      }
      state[RareState.size] = wasCoarse;
    },
    observe({ values, width }, p, { episode, model }) {
      const decimals = Math.max(...cells.map((cell) => decimalsOf(values[p * width + cell])));
      const isFirst = episode[Slot.phase] === Phase.suspect && episode[Slot.affected] === 1;
      episode[Slot.observed] = isFirst ? decimals : Math.max(decimals, episode[Slot.observed]);
      episode[Slot.expected] = model[USUAL];
    },
    learn: (_, checkState) => learn(checkState, tuning.retention),
  };
}
