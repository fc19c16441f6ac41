import { createHash } from 'node:crypto';
import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';
import { NewerFormatError } from '../../engine/entity/snapshot.js';
import { migrateObject } from '../../engine/format-1.js';

/** The first byte of every stored value. */
export const FORMAT = 2;

/** The values that were unpacked from format 1. */
const ofFormat1 = new WeakSet<Buffer>();

/** Follows the format in a value that is not compressed. No deflate stream starts with it. */
const RAW = 0xff;

export const pack = (bytes: Uint8Array, compresses: boolean): Buffer =>
  Buffer.concat(
    compresses
      ? [Uint8Array.of(FORMAT), deflateRawSync(bytes, { level: constants.Z_BEST_SPEED })]
      : [Uint8Array.of(FORMAT, RAW), bytes],
  );

export function unpack(packed: Uint8Array): Buffer {
  if (packed[0] > FORMAT) {
    throw new NewerFormatError(
      `The state has format ${packed[0]}, and this release reads up to ${FORMAT}. Use the newer release again.`,
    );
  }
  if (packed[0] === FORMAT && packed[1] === RAW)
    return Buffer.from(packed.buffer, packed.byteOffset + 2, packed.length - 2);
  const bytes = inflateRawSync(packed.subarray(1), { chunkSize: Math.max(1024, 4 * packed.length) });
  if (packed[0] === 1) ofFormat1.add(bytes);
  return bytes;
}

// JSON has no NaN, Infinity or typed array, so each is stored as an object with one of these keys.
const [NUMBER, FLOATS] = ['$number', '$floats'];

function replacer(_key: string, value: unknown): unknown {
  if (typeof value === 'number') return Number.isFinite(value) ? value : { [NUMBER]: String(value) };
  return value instanceof Float64Array ? { [FLOATS]: Buffer.from(value.slice().buffer).toString('base64') } : value;
}

function reviver(_key: string, value: Record<string, unknown> | null): unknown {
  const [number, floats] = [value?.[NUMBER], value?.[FLOATS]];
  if (typeof number === 'string') return Number(number);
  return typeof floats === 'string' ? new Float64Array(new Uint8Array(Buffer.from(floats, 'base64')).buffer) : value;
}

export const toJson = (value: unknown): Buffer => Buffer.from(JSON.stringify(value, replacer));

function migrating(key: string, stored: Record<string, unknown> | null): unknown {
  const value = reviver(key, stored);
  return stored && value === stored && typeof stored === 'object' ? migrateObject(stored) : value;
}

export const fromJson = <T>(bytes: Buffer): T =>
  JSON.parse(bytes.toString(), ofFormat1.has(bytes) ? migrating : bytes.includes('{"$') ? reviver : undefined);

/** An id that depends on the content alone. */
export function hashOf(...parts: (string | Uint8Array)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(part);
  return hash.digest('base64url').slice(0, 12);
}
