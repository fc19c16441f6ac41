import { MOST_PERIODS } from '../../feed/calendar.js';
import { median } from '../../feed/lists.js';
import type { TrainingWindow } from '../entity/training.js';

const nonZero = new Float32Array(MOST_PERIODS);

/** Blanks the rows of a trace that belong to faulty periods. */
export function blankFaulty(trace: Float32Array, width: number, { faulty, sound, from, to }: TrainingWindow): void {
  if (sound === to - from) return;
  for (let p = from; p < to; p++) if (faulty[p]) trace.fill(Number.NaN, (p - from) * width, (p - from + 1) * width);
}

/**
 * Holds one column of a trace within bounds that go by the median of its values other than zero.
 * A first session has no baseline to keep a wild value out, and one would spoil the baseline for weeks.
 */
export function winsorize(
  trace: Float32Array,
  column: number,
  width: number,
  rows: number,
  bounds: (median: number) => [low: number, high: number],
): void {
  let count = 0;
  for (let i = column; i < rows * width; i += width) if (Math.abs(trace[i]) > 0) nonZero[count++] = trace[i];
  if (count === 0) return;
  const [low, high] = bounds(median(nonZero.subarray(0, count), 'lower'));
  for (let i = column; i < rows * width; i += width) trace[i] = Math.max(low, Math.min(high, trace[i]));
}
