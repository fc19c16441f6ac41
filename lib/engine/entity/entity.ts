import type { Check, Own } from './check.js';

export type Part = 'state' | 'model' | 'memory';

/** Where each check's numbers lie in an entity's arrays. */
export type Blocks = { id: string; size: number }[];

export const blocksOf = (checks: readonly Check[], part: Part): Blocks =>
  // A model ends with the number of sessions behind it.
  checks.map(({ id, sizes, learn }) => ({ id, size: (sizes[part] ?? 0) + (part === 'model' && learn ? 1 : 0) }));

const total = (blocks: Blocks): number => blocks.reduce((sum, { size }) => sum + size, 0);

const NO_STATE = new Float64Array(0);
const NO_NUMBERS = new Float32Array(0);

function cut<T extends Float32Array | Float64Array>(whole: T, blocks: Blocks, empty: T): T[] {
  let end = 0;
  return blocks.map(({ size }) => {
    end += size;
    return size === 0 ? empty : (whole.subarray(end - size, end) as T);
  });
}

/** All that the engine keeps for one entity. Its size does not depend on the length of history. */
export class Entity {
  readonly state: Float64Array;
  readonly model: Float32Array;
  readonly memory: Float32Array;
  /** The same numbers, check by check. */
  readonly owns: Own[];
  lastSource = { file: '', line: 0 };

  constructor(
    readonly id: string,
    layout: Record<Part, Blocks>,
  ) {
    this.state = new Float64Array(total(layout.state));
    this.model = new Float32Array(total(layout.model));
    this.memory = new Float32Array(total(layout.memory));
    const models = cut(this.model, layout.model, NO_NUMBERS);
    const memories = cut(this.memory, layout.memory, NO_NUMBERS);
    this.owns = cut(this.state, layout.state, NO_STATE).map((state, i) => ({
      state,
      model: models[i],
      memory: memories[i],
      trace: NO_NUMBERS,
      learned: 0,
    }));
  }
}
