import type { ReferenceRow } from '../../feed/rows.js';
import type { Runtime } from '../ports.js';
import type { StoredSession } from '../results/session.js';
import { writeViolations } from '../results/write.js';
import { INBOX, listsIn, orderOf } from '../store/inbox.js';
import { sortable } from '../store/items.js';
import type { HourlyTransaction } from './transaction.js';

/** The earliest day up to `closed` that reference rows wait for. */
export async function lateReferenceDay({ store }: Runtime, closed: number): Promise<number | undefined> {
  const [item] = await store.query(INBOX.reference, { to: sortable(closed + 1), limit: 1 });
  return item && orderOf(item)[0];
}

/** Takes the reference rows that wait for a session. */
export async function takeReference({ runtime, commit }: HourlyTransaction, day: number): Promise<ReferenceRow[]> {
  const items = await runtime.store.query(INBOX.reference, { from: sortable(day), to: sortable(day + 1) });
  commit.delete(items);
  return (await listsIn<ReferenceRow>(runtime, items)).flat();
}

/** Compares a closed session with reference rows that came after its close. */
export async function checkLateReference(
  transaction: HourlyTransaction,
  stored: StoredSession,
  rows: readonly ReferenceRow[],
): Promise<void> {
  const { session, record } = stored;
  const checked = transaction.processor.crossCheck(session, record, rows);
  if (!checked) return;
  transaction.alerts.push(...checked.alerts);
  await writeViolations(transaction.runtime, session, 'reference', record.violations);
  await transaction.keep(stored);
}
