/** The decimals that are told apart. A multiple of 100 has -2. */
export enum Decimals {
  fewest = -7,
  most = 8,
  count = most - fewest + 1,
}
/** By a value's decimals less the fewest: what makes it whole. */
export const POWERS = Array.from({ length: Decimals.count }, (_, i) => Number(`1e${Decimals.fewest + i}`));

/** Binary fractions leave a product a little off. */
export function isWhole(value: number): boolean {
  return Math.abs(value - Math.floor(value + 0.5)) <= 1e-12 * Math.abs(value);
}

export function decimalsOf(value: number): number {
  let decimals = 0;
  if (isWhole(value))
    while (decimals > Decimals.fewest && isWhole(value * POWERS[decimals - 1 - Decimals.fewest])) decimals--;
  else while (decimals < Decimals.most && !isWhole(value * POWERS[decimals - Decimals.fewest])) decimals++;
  return decimals;
}
