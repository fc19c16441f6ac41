import type { ReferenceRow } from '../../feed/rows.js';
import type { StoredSession } from '../results/session.js';
import { writeViolations } from '../results/write.js';
import { INBOX, listsIn } from '../store/inbox.js';
import { sortable } from '../store/items.js';
import type { HourlyTransaction } from './transaction.js';

/** Takes the reference rows that wait for a session. */
export async function takeReference({ runtime, commit }: HourlyTransaction, day: number): Promise<ReferenceRow[]> {
  const items = await runtime.store.query(INBOX.reference, { from: sortable(day), to: sortable(day + 1) });
  commit.delete(items);
  return (await listsIn<ReferenceRow>(runtime, items)).flat();
}

/** Compares a closed session with reference rows that came after its close. Returns whether any of them was news. */
export async function checkLateReference(
  transaction: HourlyTransaction,
  stored: StoredSession,
  rows: readonly ReferenceRow[],
): Promise<boolean> {
  const { session, record } = stored;
  const checked = transaction.processor.crossCheck(session, record, rows);
  if (!checked) return false;
  transaction.alerts.push(...checked.alerts);
  await writeViolations(transaction.runtime, session, 'reference', record.violations);
  await transaction.keep(stored);
  return true;
}
