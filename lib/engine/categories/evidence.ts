import type { Known } from './mix.js';

/** A block is evidence by as much as it strays beyond `slack` deviations, up to `most`. One is never enough. */
const DRIFT = { slack: 2, most: 5, limit: 5.5, held: 3 };
/** However many records prove it, a smaller change than this is not worth a word. */
const LEAST_CHANGE = { share: 0.01, ratio: 1.25 };
const DISPERSION_RATE = 0.005;
/** A value has vanished once it is missed this often, for these periods, and this many times more than ever before. */
const ABSENCE = { records: 20, periods: 3, times: 3 };

/** How far a count out of `records` is from what was expected, in standard deviations of a binomial count. */
export function deviationOf(observed: number, expected: number, records: number): number {
  const term = (count: number, usual: number) => (count > 0 ? count * Math.log(count / Math.max(usual, 1e-9)) : 0);
  const deviance = 2 * (term(observed, expected) + term(records - observed, records - expected));
  return Math.sign(observed - expected) * Math.sqrt(Math.max(0, deviance));
}

export const matters = (share: number, usual: number): boolean =>
  Math.abs(share - usual) >= LEAST_CHANGE.share &&
  Math.max(share, usual) >= LEAST_CHANGE.ratio * Math.min(share, usual);

/** Real shares stray further than chance alone would take them, since records come in bursts and days differ. */
const scaleOf = ({ dispersion }: Known): number => Math.sqrt(Math.max(1, dispersion));

export function learnDispersion(known: Known, deviation: number, blocks: number, warm: boolean): void {
  const taught = warm ? Math.min(Math.abs(deviation), 3 * scaleOf(known)) : deviation;
  known.dispersion += Math.max(DISPERSION_RATE, 1 / (blocks + 2)) * (taught ** 2 - known.dispersion);
}

/** Adds a block to a value's cumulative sum. If that proves a shift, returns how striking the block is. */
export function followDrift(known: Known, deviation: number, blockSince: number): number | undefined {
  const z = deviation / scaleOf(known);
  if (known.drift === 0) known.driftSince = blockSince;
  const direction = Math.sign(known.drift || z);
  const evidence = Math.abs(known.drift) + Math.min(direction * z, DRIFT.most) - DRIFT.slack;
  const isProved = !known.shifted && evidence > DRIFT.limit;
  // Once proved, the sum is held low, so that the end of a long shift is seen within a few blocks.
  known.drift = evidence > 0 ? direction * Math.min(evidence, known.shifted || isProved ? DRIFT.held : Infinity) : 0;
  if (known.drift === 0) known.shifted = false;
  return isProved ? Math.abs(z) / DRIFT.most : undefined;
}

/** Adds a period to a value's absence, or ends it. If that proves it gone, returns how striking the absence is. */
export function followAbsence(
  known: Known,
  present: boolean,
  expected: number,
  time: number,
  warm: boolean,
): number | undefined {
  const limit = Math.max(ABSENCE.records, ABSENCE.times * known.mostMissed);
  if (present) {
    known.mostMissed = Math.max(known.mostMissed, warm ? Math.min(known.missed, limit / 2) : known.missed);
    Object.assign(known, { absentFor: 0, missed: 0, vanished: false });
    return undefined;
  }
  if (known.absentFor++ === 0) known.absentSince = time;
  known.missed += expected;
  const isGone = known.missed > limit && known.absentFor >= ABSENCE.periods && known.all >= ABSENCE.records;
  return warm && isGone && !known.vanished ? Math.log10(known.missed / limit) : undefined;
}
