import { clockOf, isSerial, splitStamp } from './dates.js';

// What a trimmed cell looks like. These recognise layouts and columns; reading is stricter.

export const isEpoch = (text: string): boolean => /^\d{9,19}(\.\d+)?$/.test(text);

export const isDate = (text: string): boolean => splitStamp(text)?.clockFrom === text.length;

export const isClock = (text: string): boolean => text.includes(':') && clockOf(text) !== null;

/** A date with a time of day, as text or as a spreadsheet's number. */
export const isStamp = (text: string): boolean =>
  (splitStamp(text)?.clockFrom ?? text.length) < text.length || (text.length > 9 && isSerial(text));

export const isTime = (text: string): boolean => isEpoch(text) || isDate(text) || isStamp(text);
