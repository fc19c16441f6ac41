import { unreadable } from '../../engine/entity/fill.js';
import { StandingRecords } from '../../engine/uploads/after-seal.js';
import type { Session } from '../../feed/calendar.js';
import { periodAt } from '../../feed/calendar.js';
import { noRows } from '../../feed/rows.js';
import { endOf, sessionOn } from '../../feed/schedule.js';
import { HOUR } from '../../feed/time.js';
import { between, byPrecedence, gather, originOf, type RecordBatch, sizeOf, timesOf } from '../../records/batch.js';
import { encodeByShard } from '../../records/bytes.js';
import { latestVersions, RowsMet, without } from '../../records/versions.js';
import type { Item } from '../ports.js';
import { batchesIn, INBOX, orderOf } from '../store/inbox.js';
import { sortable } from '../store/items.js';
import { addRecords, everyShard, inHandfuls, readRecords } from '../store/sessions.js';
import type { SealTransaction } from './transaction.js';

/** A large batch holds up to 50,000 rows, and a small one a few hundred. */
const MOST = { items: 200, large: 8 };

const groupOf = (item: Item): string => {
  const [time, day] = orderOf(item);
  return `${Math.floor(time / HOUR)} ${day}`;
};

/** The waiting items of one hour: the latest, so that a flood of history delays no news. */
async function nextGroup(transaction: SealTransaction): Promise<Item[]> {
  const range = { to: sortable(transaction.state.sealedTo), limit: MOST.items, descending: true };
  const pages = await Promise.all([INBOX.records, INBOX.late].map((pk) => transaction.runtime.store.query(pk, range)));
  const waiting = pages.flat().sort((a, b) => orderOf(b)[0] - orderOf(a)[0]);
  let large = 0;
  const items = waiting.filter(
    (item) => groupOf(item) === groupOf(waiting[0]) && (!item.blob || ++large <= MOST.large),
  );
  transaction.more ||= items.length < waiting.length || items.length >= MOST.items;
  return items;
}

const inPrecedence = ({ deliveries, delivery, line }: RecordBatch): number[] =>
  Array.from(line.keys()).sort(
    (a, b) => byPrecedence(deliveries[delivery[a]], deliveries[delivery[b]]) || line[a] - line[b],
  );

/** The periods that a batch has rows in, in order. */
function periodsOf(session: Session, batch: RecordBatch): number[] {
  const periods = new Set(timesOf(batch).map((time) => periodAt(session, time)));
  return [...periods].sort((a, b) => a - b);
}

/** The stored rows of the periods that `arrived` has rows in, and of the entities or files that it has. */
async function rivalsOf(transaction: SealTransaction, session: Session, arrived: RecordBatch): Promise<RecordBatch[]> {
  const { runtime, state } = transaction;
  const periods = new Set(periodsOf(session, arrived));
  const starts = [...periods].map((period) => session.starts[period]);
  const entities = new Set([...arrived.entities, ...arrived.rejections.map(({ entity }) => entity)]);
  const files = new Set(arrived.deliveries.map(originOf));
  const isRival = (time: number, entity: string, origin?: number) =>
    periods.has(periodAt(session, time)) && (entities.has(entity) || origin === undefined || files.has(origin));
  const { segments } = await transaction.indexOn(session.day);
  const rivals: RecordBatch[] = [];
  for (const handful of inHandfuls(
    segments.filter(([, from, to]) => starts.some((start) => start >= from && start < to)),
  )) {
    const stored = await readRecords(runtime, handful, everyShard(state.shards));
    rivals.push(
      gather(
        stored,
        runtime.feed,
        ({ time, entities, entity, deliveries, delivery }, row) =>
          isRival(time[row], entities[entity[row]], originOf(deliveries[delivery[row]])),
        ({ time, entity }) => isRival(time, entity),
      ),
    );
  }
  return rivals;
}

/**
 * Compares rows whose period is already sealed with those that stand for it, and stores them if they change anything.
 * With `reports`, the next period reports them.
 */
export async function takeLatecomers(transaction: SealTransaction, reports: boolean): Promise<void> {
  const { runtime, state, uploads, commit } = transaction;
  const { feed } = runtime;
  const items = await nextGroup(transaction);
  if (items.length === 0) return;
  transaction.take(items);
  const session = sessionOn(feed, orderOf(items[0])[1]);
  const batches = await batchesIn(runtime, items);
  await transaction.countStrays(session, batches);
  const arrived = between(batches, feed, session.starts[0], endOf(session));
  const periods = periodsOf(session, arrived);
  if (periods.length === 0) return;

  const met = new RowsMet();
  const stored = met.sift(await rivalsOf(transaction, session, arrived), feed);
  const fresh = met.sift([arrived], feed);
  const [before, after] = [[stored], [stored, fresh]].map((all) => latestVersions(all, feed, session));
  const added = without(after, before, feed);
  if (sizeOf(added) === 0 && sizeOf(after) === sizeOf(before)) return;

  const standing = new StandingRecords(feed.width);
  const judge = ({ time, entities, entity, values }: RecordBatch, row: number) =>
    standing.take(`${periodAt(session, time[row])} ${entities[entity[row]]}`, values, row);
  for (const row of inPrecedence(before)) judge(before, row);
  // A replay counts its unreadable rows as it reads them.
  const rejected = reports ? added.rejections.length : 0;
  const counts = { ...noRows(), rows: added.time.length + rejected, rejected };
  for (const row of inPrecedence(added)) {
    const kind = judge(added, row);
    const [, file, uploaded] = added.deliveries[added.delivery[row]];
    const record = { entity: added.entities[added.entity[row]], time: added.time[row], file, line: added.line[row] };
    counts[kind]++;
    if (reports && uploads.afterSeal(session, kind, record, uploaded)) transaction.measure('ingestedLate', 1);
  }
  for (const rejection of reports ? added.rejections : [])
    uploads.unusable({ ...unreadable(rejection), time: rejection.time, detected: rejection.time });
  await transaction.count(counts);

  const isHeld = state.held?.includes(session.day);
  if (isHeld) state.reviseFrom = Math.min(state.reviseFrom ?? Infinity, session.day);
  // Nothing would ever delete the rows of a session that is neither held nor due to expire.
  if (!isHeld && runtime.store.traits.sessionLifetime === undefined) return transaction.dropIndex(session.day);
  const id = `${commit.id}-late`;
  addRecords(commit, id, encodeByShard(feed, fresh, state.shards));
  const span = [session.starts[periods[0]], session.starts[periods[periods.length - 1] + 1]] as const;
  (await transaction.indexOn(session.day)).segments.push([id, ...span, true]);
}
