export const isNear = (ratio: number, target: number, tolerance: number): boolean =>
  Math.abs(Math.log(ratio / target)) < tolerance;

/** No unit is further off than nanos are from ones. A value that is, is a bad tick. */
const MOST_DIGITS = 9;

/** The power of ten that a ratio is close to, if it is close to one other than 1. */
export function unitOf(ratio: number): number | undefined {
  const digits = Math.round(Math.log10(ratio));
  const unit = Number(`1e${digits}`);
  return digits !== 0 && Math.abs(digits) <= MOST_DIGITS && isNear(ratio, unit, 0.15) ? unit : undefined;
}

/** A factor in words: `100 times` or `1/20 of`. */
export function factorText(ratio: number): string {
  const round = (x: number) => Number(x.toPrecision(x < 10 ? 2 : 3));
  return ratio >= 1
    ? `${round(ratio)} times`
    : ratio > 0.5
      ? `${Math.round(ratio * 100)}% of`
      : `1/${round(1 / ratio)} of`;
}
