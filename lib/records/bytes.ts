import type { Feed } from '../feed/feed.js';
import { shardOf } from '../feed/hash.js';
import { type RecordBatch, sizeOf, split } from './batch.js';

interface Header extends Pick<RecordBatch, 'entities' | 'deliveries' | 'categories' | 'rejections'> {
  rows: number;
  fields: string[];
}

/** The length of a JSON header, the header, and the columns. Without rows, it is empty. */
export function encodeBatch(feed: Feed, batch: RecordBatch): Buffer {
  if (sizeOf(batch) === 0) return Buffer.alloc(0);
  const { time, values, entity, delivery, line, ...lists } = batch;
  const header: Header = { rows: time.length, fields: feed.fields.map(({ name }) => name), ...lists };
  const text = Buffer.from(JSON.stringify(header));
  const length = Buffer.alloc(4);
  length.writeUInt32LE(text.length);
  const columns = [time, values, entity, delivery, line];
  return Buffer.concat([
    length,
    text,
    ...columns.map((one) => new Uint8Array(one.buffer, one.byteOffset, one.byteLength)),
  ]);
}

/** Decodes any number of batches that lie end to end. */
export function decodeBatches(feed: Feed, bytes: Buffer): RecordBatch[] {
  let end = 0;
  const next = (size: number) => {
    end += size;
    // A copy, since typed arrays must be aligned.
    return new Uint8Array(bytes.subarray(end - size, end)).buffer;
  };
  const batches: RecordBatch[] = [];
  while (end < bytes.length) {
    const text = Buffer.from(next(Buffer.from(next(4)).readUInt32LE())).toString();
    const { rows, fields, ...lists }: Header = JSON.parse(text);
    const [time, stored] = [rows, rows * fields.length].map((count) => new Float64Array(next(8 * count)));
    const [entity, delivery, line] = [rows, rows, rows].map((count) => new Uint32Array(next(4 * count)));
    batches.push({ ...lists, time, values: inFieldOrder(feed, fields, rows, stored), entity, delivery, line });
  }
  return batches;
}

/** A field that the feed has gained since is empty. */
function inFieldOrder(feed: Feed, fields: string[], rows: number, stored: Float64Array): Float64Array {
  if (fields.join() === feed.fields.map(({ name }) => name).join()) return stored;
  const values = new Float64Array(rows * feed.width).fill(Number.NaN);
  for (const { name, index } of feed.fields) {
    const at = fields.indexOf(name);
    for (let row = 0; at >= 0 && row < rows; row++) values[row * feed.width + index] = stored[row * fields.length + at];
  }
  return values;
}

export const encodeByShard = (feed: Feed, batch: RecordBatch, shards: number): Uint8Array[] =>
  (shards === 1 ? [batch] : split(batch, feed, shards, (entity) => shardOf(entity, shards))).map((part) =>
    encodeBatch(feed, part),
  );
