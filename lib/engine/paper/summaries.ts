/** How one session's values in one slot are summarised, and how summaries give a centre and a scale. */
export interface Summary {
  /** The numbers in a summary. The first is always the count. */
  readonly size: number;
  write(values: Float64Array, memory: Float32Array, at: number): void;
  /** Pools the summaries that start at `places`, each with its weight. */
  pool(memory: Float32Array, places: readonly number[], weights: readonly number[]): { centre: number; scale: number };
}

/** Count, mean and variance: the centre is the mean, and the scale the standard deviation. */
export const MOMENTS: Summary = {
  size: 3,
  write(values, memory, at) {
    let [sum, squares] = [0, 0];
    for (let i = 0; i < values.length; i++) sum += values[i];
    const mean = sum / values.length;
    for (let i = 0; i < values.length; i++) squares += (values[i] - mean) ** 2;
    memory[at] = values.length;
    memory[at + 1] = mean;
    memory[at + 2] = squares / values.length;
  },
  pool(memory, places, weights) {
    let [count, sum, squares] = [0, 0, 0];
    for (let i = 0; i < places.length; i++) {
      count += weights[i] * memory[places[i]];
      sum += weights[i] * memory[places[i]] * memory[places[i] + 1];
    }
    const centre = sum / count;
    for (let i = 0; i < places.length; i++) {
      const at = places[i];
      squares += weights[i] * memory[at] * (memory[at + 2] + (memory[at + 1] - centre) ** 2);
    }
    return { centre, scale: Math.sqrt(squares / count) };
  },
};

const POINTS = 10;
/** A normal distribution's 95th percentile is this many deviations from its median. */
const NORMAL_REACH = 1.645;

/** Count and ten quantiles: the centre is the median, and the scale comes from the further of the 5th and 95th percentiles. */
export const QUANTILES: Summary = {
  size: 1 + POINTS,
  write(values, memory, at) {
    values.sort();
    memory[at] = values.length;
    for (let i = 0; i < POINTS; i++) memory[at + 1 + i] = values[Math.floor(((i + 0.5) / POINTS) * values.length)];
  },
  pool(memory, places, weights) {
    const points = places
      .flatMap((at, i) => Array.from(memory.subarray(at + 1, at + 1 + POINTS), (x) => [x, weights[i] * memory[at]]))
      .sort((a, b) => a[0] - b[0]);
    const total = points.reduce((sum, [, weight]) => sum + weight, 0);
    const quantile = (share: number) => {
      let left = share * total;
      let i = 0;
      while (i < points.length - 1 && left > points[i][1]) left -= points[i++][1];
      return points[i][0];
    };
    const centre = quantile(0.5);
    return { centre, scale: Math.max(quantile(0.95) - centre, centre - quantile(0.05)) / NORMAL_REACH };
  },
};
