/** The most that one file may hold, before and after it is unpacked. */
export const MAX_FILE_BYTES = 2 ** 30;

/** The longest line of a text file. */
export const MAX_LINE_BYTES = 2 ** 20;

/** The most entities in a feed. The reader holds each file to it, and its callers all files together. */
export const MAX_ENTITIES = 100_000;

/** The most unreadable rows in one file. Reading stops there, and the rest of the file is refused. */
export const MAX_REJECTIONS = 100_000;
