const LINE_FEED = 10;
/** Gzip, zip and Parquet, whose readers can tell that a file is cut short. */
const PACKED = ['\x1f\x8b', 'PK\x03\x04', 'PAR1'];

/** Of a text file that may be half-written, the bytes up to the end of its last whole line. */
export function wholeLines(bytes: Buffer): Buffer {
  const head = bytes.toString('latin1', 0, 4);
  if (
    PACKED.some((mark) => head.startsWith(mark)) ||
    /[\]}\r\n]\0?$/.test(bytes.toString('latin1', Math.max(0, bytes.length - 2)))
  )
    return bytes;
  return bytes.subarray(0, bytes.lastIndexOf(LINE_FEED) + 1);
}
