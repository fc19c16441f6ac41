import { gunzipSync } from 'node:zlib';
import { csvParseRows } from 'd3-dsv';

export const tableOf = (bytes: Uint8Array): string[][] =>
  csvParseRows(new TextDecoder().decode(bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes));

export const stemOf = (path: string): string => path.replace(/^.*[\\/]/, '').replace(/(\.csv)?(\.gz)?$/, '');
