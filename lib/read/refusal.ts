import { cut } from '../feed/words.js';

/** Ends the reading of a file. The message completes "The file is refused: ...". */
export class Refusal extends Error {}

/** Ends the reading of a file that turns out to hold something other than the feed. */
export class NotData extends Refusal {}

const EXCERPT_LENGTH = 80;

/** A copy that does not keep alive the long text that it was cut from. */
export const detached = (text: string): string => Buffer.from(text).toString();

/** A file's text, fit to be shown in a message. */
export const excerpt = (text: string): string => detached(cut(text, EXCERPT_LENGTH)).replace(/\p{Cc}/gu, ' ');

/** A file can be read in two ways, and a setting must say which. */
export class Ambiguous extends Refusal {}
