/** A standardised value is held within this many deviations, and counted in bins of the next width. */
export const REACH = 4;
export const BIN_WIDTH = 0.5;
export const BINS = (2 * REACH) / BIN_WIDTH + 1;

/**
 * Where things lie in the summary of some records: their count, each field's sum, the sums of products of fields,
 * and each field's histogram. Summaries merge by addition.
 */
export class SummaryLayout {
  readonly size: number;
  private readonly histograms: number;

  constructor(readonly fields: number) {
    this.histograms = 1 + fields + (fields * (fields + 1)) / 2;
    this.size = this.histograms + fields * BINS;
  }

  sumAt(field: number): number {
    return 1 + field;
  }

  productAt(a: number, b: number): number {
    const high = Math.max(a, b);
    return 1 + this.fields + (high * (high + 1)) / 2 + Math.min(a, b);
  }

  histogramAt(field: number): number {
    return this.histograms + field * BINS;
  }

  /** Adds one record's standardised values, each within `REACH`. */
  add(summary: Float64Array, values: Float64Array): void {
    summary[0]++;
    for (let a = 0, product = 1 + this.fields; a < this.fields; a++) {
      summary[1 + a] += values[a];
      summary[this.histograms + a * BINS + Math.round((values[a] + REACH) / BIN_WIDTH)]++;
      for (let b = 0; b <= a; b++) summary[product++] += values[a] * values[b];
    }
  }
}
