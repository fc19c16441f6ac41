import { MOST_PERIODS } from '../../feed/calendar.js';
import { Slot } from '../episodes/machine.js';
import { type Check, CheckState } from './check.js';

export const PARTS = ['state', 'model', 'memory'] as const;

export type Part = (typeof PARTS)[number];

/** Some entities' numbers, encoded. */
export type Parts = Record<Part, Uint8Array>;

/** Where each check's numbers lie in an entity's arrays. */
export type Blocks = { id: string; size: number }[];

export interface StateLayout extends Record<Part, Blocks> {
  /** One for each check, which all entities use in turn. */
  traces: Float32Array[];
}

export const episodeBlockOf = (check: string): string => `episode:${check}`;

export function layoutOf(checks: readonly Check[]): StateLayout {
  const blocksOf = (part: Part): Blocks =>
    // A model ends with the number of sessions behind it.
    checks.map(({ id, sizes, learn }) => ({ id, size: (sizes[part] ?? 0) + (part === 'model' && learn ? 1 : 0) }));
  const traces = checks.map(({ sizes }) => new Float32Array((sizes.trace ?? 0) * MOST_PERIODS));
  const episodes = checks.map(({ id, episode }) => ({ id: episodeBlockOf(id), size: episode ? Slot.size : 0 }));
  return { state: [...blocksOf('state'), ...episodes], model: blocksOf('model'), memory: blocksOf('memory'), traces };
}

const total = (blocks: Blocks): number => blocks.reduce((sum, { size }) => sum + size, 0);

const NO_STATE = new Float64Array(0);
const NO_NUMBERS = new Float32Array(0);
const NO_SOURCE = { file: '', line: 0 };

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
  readonly checkStates: CheckState[];
  lastSource = NO_SOURCE;
  private readonly bytes: Uint8Array;
  private remembered?: Uint8Array;

  constructor(
    readonly id: string,
    layout: StateLayout,
  ) {
    const [states, models, memories] = [layout.state, layout.model, layout.memory].map(total);
    this.bytes = new Uint8Array(8 * states + 4 * (models + memories));
    const { buffer } = this.bytes;
    this.state = new Float64Array(buffer, 0, states);
    this.model = new Float32Array(buffer, 8 * states, models);
    this.memory = new Float32Array(buffer, 8 * states + 4 * models, memories);
    const model = cut(this.model, layout.model, NO_NUMBERS);
    const memory = cut(this.memory, layout.memory, NO_NUMBERS);
    const state = cut(this.state, layout.state, NO_STATE);
    this.checkStates = model.map(
      (_, i) => new CheckState(state[i], state[model.length + i], model[i], memory[i], layout.traces[i]),
    );
  }

  /** Keeps a copy of its numbers, for `rewind` to go back to. */
  remember(): void {
    this.remembered ??= new Uint8Array(this.bytes.length);
    this.remembered.set(this.bytes);
  }

  rewind(): void {
    if (this.remembered) this.bytes.set(this.remembered);
  }
}
