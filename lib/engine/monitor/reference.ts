import type { Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { sum } from '../../feed/lists.js';
import type { ReferenceRow } from '../../feed/rows.js';
import { counted } from '../../feed/words.js';
import type { EntityDay } from '../entity/day.js';
import { fewestShared } from '../episodes/pooling.js';
import type { Violation } from '../findings.js';
import type { FeedFault } from '../incidents/feed-fault.js';
import { breachesOfReference, referenceRules, ruleFaults } from '../rules/agreement.js';
import { inOrder } from './order.js';

/** What earlier cross-checks left of one entity. Plain JSON. */
export interface ReferenceMemory {
  entity: string;
  /** The ratio of the feed to the reference that is known to hold. */
  adjustment: number;
  /** Another ratio that all fields showed the day before. */
  candidate?: number;
  /** The reference's values the day before, and whether they were already a repeat. */
  last: number[];
  flat: boolean;
}

/** A mismatch in this share of the compared entities is an incident. */
const WIDE_SHARE = 0.25;

/** Sources spell a share class as BRK.B, BRK-B or BRK/B. */
export const symbolKey = (symbol: string): string => symbol.toUpperCase().replace(/[-./_ ]/g, '.');

/** Type 4: each entity's daily totals against an independent source. */
export function crossCheck(
  feed: Feed,
  memory: readonly ReferenceMemory[],
  session: Session,
  days: readonly EntityDay[],
  rows: readonly ReferenceRow[],
) {
  const bySymbol = new Map(rows.map((row) => [symbolKey(row.symbol), row]));
  const memories = new Map(memory.map((one) => [one.entity, one]));
  const matched = new Set<ReferenceRow | undefined>();
  const unreferenced: string[] = [];
  const violations: Violation[] = [];
  for (const day of inOrder([...days])) {
    const row = bySymbol.get(symbolKey(feed.nameOf(day.entity))) ?? bySymbol.get(symbolKey(day.entity));
    if (!row) unreferenced.push(day.entity);
    else {
      matched.add(row);
      const found = [
        ...compare(feed, memories, session.starts[session.due], day, row),
        ...breachesOfReference(feed, session, day, row),
      ];
      violations.push(...found.filter(({ check }) => feed.isEnabled(check)));
    }
  }
  const mismatched = violations.filter(({ check }) => check === 'reference');
  const entities = [...new Set(mismatched.map(({ entity }) => entity))];
  const wide = Math.max(fewestShared(matched.size), WIDE_SHARE * matched.size, 1);
  const faults: FeedFault[] = ruleFaults(feed, session, violations, wide);
  if (entities.length >= wide) {
    faults.push({
      kind: 'reference',
      cause: 'mismatch',
      fields: [...new Set(mismatched.map(({ field }) => field))],
      advice: 'Compare the days in the report, under the reference.',
      severity: 'warning',
      since: session.starts[0],
      resolveAfterTicks: 0,
      entities,
      summary: `${entities.length} of ${counted(matched.size, feed.settings.words.entity)} disagree with the reference`,
      explanation: `One of the two sources is wrong or incomplete for ${session.date}.`,
      file: mismatched[0].file,
    });
  }
  const unmatchedSymbols = [...bySymbol.values()].filter((row) => !matched.has(row)).map(({ symbol }) => symbol);
  return { violations, faults, memory: [...memories.values()], unmatchedSymbols, unreferenced };
}

function compare(
  feed: Feed,
  memories: Map<string, ReferenceMemory>,
  time: number,
  { entity, totals }: EntityDay,
  row: ReferenceRow,
): Violation[] {
  const tolerance = feed.settings.reference.tolerancePercent / 100;
  const ruled = referenceRules(feed).map(({ field }) => field);
  // Sources write 0 for a value that they lack, and no ratio can be taken to it.
  const fields = Object.keys(totals).filter((field) => Math.abs(row.values[field]) > 0 && !ruled.includes(field));
  if (fields.length === 0) return [];
  const values = fields.map((field) => row.values[field]);
  const ratios = fields.map((field, i) => totals[field] / values[i]);
  const agrees = (ratio: number, target: number) => Math.abs(ratio / target - 1) <= tolerance;
  const allAgree = (target: number) => ratios.every((ratio) => agrees(ratio, target));
  const mean = sum(ratios) / ratios.length;

  const before = memories.get(entity);
  const flat = before?.last.length === values.length && values.every((value, i) => value === before.last[i]);
  const now: ReferenceMemory = { entity, adjustment: before?.adjustment ?? 1, last: values, flat: false };
  memories.set(entity, now);
  if (allAgree(now.adjustment)) return [];
  const shared = { entity, time, detected: time, type: 4, file: row.file, line: row.line } as const;
  const first = { field: fields[0], observed: totals[fields[0]], expected: values[0] };
  if (flat) {
    now.flat = true;
    const detail = 'a price flat in the reference: it repeats its last values while the feed moves';
    return before.flat ? [] : [{ ...shared, ...first, check: 'reference-flat', score: 3, detail }];
  }
  if (allAgree(1)) {
    now.adjustment = 1;
    return [];
  }
  if (ratios.every((ratio) => ratio > 0 && agrees(ratio, ratios[0]))) {
    // On the first day, several fields off by one ratio are enough. Later it must hold for two days.
    if (before ? before.candidate && allAgree(before.candidate) : fields.length > 1) {
      now.adjustment = mean;
      const detail = `the feed is ${mean.toPrecision(5)} times the reference: one of them is adjusted`;
      return [{ ...shared, ...first, check: 'reference-adjustment', score: 3, detail }];
    }
    now.candidate = mean;
  }
  return fields.flatMap((field, i) => {
    if (agrees(ratios[i], now.adjustment)) return [];
    const expected = values[i] * now.adjustment;
    const off = totals[field] / expected - 1;
    const leeway = Math.abs(expected) * tolerance;
    const range = { expected, low: expected - leeway, high: expected + leeway };
    const detail = `the daily ${field} is ${off > 0 ? '+' : ''}${(100 * off).toFixed(2)}% off the reference`;
    return {
      ...shared,
      check: 'reference',
      field,
      score: (3 * Math.abs(off)) / tolerance,
      observed: totals[field],
      ...range,
      detail,
    };
  });
}
