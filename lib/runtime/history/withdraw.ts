import { periodAt, type Session } from '../../feed/calendar.js';
import { groupBy, sum } from '../../feed/lists.js';
import { endOf, sessionOn } from '../../feed/schedule.js';
import { type Delivery, deliveriesById, gather, originOf, sizeOf } from '../../records/batch.js';
import { decodeBatches, encodeBatch } from '../../records/bytes.js';
import type { Intake } from '../../replay/intake.js';
import type { Runtime } from '../ports.js';
import { beginSeal } from '../seal/seal.js';
import { getBlobs, putStowed, stow, valuesOf } from '../store/blobs.js';
import { INBOX, orderOf } from '../store/inbox.js';
import { everyShard } from '../store/sessions.js';

/**
 * Deletes the rows that a rewritten file no longer has, from the held sessions and the inbox. Those of the periods that it
 * still has are replaced in the usual way. It changes blobs in place, so the store must be staged.
 */
export async function withdrawRows(runtime: Runtime, intake: Intake): Promise<void> {
  const { feed, store } = runtime;
  const ranges = new Map(intake.notes.rewritten.map(({ origin, ...range }) => [origin, range]));
  if (ranges.size === 0) return;
  const transaction = await beginSeal(runtime, runtime.clock.now());
  const { state, commit } = transaction;

  const keeperFor = (session: Session) => {
    const fresh = intake.batchOn(session.day);
    const origins = fresh.deliveries.map(originOf);
    const present = new Set(
      Array.from(fresh.time, (time, row) => `${origins[fresh.delivery[row]]} ${periodAt(session, time)}`),
    );
    const stays = (delivery: Delivery | undefined, time: number) => {
      const range = delivery && ranges.get(originOf(delivery));
      return (
        !range ||
        time < range.from ||
        time >= range.through ||
        present.has(`${originOf(delivery)} ${periodAt(session, time)}`)
      );
    };
    /** The same value without the withdrawn rows, if it has any. */
    return (bytes: Buffer | undefined) => {
      const batches = bytes ? decodeBatches(feed, bytes) : [];
      const deliveries = deliveriesById(batches);
      const kept = gather(
        batches,
        feed,
        (batch, row) => stays(batch.deliveries[batch.delivery[row]], batch.time[row]),
        ({ delivery, time }) => stays(deliveries.get(delivery), time),
      );
      return sizeOf(kept) < sum(batches.map(sizeOf)) ? encodeBatch(feed, kept) : undefined;
    };
  };

  for (const day of state.held ?? []) {
    const session = sessionOn(feed, day);
    if (![...ranges.values()].some(({ from, through }) => from < endOf(session) && through > session.starts[0]))
      continue;
    const keep = keeperFor(session);
    const { segments } = await transaction.indexOn(day);
    const ids = segments.flatMap(([id]) => everyShard(state.shards).map((shard) => `${id}/${shard}`));
    for (const [i, bytes] of (await getBlobs(runtime, ids)).entries()) {
      const kept = keep(bytes);
      if (!kept) continue;
      commit.addBlob(ids[i], kept);
      state.reviseFrom = Math.min(state.reviseFrom ?? Infinity, day);
    }
  }
  for (const [day, items] of groupBy(await store.query(INBOX.records), (item) => orderOf(item)[1])) {
    const keep = keeperFor(sessionOn(feed, day));
    for (const [i, bytes] of (await valuesOf(runtime, items)).entries()) {
      const kept = keep(bytes);
      if (kept?.length === 0) await store.delete([items[i]]);
      else if (kept) await putStowed(runtime, [stow(runtime, { pk: items[i].pk, sk: items[i].sk }, kept)]);
    }
  }
  await transaction.apply();
}
