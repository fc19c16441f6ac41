const TABLE_BITS = 12;
const MANTISSA_LOGS = Float64Array.from({ length: 2 ** TABLE_BITS }, (_, i) =>
  Math.log(1 + (i + 0.5) / 2 ** TABLE_BITS),
);
const float = new Float32Array(1);
const bits = new Int32Array(float.buffer);

/** The natural logarithm of a positive number, to within 0.0002. Each record needs two, and `Math.log` is a call. */
export function quickLog(value: number): number {
  float[0] = value;
  return ((bits[0] >> 23) - 127) * Math.LN2 + MANTISSA_LOGS[(bits[0] & 0x7fffff) >> (23 - TABLE_BITS)];
}

/** Quicker than `Math.min` and `Math.max`, which look out for signed zeros. Where either value is NaN they give `b`. */
export function lesser(a: number, b: number): number {
  if (a < b) return a;
  return b;
}

export function greater(a: number, b: number): number {
  if (a > b) return a;
  return b;
}

export const clamp = (value: number, most: number): number => greater(-most, lesser(most, value));
