import { sameValues } from '../entity/fill.js';

export type Latecomer = 'duplicate' | 'restated' | 'late';

/** The values that stand for each entity and period, against which a record that comes after its seal is judged. */
export class StandingRecords {
  private readonly standing = new Map<string, [values: Float64Array, at: number]>();

  constructor(private readonly width: number) {}

  /** Says what a record is, and lets it stand from now on. `key` names its entity and period. */
  take(key: string, values: Float64Array, row: number): Latecomer {
    const before = this.standing.get(key);
    this.standing.set(key, [values, row * this.width]);
    if (!before) return 'late';
    return sameValues(...before, values, row * this.width, this.width) ? 'duplicate' : 'restated';
  }
}
