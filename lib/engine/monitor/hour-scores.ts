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
  lesson?: number;
}

/** Deviations from which an hour is marked. */
const ANOMALOUS = 4;
/** The rate's scale is at least this share of it, or this many entities: one stock is not the feed. */
const RATE_FLOOR = { share: 0.005, entities: 0.3 };
/** Glitches come in clusters, so even a large count varies by this much, as a logarithm. */
const LEAST_LOG_SCALE = 0.2;
const LEAST_ROOT_SCALE = 0.15;

const unscored = (observed: number, lesson?: number): Scored => ({
  measure: { observed, anomalous: false },
  z: 0,
  lesson,
});

/** `valueAt` gives the measure that lies some deviations from the baseline. */
function scored(observed: number, z: number, lesson: number, valueAt: (deviations: number) => number): Scored {
  const [expected, low, high] = [0, -ANOMALOUS, ANOMALOUS].map((deviations) => Math.max(0, valueAt(deviations)));
  return { measure: { observed, expected, low, high, anomalous: Math.abs(z) > ANOMALOUS }, z, lesson };
}

/** The share of glitches is compared as a logarithm, so that too few stand out as too many do. */
export function scoreGlitches(history: HourHistory, slot: number, glitches: number, records: number): Scored {
  if (records === 0) return unscored(0);
  const lesson = Math.log((glitches + 1) / records);
  const ideal = expectationOf(history, slot);
  if (!ideal) return unscored(glitches / records, lesson);
  const { centre } = ideal;
  const scale = Math.max(ideal.scale, LEAST_LOG_SCALE, 1 / Math.sqrt(Math.exp(centre) * records + 2));
  return scored(
    glitches / records,
    (lesson - centre) / scale,
    lesson,
    (z) => Math.exp(centre + z * scale) - 1 / records,
  );
}

/** A distance is compared as its square root, which is about symmetric. No hour is too close to its ideal. */
export function scoreDistance(history: HourHistory, slot: number, distance: number | undefined): Scored {
  if (distance === undefined) return unscored(0);
  const lesson = Math.sqrt(distance);
  const ideal = expectationOf(history, slot);
  if (!ideal) return unscored(distance, lesson);
  const { centre } = ideal;
  const scale = Math.max(ideal.scale, LEAST_ROOT_SCALE * centre, 1e-6);
  return scored(distance, Math.max(0, (lesson - centre) / scale), lesson, (z) =>
    z < 0 ? 0 : (centre + z * scale) ** 2,
  );
}

export function scoreRate(history: HourHistory, slot: number, weekday: number, observed: number): Scored {
  const ideal = expectationOf(history, slot, weekday);
  if (!ideal) return unscored(observed, observed);
  const { centre } = ideal;
  const scale = Math.max(ideal.scale, RATE_FLOOR.share * centre, Math.min(RATE_FLOOR.entities, centre / 10), 1e-9);
  return scored(observed, (observed - centre) / scale, observed, (z) => centre + z * scale);
}
