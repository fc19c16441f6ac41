import { DAY } from '../../../feed/time.js';
import type { Value } from '../../numbers.js';

const NONE = '–';
const whole = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const precise = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 6 });
const rough = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

type Shown = Value | undefined;
const either = (format: Intl.NumberFormat) => (value: Shown) =>
  typeof value === 'number' ? (Math.abs(value) >= 1000 && format === rough ? whole : format).format(value) : NONE;

export const countText = either(whole);
export const roughText = either(rough);
export const compactText = either(compact);
export const numberText = (value: Shown): string => either(Math.abs(value ?? 0) >= 1e5 ? whole : precise)(value);
export const percentText = (share: Shown): string =>
  typeof share === 'number' ? `${rough.format(100 * share)}%` : NONE;
export const rangeText = (low: Shown, high: Shown, text = numberText): string =>
  typeof low === 'number' || typeof high === 'number' ? `${text(low)} to ${text(high)}` : NONE;

/** A file that could not be read may have no time at all. */
export const timeText = (time: Shown): string =>
  typeof time === 'number' ? new Date(time).toISOString().slice(0, 16).replace('T', ' ') : NONE;
export const clockText = (time: number): string => timeText(time).slice(11);
export const dayAt = (time: number): number => Math.floor(time / DAY);

export const spanText = (from: number, to: number): string =>
  from === to ? timeText(from) : `${timeText(from)} to ${dayAt(from) === dayAt(to) ? clockText(to) : timeText(to)}`;

/** One word of a POSIX shell. */
export const shellWord = (text: string): string =>
  /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
