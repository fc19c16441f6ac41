import { constants, gunzipSync } from 'node:zlib';
import { messageOf } from '../feed/errors.js';
import { sum } from '../feed/lists.js';
import { sizeText } from './limits.js';
import { whyNotData } from './non-data.js';
import { NotData, Refusal } from './refusal.js';

/** A file, or a file within an archive, with its compression undone. */
export interface Member {
  /** An archive counts as a folder. */
  readonly path: string;
  /** Its name within the archive. */
  readonly entry?: string;
  readonly bytes: Buffer;
  /** Whether its compressed form ended early. `bytes` then holds the whole lines up to there. */
  readonly truncated: boolean;
}

export class Truncated extends Refusal {
  constructor() {
    super('it is truncated: its compressed data ends early');
  }
}

/** Text seldom shrinks more than this, so a larger size in a gzip trailer is not taken on trust. */
const USUAL_RATIO = 30;

const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

const tooLarge = (maxBytes: number, when: string): Refusal =>
  new Refusal(`it is over the limit of ${sizeText(maxBytes)}${when}; split it into smaller files`);

function gunzip(bytes: Buffer, maxBytes: number, finishFlush: number): Buffer {
  const statedSize = bytes.length >= 4 ? bytes.readUInt32LE(bytes.length - 4) : 0;
  // One chunk of the right size spares zlib from joining many.
  const chunkSize = Math.max(1024, Math.min(statedSize + 1, bytes.length * USUAL_RATIO, maxBytes));
  try {
    return gunzipSync(bytes, { maxOutputLength: Math.max(1, Math.floor(maxBytes)), chunkSize, finishFlush });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(maxBytes, ' when unpacked');
    throw code === 'Z_BUF_ERROR' ? new Truncated() : new Refusal(`its gzip data is damaged (${messageOf(error)})`);
  }
}

/** A file's content, gzipped or not. */
export function decompress(path: string, content: Uint8Array, maxBytes: number): Member {
  const bytes = asBuffer(content);
  if (bytes.length > maxBytes) throw tooLarge(maxBytes, '');
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return { path, bytes, truncated: false };
  try {
    return { path, bytes: gunzip(bytes, maxBytes, constants.Z_FINISH), truncated: false };
  } catch (error) {
    if (!(error instanceof Truncated)) throw error;
    const start = gunzip(bytes, maxBytes, constants.Z_SYNC_FLUSH);
    return { path, bytes: start.subarray(0, start.lastIndexOf('\n') + 1), truncated: true };
  }
}

async function unzip(bytes: Buffer, maxBytes: number): Promise<[string, Uint8Array][]> {
  const { default: Zip } = await import('adm-zip');
  try {
    const all = new Zip(bytes).getEntries();
    if (all.some(({ entryName }) => entryName === '[Content_Types].xml' || entryName === 'mimetype'))
      throw new Refusal('it is a workbook; save it as CSV');
    const entries = all.filter(({ entryName }) => !whyNotData(entryName));
    if (sum(entries.map(({ header }) => Math.max(header.size, header.compressedSize))) > maxBytes)
      throw tooLarge(maxBytes, ' when unpacked');
    return entries
      .map((entry): [string, Uint8Array] => [entry.entryName, entry.getData()])
      .sort(([a], [b]) => (a < b ? -1 : 1));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(`it is a zip archive that is truncated, damaged or encrypted (${messageOf(error)})`);
  }
}

/** The file itself, or the data files of a zip archive in order of name. */
export async function membersOf(path: string, content: Uint8Array, maxBytes: number): Promise<Member[]> {
  const notData = whyNotData(path);
  if (notData) throw new NotData(notData);
  const file = decompress(path, content, maxBytes);
  const { bytes } = file;
  if (bytes[0] !== 0x50 || bytes[1] !== 0x4b || !(bytes[2] === 3 || bytes[2] === 5)) return [file];
  const entries = await unzip(bytes, maxBytes);
  if (entries.length === 0) throw new NotData('it is an archive with no data file');
  let room = maxBytes;
  return entries.map(([entry, packed]) => {
    const member = decompress(`${path}/${entry}`, packed, room);
    room -= member.bytes.length;
    return { ...member, entry };
  });
}
