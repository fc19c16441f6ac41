// The loops over records take their constants from enums, which the bundler writes into the code.
enum Table {
  bits = 12,
  size = 2 ** bits,
}
const MANTISSA_LOGS = Float64Array.from({ length: Table.size }, (_, i) => Math.log(1 + (i + 0.5) / Table.size));
const float = new Float32Array(1);
const bits = new Int32Array(float.buffer);

/** The natural logarithm of a positive number, to within 0.0002. Each record needs two, and `Math.log` is a call. */
export function quickLog(value: number): number {
  float[0] = value;
  const word = bits[0];
  return ((word >> 23) - 127) * Math.LN2 + MANTISSA_LOGS[(word & 0x7fffff) >> (23 - Table.bits)];
}

/**
 * Quicker than `Math.min` and `Math.max`, which look out for signed zeros. Where either value is NaN they give `b`.
 * The plus signs tell the compiler that the result is a number, so that it is not put on the heap.
 */
export function lesser(a: number, b: number): number {
  return a < b ? +a : +b;
}

export function greater(a: number, b: number): number {
  return a > b ? +a : +b;
}

export const clamp = (value: number, most: number): number => greater(-most, lesser(most, value));
