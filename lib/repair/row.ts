import type { Feed } from '../feed/feed.js';
import type { Policy } from '../feed/settings/repair.js';

/** A record on its way to the cleaned copy. */
export interface Row {
  /** The start of its period, if it is in session. */
  readonly time: number;
  /** Its own time. */
  readonly stamp: number;
  readonly outOfSession: boolean;
  /** Its session. */
  readonly day: number;
  /** Empty for a row that `fill` made up. */
  readonly file: string;
  readonly line: number;
  values: readonly number[];
  /** The checks that it is flagged by. */
  flags?: string[];
  /** It breaks a hard rule, so nothing is worked out from it. */
  invalid?: boolean;
  /** What has been done to it, in order. */
  changes?: Change[];
  dropped?: boolean;
}

export interface Change {
  readonly policy: Policy;
  readonly check: string;
  /** Its values before and after. A row that was made up has none before, and one that was removed none after. */
  readonly before?: readonly number[];
  readonly after?: readonly number[];
}

/** What a correction proposes: new values for some rows, or the reason to leave them alone. */
export type Proposal = { edits: { row: Row; values: number[] }[] } | { declined: string } | 'wait';

export function flag(row: Row, check: string): void {
  if (!row.flags?.includes(check)) row.flags = [...(row.flags ?? []), check];
}

/** Gives a row new values or, without any, removes it. */
export function change(row: Row, policy: Policy, check: string, after?: readonly number[]): void {
  if (row.dropped) return;
  const before = row.values.length > 0 ? row.values : undefined;
  row.changes = [...(row.changes ?? []), { policy, check, before, after }];
  if (after) row.values = after;
  else row.dropped = true;
}

export const isUsable = (row: Row): boolean => !row.dropped && !row.invalid && !row.outOfSession;

/** The place of the first row at or after a time. */
export function placeOf(rows: readonly Row[], time: number): number {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (rows[middle].time < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const rowsWithin = (rows: readonly Row[], from: number, to: number): Row[] =>
  rows.slice(placeOf(rows, from), placeOf(rows, to));

/** The nearest usable rows before and after a stretch of time. */
export function neighboursOf(rows: readonly Row[], from: number, to: number): [Row | undefined, Row | undefined] {
  let [before, after] = [placeOf(rows, from) - 1, placeOf(rows, to)];
  while (before >= 0 && !isUsable(rows[before])) before--;
  while (after < rows.length && !isUsable(rows[after])) after++;
  return [rows[before], rows[after]];
}

/** Whether the feed was closed between two rows, so that one says little about the other. */
export const closedBetween = ({ calendar }: Feed, a: Row, b: Row): boolean =>
  a.day !== b.day && !calendar.neverCloses && calendar.session(a.day)?.due !== 1;

/** A level and the fields that follow it are corrected together. The level comes first. */
export function familyOf({ fields }: Feed, name: string): number[] {
  const field = fields.find((candidate) => candidate.name === name && candidate.type !== 'category');
  if (!field) return [];
  const leader = field.follows ?? field.name;
  const members = [...fields.filter((f) => f.name === leader), ...fields.filter((f) => f.follows === leader)];
  return members.map(({ index }) => index);
}

/** Rids a sum or a quotient of the noise of binary arithmetic. */
export const tidy = (value: number): number => Number(value.toPrecision(14));
