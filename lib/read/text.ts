import { MAX_LINE_BYTES, sizeText } from './limits.js';
import { Refusal } from './refusal.js';

const [TAB, LINE_FEED, RETURN, SPACE] = [9, 10, 13, 32];

/** Small enough that a block's strings die young. */
const BLOCK_BYTES = 2 ** 16;

/** A file's text as UTF-8, with no byte-order mark. */
export function utf8Of(content: Buffer, encoding?: string): Buffer {
  const bytes = encoding ? Buffer.from(new TextDecoder(encoding).decode(content)) : content;
  const sampled = Math.min(bytes.length, 1024);
  let controls = 0;
  for (let at = 0; at < sampled; at++) {
    if (bytes[at] < TAB || (bytes[at] > RETURN && bytes[at] < SPACE)) controls++;
  }
  if (controls > 2 + sampled / 20) {
    throw new Refusal(
      'it is binary, or text that is not UTF-8. The formats are CSV, JSON, JSON Lines and Parquet, in gzip or zip; ' +
        'for text in another encoding, such as utf-16le, set `input.encoding`',
    );
  }
  return bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? bytes.subarray(3) : bytes;
}

/** Where a block ends: after the last line end within `size` bytes, or -1 if there is none. */
function blockEnd(bytes: Buffer, start: number, size: number): number {
  if (start + size >= bytes.length) return bytes.length;
  for (let at = start + size; at >= start; at--) {
    if (bytes[at] === LINE_FEED) return at + 1;
    if (bytes[at] === RETURN) return bytes[at + 1] === LINE_FEED ? at + 2 : at + 1;
  }
  return -1;
}

/** The text in blocks of whole lines, each line ending in \n. */
export function* blocksOf(bytes: Buffer, size = BLOCK_BYTES): Generator<string> {
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = blockEnd(bytes, start, size);
    if (end < 0) end = blockEnd(bytes, start, MAX_LINE_BYTES);
    if (end < 0) throw new Refusal(`it has a line that is over the limit of ${sizeText(MAX_LINE_BYTES)}`);
    const written = bytes.toString('utf8', start, end);
    const block = written.includes('\r') ? written.replace(/\r\n?/g, '\n') : written;
    yield block.endsWith('\n') ? block : `${block}\n`;
  }
}

export function countLines(bytes: Buffer): number {
  let lines = 0;
  for (const block of blocksOf(bytes))
    for (let at = block.indexOf('\n'); at >= 0; at = block.indexOf('\n', at + 1)) lines++;
  return lines;
}

export const linesOf = (block: string): string[] => block.slice(0, -1).split('\n');

export const escapeRegExp = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}-]/g, '\\$&');
