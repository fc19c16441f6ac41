import type { InputSettings } from '../feed/settings/input.js';
import { DAY, HOUR, MINUTE, SECOND } from '../feed/time.js';
import { isZone } from '../feed/zone.js';
import { memo } from './memo.js';

export type DateOrder = NonNullable<InputSettings['dateOrder']>;

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const MONTH = `(?:${MONTHS.join('|')})[a-z]{0,6}`;
const YEAR = '(?:\\d{4}|\\d{2})';

const DATE_FORMS = [
  '\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?',
  `\\d\\d?[-/.]\\d\\d?[-/.]${YEAR}`,
  '[12]\\d{7}',
  `\\d\\d?[-/. ]{0,2}${MONTH}[-/., ]{0,2}${YEAR}`,
  `${MONTH}[-. ]{1,2}\\d\\d?[-, ]{1,2}\\d{4}`,
  `\\d{4}[-/ ]${MONTH}[-/ ]\\d\\d?`,
];
const WEEKDAY = '(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?';
const STAMP = new RegExp(`^${WEEKDAY}(${DATE_FORMS.join('|')})(?:$|[T_, ] {0,3}(?=\\d))`, 'i');
const COMPACT_STAMP = /^((?:19|2[01])\d{6})(?=\d{4}$|\d{6}$)/;

/** The date that a text starts with, and where its time of day starts. */
export function splitStamp(text: string): { date: string; clockFrom: number } | undefined {
  const match = STAMP.exec(text) ?? COMPACT_STAMP.exec(text);
  return match ? { date: match[1], clockFrom: match[0].length } : undefined;
}

/** Whether a text starts with a date that could not be a plain number. */
export const isDateText = (text: string): boolean => STAMP.test(text) && !/^\d+$/.test(text);

/** The day of a calendar date, or NaN if there is no such date. */
function civilDay(year: number, month: number, dayOfMonth: number): number {
  const time = Date.UTC(year, month - 1, dayOfMonth);
  const exists = year >= 100 && month >= 1 && month <= 12 && new Date(time).getUTCDate() === dayOfMonth;
  return exists ? time / DAY : Number.NaN;
}

const yearOf = (text: string): number => Number(text) + (text.length > 2 ? 0 : Number(text) < 70 ? 2000 : 1900);

/** The day that a date from `splitStamp` means in each order; NaN where it means none. Most forms leave no doubt. */
export const readingsOf = memo((date: string): Record<DateOrder, number> => {
  const sure = (day: number) => ({ 'day-first': day, 'month-first': day, 'year-first': day });
  const parts = /^\d{8}$/.test(date)
    ? [date.slice(0, 4), date.slice(4, 6), date.slice(6)]
    : (date.toLowerCase().match(/\d+|[a-z]+/g) as string[]);
  const [a, b, c] = parts.map((part) => (/\d/.test(part) ? Number(part) : MONTHS.indexOf(part.slice(0, 3)) + 1));
  if (/^\d{4}/.test(parts[0])) return sure(civilDay(a, b, c));
  const year = yearOf(parts[2]);
  if (/\D/.test(parts[0])) return sure(civilDay(year, a, b));
  if (/\D/.test(parts[1])) return sure(civilDay(year, b, a));
  return {
    'day-first': civilDay(year, b, a),
    'month-first': civilDay(year, a, b),
    'year-first': parts[0].length === 2 && parts[2].length === 2 ? civilDay(yearOf(parts[0]), b, c) : Number.NaN,
  };
});

/** A time of day in milliseconds, with the offset or zone that was written after it. */
export interface Clock {
  readonly time: number;
  readonly offset?: number;
  readonly zone?: string;
}

const CLOCK = new RegExp(
  '^(?:(\\d\\d?)[:.-](\\d\\d)(?:[:.-](\\d\\d)(?:[.,:](\\d+))?)??|(\\d\\d)(\\d\\d)(\\d\\d)?)(?: ?([ap])\\.?m\\.?)?' +
    ' ?(?:(z|utc|gmt)?(?:([+-])(\\d\\d?):?(\\d\\d)?(?: utc)?)?|\\[?([a-z]+/[a-z_/]+)\\]?)$',
  'i',
);

export const clockOf = memo((text: string): Clock | null => {
  const match = CLOCK.exec(text.normalize('NFKC').trim());
  if (!match) return null;
  const [half, utc, sign, offsetHours, offsetMinutes = 0, zone] = match.slice(8);
  const [written, minute, second] = [1, 2, 3].map((group) => Number(match[group] ?? match[group + 4] ?? 0));
  const hour = half ? (written % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : written;
  const time = hour * HOUR + minute * MINUTE + second * SECOND + Math.floor(Number(`0.${match[4] ?? 0}`) * SECOND);
  if (minute > 59 || second > 59 || time > DAY || (half && written > 12)) return null;
  if (zone) return isZone(zone) ? { time, zone } : null;
  if (!sign) return utc ? { time, offset: 0 } : { time };
  const offset = Number(offsetHours) * HOUR + Number(offsetMinutes) * MINUTE;
  return offset > 14 * HOUR ? null : { time, offset: sign === '-' ? -offset : offset };
}, 100_000);

function twoDigits(text: string, at: number): number {
  const tens = text.charCodeAt(at) - 48;
  const ones = text.charCodeAt(at + 1) - 48;
  return tens >= 0 && tens <= 9 && ones >= 0 && ones <= 9 ? tens * 10 + ones : 99;
}

const COLON = 58;

/** The quick way for a text that ends in HH:MM or HH:MM:SS. Anything else gives -1. */
export function plainClock(text: string, from: number): number {
  const length = text.length - from;
  if (length !== 5 && (length !== 8 || text.charCodeAt(from + 5) !== COLON)) return -1;
  const hour = twoDigits(text, from);
  const minute = twoDigits(text, from + 3);
  const second = length === 8 ? twoDigits(text, from + 6) : 0;
  const valid = hour < 24 && minute < 60 && second < 60 && text.charCodeAt(from + 2) === COLON;
  return valid ? hour * HOUR + minute * MINUTE + second * SECOND : -1;
}

/** Milliseconds from seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by size. */
export function epochTime(count: number): number {
  if (count < 1e8) return Number.NaN;
  return Math.round(count < 1e11 ? count * 1e3 : count < 1e14 ? count : count < 1e17 ? count / 1e3 : count / 1e6);
}

/** Spreadsheets count days from 1899-12-30. */
export const SERIAL_OF_1970 = 25569;

export const isSerial = (text: string): boolean => /^[3-6]\d{4}([.,]\d+)?$/.test(text);

/** Milliseconds in a decimal number of days: to the minute if its digits allow that, or else to the second. */
export function timeOfDays(text: string): number {
  const [whole, fraction = ''] = text.split(/[.,]/);
  const time = Number(`${whole}.${fraction}`) * DAY;
  const minute = Math.round(time / MINUTE) * MINUTE;
  return Math.abs(time - minute) <= DAY / 10 ** fraction.length ? minute : Math.round(time / SECOND) * SECOND;
}
