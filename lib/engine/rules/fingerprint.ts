import { Values } from './evaluate.js';

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

function stir(state: number, word: number): number {
  const mixed = Math.imul(state ^ word, 0x85ebca6b);
  const again = Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35);
  return again ^ (again >>> 13);
}

/** One number for each period's values in some columns: a lone value itself, or a 52-bit hash. NaN if any is empty. */
export function fingerprintOf(columns: readonly Values[]): Values {
  if (columns.length === 1) return columns[0];
  return new Values((out, frame) => {
    const cells = columns.map((column) => column.of(frame));
    for (let p = frame.from; p < frame.to; p++) {
      let high = 1;
      let low = 2;
      let isEmpty = false;
      for (let i = 0; i < cells.length; i++) {
        // Adding zero turns -0 into 0.
        double[0] = cells[i][p] + 0;
        if (Number.isNaN(double[0])) isEmpty = true;
        high = stir(stir(high, halves[0]), halves[1]);
        low = stir(stir(low, halves[1]), halves[0]);
      }
      out[p] = isEmpty ? Number.NaN : (high >>> 12) * 2 ** 32 + (low >>> 0);
    }
  });
}
