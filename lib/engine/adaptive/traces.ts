/** Blanks the rows of a trace that belong to faulty periods. */
export function blankFaulty(trace: Float32Array, width: number, faulty: Uint8Array, from: number, to: number): void {
  for (let p = faulty.indexOf(1, from); p >= 0 && p < to; p = faulty.indexOf(1, p + 1)) {
    trace.fill(Number.NaN, (p - from) * width, (p - from + 1) * width);
  }
}

/**
 * Holds one column of a trace within bounds that go by the median of its values other than zero.
 * A first session has no baseline to keep a wild value out, and one would spoil the baseline for weeks.
 */
export function tame(
  trace: Float32Array,
  column: number,
  width: number,
  rows: number,
  bounds: (median: number) => [low: number, high: number],
): void {
  const values = trace.subarray(0, rows * width).filter((value, i) => i % width === column && Math.abs(value) > 0);
  if (values.length === 0) return;
  const [low, high] = bounds(values.sort()[(values.length - 1) >> 1]);
  for (let i = column; i < rows * width; i += width) trace[i] = Math.max(low, Math.min(high, trace[i]));
}
