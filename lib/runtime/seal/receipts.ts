import { OutOfSessionCounter } from '../../feed/out-of-session.js';
import { addRows, noRows } from '../../feed/rows.js';
import { MINUTE } from '../../feed/time.js';
import { readDocuments } from '../store/documents.js';
import { INBOX, listsIn, orderOf, type Receipt } from '../store/inbox.js';
import { countedIn } from '../store/state.js';
import type { SealTransaction } from './transaction.js';

/** A transaction takes 100 items, and each minute of uploads is one, as is each session's index. */
const MOST = { items: 1000, minutes: 40, days: 2 };

/** Counts each delivery once, and passes on what was wrong with its file. */
export async function takeReceipts(transaction: SealTransaction): Promise<void> {
  const { runtime, commit, uploads } = transaction;
  const waiting = await runtime.store.query(INBOX.receipts, { limit: MOST.items });
  const minutes = [...new Set(waiting.map((item) => orderOf(item)[0]))].slice(0, MOST.minutes);
  const items = waiting.filter((item) => minutes.includes(orderOf(item)[0]));
  if (items.length === 0) return;
  if (items.length < waiting.length || items.length === MOST.items) {
    transaction.more = true;
    uploads.countedTo = minutes[minutes.length - 1] * MINUTE;
  }
  transaction.take(items);

  const [lists, documents] = await Promise.all([
    listsIn<Receipt>(runtime, items),
    readDocuments(runtime, minutes.map(countedIn)),
  ]);
  const counted = documents.map(({ value }) => new Set(value));
  const counts = { ...noRows(), files: 0 };
  const strays = new OutOfSessionCounter(runtime.feed);
  for (const [i, receipts] of lists.entries()) {
    const ids = counted[minutes.indexOf(orderOf(items[i])[0])];
    for (const {
      id,
      uploaded,
      bytes,
      delay,
      aside,
      continues,
      outside = [],
      outOfSession = 0,
      rejected = 0,
      violations = [],
    } of receipts) {
      if (ids.has(id)) continue;
      ids.add(id);
      for (const violation of violations) uploads.unusable(violation);
      if (aside) continue;
      if (!continues) {
        uploads.arrive(uploaded, bytes, delay);
        counts.files++;
      }
      // Rows around an earlier session are history being uploaded, and no news of this one.
      for (const [day, entities] of outside) if (day >= transaction.session.day) strays.merge(day, entities);
      if (outOfSession + rejected > 0)
        addRows(counts, { ...noRows(), rows: outOfSession + rejected, outOfSession, rejected });
    }
  }
  for (const [i, minute] of minutes.entries())
    commit.set(countedIn(minute), [...counted[i]], runtime.store.traits.redelivery);
  for (const [day] of strays.byDay.sort(([a], [b]) => a - b).slice(0, MOST.days)) {
    const index = await transaction.indexOn(day);
    strays.merge(day, index.outOfSession ?? []);
    index.outOfSession = strays.takeThrough(day);
  }
  await transaction.count(counts);
}
