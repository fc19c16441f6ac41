import { withCommas } from '../feed/words.js';

/** The most that one file may hold, before and after it is unpacked. */
export const MAX_FILE_BYTES = 2 ** 30;

/** A JSON document is parsed whole, so it may take only this share of the limit on files. */
export const JSON_DOCUMENT_SHARE = 1 / 8;

/** The longest line of a CSV or JSON Lines file. */
export const MAX_LINE_BYTES = 2 ** 20;

/** The most columns of a table. */
export const MAX_COLUMNS = 10_000;

/** The most different keys among a JSON file's records. */
export const MAX_KEYS = 1000;

/** The most entities in a feed. The reader holds each file to it, and its callers all files together. */
export const MAX_ENTITIES = 100_000;

/** The longest name of an entity or a category. */
export const MAX_LABEL_LENGTH = 200;

/** The most unreadable rows in one file. Reading stops there, and the rest of the file is refused. */
export const MAX_REJECTIONS = 100_000;

export const sizeText = (bytes: number): string =>
  bytes >= 2 ** 20 ? `${withCommas(bytes / 2 ** 20)} MiB` : `${Math.round(bytes)} bytes`;

export const FILE_TOO_LARGE = `it is over the limit of ${sizeText(MAX_FILE_BYTES)}; split it`;
