import { sameValues } from '../engine/entity/fill.js';
import { OUT_OF_HOURS, OUT_OF_ORDER, type PolicyOf } from './policies.js';
import { change, flag, type Row } from './row.js';

function treat(row: Row, check: string, policyOf: PolicyOf): void {
  const policy = policyOf(check);
  if (policy === 'flag') flag(row, check);
  else if (policy !== 'keep') change(row, policy, check, policy === 'reorder' ? row.values : undefined);
}

const isCopy = (a: Row, b: Row): boolean => sameValues(a.values, 0, b.values, 0, a.values.length);

/** Of rows with one key the last has the say, as it has for the monitor. Its first copy stands for it. */
function treatRepeats(repeats: Row[], policyOf: PolicyOf): void {
  const firsts = new Map<string, Row>();
  for (const row of repeats) {
    const text = row.values.join();
    if (firsts.has(text)) treat(row, 'duplicate', policyOf);
    else firsts.set(text, row);
  }
  if (firsts.size === 1) return;
  for (const row of firsts.values()) {
    // Which version is right is not known, so a flag goes on each.
    if (!isCopy(row, repeats[repeats.length - 1]) || policyOf('restated') === 'flag') treat(row, 'restated', policyOf);
  }
}

/** Takes one entity's rows of a session, by file and line, and returns them by time with their keys' faults treated. */
export function orderRows(delivered: Row[], policyOf: PolicyOf): Row[] {
  for (const row of delivered) if (row.outOfSession) treat(row, OUT_OF_HOURS, policyOf);
  if (delivered.every((row, i) => i === 0 || row.time > delivered[i - 1].time)) return delivered;
  const rows = delivered.toSorted((a, b) => a.time - b.time);
  for (let first = 0, end = 1; end <= rows.length; end++) {
    if (rows[end]?.time === rows[first].time) continue;
    if (end - first > 1) treatRepeats(rows.slice(first, end), policyOf);
    first = end;
  }
  let latest = delivered[0];
  for (const row of delivered) {
    if (row.dropped) continue;
    if (row.file === latest.file && row.time < latest.time) treat(row, OUT_OF_ORDER, policyOf);
    else latest = row;
  }
  return rows;
}
