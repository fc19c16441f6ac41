/** A number as JSON keeps it: null where there is none. */
export type Value = number | null;

const POWERS = Array.from({ length: 23 }, (_, i) => 10 ** i);

/** Drops the decimals past some significant digits. Several times faster than `toPrecision`. */
export function rounded(value: number | undefined, digits: number): Value {
  if (value === undefined || !Number.isFinite(value)) return null;
  if (Number.isInteger(value)) return value;
  const decimals = Math.max(0, digits - 1 - Math.floor(Math.log10(Math.abs(value))));
  return decimals < POWERS.length
    ? Math.round(value * POWERS[decimals]) / POWERS[decimals]
    : Number(value.toPrecision(digits));
}
