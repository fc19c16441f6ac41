import { isDeepStrictEqual } from 'node:util';
import { symbolKey } from '../../engine/monitor/reference.js';
import type { ReferenceRow } from '../../feed/rows.js';
import type { StoredSession } from '../results/session.js';
import { writeViolations } from '../results/write.js';
import { INBOX, listsIn } from '../store/inbox.js';
import { queryItems, sortable } from '../store/table.js';
import type { Step } from './step.js';

const bySymbol = (rows: readonly ReferenceRow[]) => new Map(rows.map((row) => [symbolKey(row.symbol), row]));

/** Compares a closed session with the reference rows that wait for it. Returns whether any of them was news. */
export async function crossCheck(step: Step, { session, record }: StoredSession): Promise<boolean> {
  const { cloud, monitor, overrides } = step;
  const items = await queryItems(cloud, INBOX.reference, {
    from: sortable(session.day),
    to: sortable(session.day + 1),
  });
  step.taken.push(...items);
  const known = bySymbol(record.reference);
  const arrived = bySymbol((await listsIn<ReferenceRow>(cloud, items)).flat());
  const news = [...arrived].filter(([symbol, row]) => !isDeepStrictEqual(known.get(symbol)?.values, row.values));
  // Of a session that was never watched there is nothing to compare.
  if (!record.days || news.length === 0) return false;

  const outcome = monitor.crossCheck(
    session,
    record.days,
    news.map(([, row]) => row),
    overrides,
  );
  const untouched = new Set(outcome.unreferenced);
  record.violations = [
    ...record.violations.filter(({ entity }) => untouched.has(entity)),
    ...outcome.glitches,
    ...outcome.explained,
  ];
  record.reference = [...new Map([...known, ...news]).values()];
  record.incidents.push(...outcome.incidents);
  step.alerts.push(...outcome.alerts);
  await writeViolations(cloud, session, 'reference', record.violations);
  return true;
}
