import { UserError } from '../../feed/errors.js';
import { sum } from '../../feed/lists.js';
import { migrateNumbers } from '../format-1.js';
import type { Blocks, Entity, Part } from './entity.js';

const FORMAT = 2;

/** Stored data that a later release wrote. Carrying on would damage it. */
export class NewerFormatError extends UserError {
  override name = 'NewerFormatError';
}

interface Header {
  format: number;
  blocks: Blocks;
  entities: string[];
  sources?: [file: string, line: number][];
}

type EntityOf = (id: string) => Entity | undefined;

const bytesOf = (numbers: Float32Array | Float64Array) =>
  new Uint8Array(numbers.buffer, numbers.byteOffset, numbers.byteLength);

/** One part of some entities as bytes: the length of a JSON header, the header, and each entity's numbers. */
export function encodePart(entities: readonly Entity[], part: Part, blocks: Blocks): Uint8Array {
  const header: Header = { format: FORMAT, blocks, entities: entities.map(({ id }) => id) };
  if (part === 'state') header.sources = entities.map(({ lastSource }) => [lastSource.file, lastSource.line]);
  const text = new TextEncoder().encode(JSON.stringify(header));
  const each = entities[0]?.[part].byteLength ?? 0;
  const bytes = new Uint8Array(4 + text.length + each * entities.length);
  new DataView(bytes.buffer).setUint32(0, text.length, true);
  bytes.set(text, 4);
  for (const [i, entity] of entities.entries()) bytes.set(bytesOf(entity[part]), 4 + text.length + i * each);
  return bytes;
}

/**
 * Restores every block that is still in use with the same size. The others start afresh. `bytes` may be several encoded
 * parts end to end. An entity for which `entityOf` gives nothing is passed over.
 */
export function decodePart(bytes: Uint8Array, part: Part, blocks: Blocks, entityOf: EntityOf): void {
  for (let at = 0; at < bytes.length; ) {
    const start = at + 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(at, true);
    const header: Header = JSON.parse(new TextDecoder().decode(bytes.subarray(at + 4, start)));
    if (header.format > FORMAT) {
      throw new NewerFormatError(`The stored ${part} has format ${header.format}; this release reads up to ${FORMAT}.`);
    }
    const Numbers = part === 'state' ? Float64Array : Float32Array;
    at = start + Numbers.BYTES_PER_ELEMENT * header.entities.length * sum(header.blocks.map(({ size }) => size));
    // A copy, since typed arrays must be aligned.
    restore(header, new Numbers(new Uint8Array(bytes.subarray(start, at)).buffer), part, blocks, entityOf);
  }
}

function restore(
  header: Header,
  numbers: Float32Array | Float64Array,
  part: Part,
  blocks: Blocks,
  entityOf: EntityOf,
): void {
  const { stored, layout } =
    header.format < FORMAT ? migrated(header, part, numbers) : { stored: numbers, layout: header.blocks };
  const moves = matchBlocks(layout, blocks);
  const each = stored.length / header.entities.length;
  for (const [i, id] of header.entities.entries()) {
    const entity = entityOf(id);
    if (!entity) continue;
    for (const { from, to, size } of moves)
      entity[part].set(stored.subarray(i * each + from, i * each + from + size), to);
    if (header.sources) entity.lastSource = { file: header.sources[i][0], line: header.sources[i][1] };
  }
}

function migrated({ blocks, entities }: Header, part: Part, numbers: Float32Array | Float64Array) {
  let at = 0;
  let layout = blocks;
  const all = entities.flatMap(() => {
    const own = new Map<string, number[]>();
    for (const { id, size } of blocks) {
      own.set(id, Array.from(numbers.subarray(at, at + size)));
      at += size;
    }
    migrateNumbers(part, own);
    layout = Array.from(own, ([id, { length }]) => ({ id, size: length }));
    return [...own.values()].flat();
  });
  return { stored: Float64Array.from(all), layout };
}

function matchBlocks(stored: Blocks, current: Blocks): { from: number; to: number; size: number }[] {
  const offsetIn = (blocks: Blocks, index: number) => blocks.slice(0, index).reduce((sum, { size }) => sum + size, 0);
  const moves: { from: number; to: number; size: number }[] = [];
  for (const [index, { id, size }] of current.entries()) {
    const match = stored.findIndex((block) => block.id === id && block.size === size);
    if (match < 0) continue;
    const [from, to, last] = [offsetIn(stored, match), offsetIn(current, index), moves.at(-1)];
    if (last && last.from + last.size === from && last.to + last.size === to) last.size += size;
    else moves.push({ from, to, size });
  }
  return moves;
}
