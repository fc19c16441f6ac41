import type { Rule } from '../../feed/settings/rules.js';
import type { Check } from '../entity/check.js';
import { Presence } from '../entity/frame.js';
import type { RuleParts } from './rule.js';

/** Sums over the window, of values less an origin; the largest sums of squares since that was set; a ring of pairs. */
const [X, Y, XX, YY, XY, PEAK_XX, PEAK_YY] = [0, 1, 2, 3, 4, 5, 6];
const [ORIGIN_X, ORIGIN_Y, NEXT, FULL, QUIET, PAIRS] = [7, 8, 9, 10, 11, 12];
/** A variance this small a part of what the sums have held may be no more than their rounding. */
const PRECISION = 1e-6;
const LEEWAY = 1e-6;

function add(state: Float64Array, at: number, sign: number): void {
  const x = state[at] - state[ORIGIN_X];
  const y = state[at + 1] - state[ORIGIN_Y];
  state[X] += sign * x;
  state[Y] += sign * y;
  state[XX] += sign * x * x;
  state[YY] += sign * y * y;
  state[XY] += sign * x * y;
  if (state[XX] > state[PEAK_XX]) state[PEAK_XX] = state[XX];
  if (state[YY] > state[PEAK_YY]) state[PEAK_YY] = state[YY];
}

/** The full window's correlation, or NaN where a field is constant. `latest` is where its last pair lies. */
function correlationOf(state: Float64Array, window: number, latest: number, isFresh = false): number {
  const xx = state[XX] - (state[X] * state[X]) / window;
  const yy = state[YY] - (state[Y] * state[Y]) / window;
  if (isFresh || (xx >= PRECISION * state[PEAK_XX] && yy >= PRECISION * state[PEAK_YY])) {
    return xx > 0 && yy > 0 ? (state[XY] - (state[X] * state[Y]) / window) / Math.sqrt(xx * yy) : Number.NaN;
  }
  state.fill(0, X, ORIGIN_X);
  state[ORIGIN_X] = state[latest];
  state[ORIGIN_Y] = state[latest + 1];
  for (let at = PAIRS; at < state.length; at += 2) add(state, at, 1);
  return correlationOf(state, window, latest, true);
}

/** The correlation of two fields over an entity's latest records. Windows overlap, so it speaks once a window at most. */
export function correlationRule(parts: RuleParts, { correlate, window, min, max }: Rule<'correlate'>): Check {
  const [first, second] = correlate.map((name) => parts.values(name));
  const [low, high] = [(min ?? -1) - LEEWAY, (max ?? 1) + LEEWAY];
  const detail = `the correlation of ${correlate.join(' and ')} over ${window} records`;
  return parts.check(PAIRS + 2 * window, (frame, { state }) => {
    const [xs, ys] = [first.of(frame), second.of(frame)];
    for (let p = frame.from; p < frame.to; p++) {
      if (frame.presence[p] !== Presence.valid || Number.isNaN(xs[p] + ys[p])) continue;
      const at = PAIRS + 2 * state[NEXT];
      if (state[FULL]) add(state, at, -1);
      state[at] = xs[p];
      state[at + 1] = ys[p];
      add(state, at, 1);
      if (++state[NEXT] === window) {
        state[NEXT] = 0;
        state[FULL] = 1;
      }
      if (!state[FULL] || (state[QUIET] > 0 && --state[QUIET] > 0)) continue;
      const r = correlationOf(state, window, at);
      if (!(r < low || r > high) || parts.isExcepted(frame, p)) continue;
      parts.flag(frame, p, { field: correlate[0], observed: Number(r.toFixed(3)), low: min, high: max, detail });
      state[QUIET] = window;
    }
  });
}
