import type { Feed } from '../../feed/feed.js';
import type { Parcel } from './parcel.js';

interface Header extends Pick<Parcel, 'entities' | 'deliveries' | 'categories' | 'rejections'> {
  rows: number;
  fields: string[];
}

/** The length of a JSON header, the header, and the columns. */
export function encodeParcel(feed: Feed, { time, values, entity, delivery, line, ...lists }: Parcel): Buffer {
  const header: Header = { rows: time.length, fields: feed.fields.map(({ name }) => name), ...lists };
  const text = Buffer.from(JSON.stringify(header));
  const length = Buffer.alloc(4);
  length.writeUInt32LE(text.length);
  return Buffer.concat([
    length,
    text,
    ...[time, values, entity, delivery, line].map(({ buffer }) => new Uint8Array(buffer)),
  ]);
}

/** A field that the feed has gained since is empty. */
export function decodeParcel(feed: Feed, bytes: Buffer): Parcel {
  let end = 4 + bytes.readUInt32LE();
  const { rows, fields, ...lists }: Header = JSON.parse(bytes.toString('utf8', 4, end));
  const next = (size: number) => {
    end += size;
    // A copy, since typed arrays must be aligned.
    return new Uint8Array(bytes.subarray(end - size, end)).buffer;
  };
  const [time, stored] = [rows, rows * fields.length].map((count) => new Float64Array(next(8 * count)));
  const [entity, delivery, line] = [rows, rows, rows].map((count) => new Uint32Array(next(4 * count)));
  const values = new Float64Array(rows * feed.width).fill(Number.NaN);
  for (const { name, index } of feed.fields) {
    const at = fields.indexOf(name);
    for (let row = 0; at >= 0 && row < rows; row++) values[row * feed.width + index] = stored[row * fields.length + at];
  }
  return { ...lists, time, values, entity, delivery, line };
}
