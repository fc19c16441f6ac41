// Which rows stand when an event comes twice, or a file is uploaded again.

import { periodAt, type Session } from '../feed/calendar.js';
import type { Feed } from '../feed/feed.js';
import { STANDARD_INPUT } from '../feed/rows.js';
import {
  byPrecedence,
  type Delivery,
  deliveriesById,
  gather,
  originOf,
  type PlacedRejection,
  type RecordBatch,
} from './batch.js';

const isNew = (met: Set<string>, identity: string): boolean => met.size < met.add(identity).size;

/** Tells a row that is met again, through a repeated event or a retry, from one that was uploaded again. */
export class RowsMet {
  private readonly met = new Set<string>();

  /** The rows of some batches that are met for the first time. */
  sift(batches: readonly RecordBatch[], feed: Feed): RecordBatch {
    return gather(
      batches,
      feed,
      ({ deliveries, delivery, line, time, entities, entity }, row) =>
        isNew(this.met, `${deliveries[delivery[row]][0]} ${line[row]} ${time[row]} ${entities[entity[row]]}`),
      ({ delivery, line, reason, entity }) => isNew(this.met, `${delivery} ${line} ${reason} ${entity}`),
    );
  }
}

/**
 * The rows that stand: in each period, those of the latest version of each file that has rows there. Standard input is
 * a new export each time, so there an entity's rows replace its own alone.
 */
export function latestVersions(batches: readonly RecordBatch[], feed: Feed, session: Session): RecordBatch {
  const deliveries = deliveriesById(batches);
  const files = new Map<number, number>();
  const replaced = new Set<number>();
  for (const file of [...deliveries.values()].map(originOf)) {
    if (files.has(file)) replaced.add(file);
    else files.set(file, files.size);
  }
  if (replaced.size === 0) return batches.length === 1 ? batches[0] : gather(batches, feed);

  const latest = new Map<number | string, Delivery>();
  /** Notes a row's version, and says whether it is the latest so far. */
  const isLatest = (delivery: Delivery | undefined, time: number, entity: string): boolean => {
    if (!delivery || !replaced.has(originOf(delivery))) return true;
    const period = (files.get(originOf(delivery)) ?? 0) * (session.periods + 1) + periodAt(session, time);
    const scope = delivery[1] === STANDARD_INPUT ? `${period} ${entity}` : period;
    const rival = latest.get(scope);
    if (rival && rival[0] !== delivery[0] && byPrecedence(rival, delivery) > 0) return false;
    latest.set(scope, delivery);
    return true;
  };
  const row = ({ deliveries, delivery, time, entities, entity }: RecordBatch, at: number) =>
    isLatest(deliveries[delivery[at]], time[at], entities[entity[at]]);
  const rejection = ({ delivery, time, entity }: PlacedRejection) => isLatest(deliveries.get(delivery), time, entity);
  for (const batch of batches) {
    for (let at = 0; at < batch.time.length; at++) row(batch, at);
    batch.rejections.forEach(rejection);
  }
  return gather(batches, feed, row, rejection);
}

/**
 * The rows of `batch` that `other` lacks, where rows are the same if their file, entity, time and values are.
 * A row of `other` stands for `each` of them.
 */
export function without(batch: RecordBatch, other: RecordBatch, feed: Feed, each = 1): RecordBatch {
  const { width } = feed;
  const rowOf = ({ deliveries, delivery, time, entities, entity, values }: RecordBatch, at: number) =>
    `${originOf(deliveries[delivery[at]])}\n${entities[entity[at]]}\n${time[at]} ${Buffer.from(values.buffer, values.byteOffset + 8 * at * width, 8 * width).toString('latin1')}`;
  const rejectionOf = ({ entity, time, observed, reason }: PlacedRejection) =>
    [entity, time, observed, reason].join('\n');
  const counts = new Map<string, number>();
  const add = (identity: string, amount: number) => {
    const count = (counts.get(identity) ?? 0) + amount;
    counts.set(identity, count);
    return count;
  };
  for (let at = 0; at < other.time.length; at++) add(rowOf(other, at), each);
  for (const rejection of other.rejections) add(rejectionOf(rejection), each);
  return gather(
    [batch],
    feed,
    (_, at) => add(rowOf(batch, at), -1) < 0,
    (rejection) => add(rejectionOf(rejection), -1) < 0,
  );
}
