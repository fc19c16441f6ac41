/** A minute bar. `time` is the instant at which its minute starts, and an empty cell is NaN. */
export interface Bar {
  time: number;
  open: number;
  high: number;
  low: number;
  close: number;
  volume: number;
}

export const BAR_FIELDS = ['open', 'high', 'low', 'close', 'volume'] as const;

/** The one bar that sums up several, stamped as the last of them. */
export function mergeBars(bars: readonly Bar[]): Bar {
  const merged = { ...bars[bars.length - 1], open: bars[0].open, volume: 0 };
  for (const { high, low, volume } of bars) {
    merged.high = Math.max(merged.high, high);
    merged.low = Math.min(merged.low, low);
    merged.volume += volume;
  }
  return merged;
}
