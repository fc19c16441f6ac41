import { unreadable } from '../../engine/entity/fill.js';
import { StandingRecords } from '../../engine/uploads/after-seal.js';
import type { Session } from '../../feed/calendar.js';
import { periodAt } from '../../feed/calendar.js';
import { shardOf } from '../../feed/hash.js';
import { noRows } from '../../feed/rows.js';
import { HOUR } from '../../feed/time.js';
import { endOf, sessionOn } from '../schedule.js';
import { INBOX, orderOf, parcelsIn } from '../store/inbox.js';
import { between, byPrecedence, type Parcel, RowsMet } from '../store/parcel.js';
import { addRecords, inHandfuls, readRecords } from '../store/sessions.js';
import { type Item, queryItems, sortable } from '../store/table.js';
import type { Turn } from './turn.js';

/** A large parcel holds up to 50,000 rows, and a small one a few hundred. */
const MOST = { items: 200, large: 8 };

const groupOf = (item: Item): string => {
  const [time, day] = orderOf(item);
  return `${Math.floor(time / HOUR)} ${day}`;
};

/** The waiting items of one hour: the latest, so that a flood of history delays no news. */
async function nextGroup(turn: Turn): Promise<Item[]> {
  const range = { to: sortable(turn.state.sealedTo), limit: MOST.items, descending: true };
  const pages = await Promise.all([INBOX.records, INBOX.late].map((pk) => queryItems(turn.cloud, pk, range)));
  const waiting = pages.flat().sort((a, b) => orderOf(b)[0] - orderOf(a)[0]);
  let large = 0;
  const items = waiting.filter(
    (item) => groupOf(item) === groupOf(waiting[0]) && (!item.blob || ++large <= MOST.large),
  );
  turn.more ||= items.length < waiting.length || items.length >= MOST.items;
  return items;
}

function inPrecedence({ deliveries, delivery, line }: Parcel, wanted = (_row: number) => true): number[] {
  return Array.from(line.keys())
    .filter(wanted)
    .sort((a, b) => byPrecedence(deliveries[delivery[a]], deliveries[delivery[b]]) || line[a] - line[b]);
}

/** The periods that a parcel has rows in, in order. */
function periodsOf(session: Session, { time, rejections }: Parcel): number[] {
  const periods = new Set([...time, ...rejections.map((one) => one.time)].map((one) => periodAt(session, one)));
  return [...periods].sort((a, b) => a - b);
}

/** Judges rows whose period is already sealed against those that stand for it. */
export async function takeLatecomers(turn: Turn): Promise<void> {
  const { cloud, state, uploads } = turn;
  const { feed } = cloud;
  const items = await nextGroup(turn);
  if (items.length === 0) return;
  turn.taken.push(...items);
  const session = sessionOn(feed, orderOf(items[0])[1]);
  const parcels = await parcelsIn(cloud, items);
  await turn.countStrays(session, parcels);
  const arrived = between(parcels, feed, session.starts[0], endOf(session));
  const spans = periodsOf(session, arrived).map((period) => [session.starts[period], session.starts[period + 1]]);
  if (spans.length === 0) return;

  const index = await turn.indexOn(session.day);
  const segments = index.segments.filter(([, from, to]) => spans.some(([start]) => start >= from && start < to));
  const entities = [...arrived.entities, ...arrived.rejections.map(({ entity }) => entity)];
  const shards = [...new Set(entities.map((entity) => shardOf(entity, state.shards)))];
  const keyOf = (parcel: Parcel, row: number) =>
    `${periodAt(session, parcel.time[row])} ${parcel.entities[parcel.entity[row]]}`;
  const concerned = new Set(Array.from(arrived.time.keys(), (row) => keyOf(arrived, row)));
  const met = new RowsMet();
  const standing = new StandingRecords(feed.width);
  const judge = (parcel: Parcel, row: number) => standing.take(keyOf(parcel, row), parcel.values, row);
  for (const handful of inHandfuls(segments)) {
    for (const parcel of await readRecords(cloud, handful, shards)) {
      for (const rejection of parcel.rejections) met.isNewRejection(rejection);
      for (const row of inPrecedence(parcel, (one) => concerned.has(keyOf(parcel, one)))) {
        if (met.isNew(parcel, row)) judge(parcel, row);
      }
    }
  }

  const fresh = met.sift([arrived], feed);
  const counts = { ...noRows(), rows: fresh.time.length + fresh.rejections.length, rejected: fresh.rejections.length };
  if (counts.rows === 0) return;
  for (const row of inPrecedence(fresh)) {
    const kind = judge(fresh, row);
    const [, file, uploaded] = fresh.deliveries[fresh.delivery[row]];
    const record = { entity: fresh.entities[fresh.entity[row]], time: fresh.time[row], file, line: fresh.line[row] };
    counts[kind]++;
    if (uploads.afterSeal(session, kind, record, uploaded)) turn.measure('ingestedLate', 1);
  }
  for (const rejection of fresh.rejections)
    uploads.unusable({ ...unreadable(rejection), time: rejection.time, detected: rejection.time });
  const id = `${turn.commit.id}-late`;
  addRecords(feed, turn.commit, id, fresh, state.shards);
  index.segments.push([id, spans[0][0], spans[spans.length - 1][1], true]);
  await turn.count(counts);
}
