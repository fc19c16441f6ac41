import { expectationOf, type HourHistory } from './hour-baseline.js';

/** An hourly measure against its baseline. The expected range is absent until enough hours have been seen. */
export interface Measure {
  observed: number;
  expected?: number;
  low?: number;
  high?: number;
  anomalous: boolean;
}

export interface Scored {
  measure: Measure;
  /** Signed deviations from the baseline. */
  z: number;
  /** What the hour adds to its history, if it is fit to teach. */
  sample?: number;
}

/** Deviations from which an hour is marked. */
const ANOMALOUS = 4;
/** The rate's scale is at least this share of it, or this many entities: one stock is not the feed. */
const RATE_FLOOR = { share: 0.005, entities: 0.3 };
/** Glitches come in clusters and markets have moods, so the root of SD(t) varies by at least this share. */
const LEAST_ROOT_SCALE = 0.15;

const unscored = (observed: number, sample?: number): Scored => ({
  measure: { observed, anomalous: false },
  z: 0,
  sample,
});

/** `valueAt` gives the measure that lies some deviations from the baseline. */
function scored(observed: number, z: number, sample: number, valueAt: (deviations: number) => number): Scored {
  const [expected, low, high] = [0, -ANOMALOUS, ANOMALOUS].map((deviations) => Math.max(0, valueAt(deviations)));
  return { measure: { observed, expected, low, high, anomalous: Math.abs(z) > ANOMALOUS }, z, sample };
}

/** SD(t) is compared as its square root, which varies about as much at any size, and to both sides. */
function scoreRoot(history: HourHistory, slot: number, observed: number, leastScale: number, shift = 0): Scored {
  const sample = Math.sqrt(observed + shift);
  const ideal = expectationOf(history, slot);
  if (!ideal) return unscored(observed, sample);
  const { centre } = ideal;
  const scale = Math.max(ideal.scale, LEAST_ROOT_SCALE * centre, leastScale);
  return scored(observed, (sample - centre) / scale, sample, (z) => Math.max(0, centre + z * scale) ** 2 - shift);
}

/** The root of a count of chance events varies by about a half, once the count is shifted off zero. */
export const scoreGlitches = (history: HourHistory, slot: number, glitches: number, records: number): Scored =>
  records === 0 ? unscored(0) : scoreRoot(history, slot, glitches / records, 0.6 / Math.sqrt(records), 1 / records);

export function scoreDistance(history: HourHistory, slot: number, distance: number | undefined): Scored {
  if (distance === undefined) return unscored(0);
  const { measure, z, sample } = scoreRoot(history, slot, distance, 1e-6);
  // No hour is too close to its ideal.
  return { measure: { ...measure, low: measure.low && 0, anomalous: z > ANOMALOUS }, z, sample };
}

/** The history counts every entity. `absent` of them are known not to be reporting now. */
export function scoreRate(
  history: HourHistory,
  slot: number,
  weekday: number,
  observed: number,
  absent: number,
): Scored {
  const ideal = expectationOf(history, slot, weekday);
  if (!ideal) return unscored(observed);
  const scale = Math.max(
    ideal.scale,
    RATE_FLOOR.share * ideal.centre,
    Math.min(RATE_FLOOR.entities, ideal.centre / 10),
    1e-9,
  );
  const centre = ideal.centre - absent;
  // Entities that take the place of absent ones are no rise.
  const excess = observed > centre ? Math.max(0, observed - ideal.centre) : observed - centre;
  return scored(observed, excess / scale, observed, (z) => centre + z * scale);
}
