import type { Operator } from '../../feed/settings/expression/term.js';

/** An operator over the periods `from` up to `to`. A condition is 1 or 0. NaN is unknown, as an empty cell is. */
export type Kernel = (
  out: Float64Array,
  from: number,
  to: number,
  a: Float64Array,
  b: Float64Array,
  c: Float64Array,
) => void;

/** A difference, or 0 where it is only the noise of binary fractions, so that 0.1 + 0.2 equals 0.3. */
export function minus(a: number, b: number): number {
  const size = Math.abs(a - b);
  return size < 1e-4 && size <= 1e-9 * Math.abs(a) ? 0 : a - b;
}

const finite = (value: number): number => (Number.isFinite(value) ? value : Number.NaN);

/** For operators that are seldom used. The common ones have loops of their own, which run several times faster. */
const each =
  (operate: (a: number, b: number) => number): Kernel =>
  (out, from, to, a, b) => {
    for (let p = from; p < to; p++) out[p] = finite(operate(a[p], b[p]));
  };

export const KERNELS: Record<Operator, Kernel> = {
  '+'(out, from, to, a, b) {
    for (let p = from; p < to; p++) out[p] = finite(minus(a[p], -b[p]));
  },
  '-'(out, from, to, a, b) {
    for (let p = from; p < to; p++) out[p] = finite(minus(a[p], b[p]));
  },
  '*'(out, from, to, a, b) {
    for (let p = from; p < to; p++) out[p] = finite(a[p] * b[p]);
  },
  '/'(out, from, to, a, b) {
    for (let p = from; p < to; p++) out[p] = finite(a[p] / b[p]);
  },
  '%'(out, from, to, a, b) {
    for (let p = from; p < to; p++) {
      // By way of the quotient, so that 1.15 % 0.05 is 0.
      const quotient = a[p] / b[p];
      out[p] = minus(quotient, Math.round(quotient)) === 0 ? 0 : a[p] % b[p];
    }
  },
  abs(out, from, to, a) {
    for (let p = from; p < to; p++) out[p] = Math.abs(a[p]);
  },
  min(out, from, to, a, b) {
    for (let p = from; p < to; p++) out[p] = Math.min(a[p], b[p]);
  },
  max(out, from, to, a, b) {
    for (let p = from; p < to; p++) out[p] = Math.max(a[p], b[p]);
  },
  floor: each((a) => (minus(a, Math.round(a)) === 0 ? Math.round(a) : Math.floor(a))),
  ceil: each((a) => (minus(a, Math.round(a)) === 0 ? Math.round(a) : Math.ceil(a))),
  round: each((a) => Math.sign(a) * Math.round(Math.abs(a))),
  sqrt: each(Math.sqrt),
  log: each(Math.log),
  '=='(out, from, to, a, b) {
    for (let p = from; p < to; p++) {
      const difference = minus(a[p], b[p]);
      out[p] = difference === 0 ? 1 : Number.isNaN(difference) ? difference : 0;
    }
  },
  '<'(out, from, to, a, b) {
    for (let p = from; p < to; p++) {
      const difference = minus(a[p], b[p]);
      out[p] = difference < 0 ? 1 : difference >= 0 ? 0 : Number.NaN;
    }
  },
  '<='(out, from, to, a, b) {
    for (let p = from; p < to; p++) {
      if (a[p] <= b[p]) out[p] = 1;
      else out[p] = a[p] > b[p] ? Number(minus(a[p], b[p]) === 0) : Number.NaN;
    }
  },
  '&&'(out, from, to, a, b) {
    for (let p = from; p < to; p++) out[p] = a[p] === 0 || b[p] === 0 ? 0 : a[p] * b[p];
  },
  '||'(out, from, to, a, b) {
    for (let p = from; p < to; p++) out[p] = a[p] === 1 || b[p] === 1 ? 1 : a[p] + b[p];
  },
  '!'(out, from, to, a) {
    for (let p = from; p < to; p++) out[p] = 1 - a[p];
  },
  '?:'(out, from, to, a, b, c) {
    for (let p = from; p < to; p++) out[p] = a[p] === 1 ? b[p] : a[p] === 0 ? c[p] : Number.NaN;
  },
  has(out, from, to, a) {
    for (let p = from; p < to; p++) out[p] = Number.isNaN(a[p]) ? 0 : 1;
  },
};
