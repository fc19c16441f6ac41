import type { Feed } from '../../feed/feed.js';
import { inOrder } from '../monitor/order.js';
import type { Carried } from '../tally.js';
import { MEASURES } from './measures.js';
import { summarisedFields } from './summariser.js';
import { SummaryLayout } from './summary.js';

/** The fading sum of past summaries, by hour of the day. Plain JSON. */
export type Ideals = Record<number, number[]>;

/** Where a distance comes from: names with their shares, the largest first. */
export interface Sources {
  fields: [name: string, share: number][];
  entities: [id: string, share: number][];
}

const NAMED = 10;

function largest(parts: [string, number][]): [string, number][] {
  const positive = parts.filter(([, part]) => part > 0).sort((a, b) => b[1] - a[1]);
  const total = positive.reduce((sum, [, part]) => sum + part, 0);
  return positive.slice(0, NAMED).map(([name, part]) => [name, Number((part / total).toPrecision(3))]);
}

/** An hour's distance from its ideal, if both have records, and a way to add the hour to that ideal afterwards. */
export function measureHour(
  feed: Feed,
  measure: keyof typeof MEASURES,
  ideals: Ideals,
  slot: number,
  summaries: Carried[],
) {
  const fields = summarisedFields(feed);
  const layout = new SummaryLayout(fields.length);
  // In a fixed order, so that rounding does not depend on the shards.
  const parts = inOrder(summaries).filter(({ values }) => values.length === layout.size);
  const hour = new Array<number>(layout.size).fill(0);
  for (const { values } of parts) for (let i = 0; i < layout.size; i++) hour[i] += values[i] as number;
  const ideal = ideals[slot]?.length === layout.size ? ideals[slot] : undefined;
  const retention = 1 - 1 / feed.settings.adaptive.memorySessions;
  const learn = () => {
    if (hour[0] > 0) ideals[slot] = hour.map((value, i) => value + retention * (ideal?.[i] ?? 0));
  };
  if (!ideal || hour[0] === 0) return { learn };
  const { value, byField, partOf } = MEASURES[measure](layout, hour, ideal);
  const sources: Sources = {
    fields: largest(byField.map((part, i) => [fields[i].name, part])),
    entities: largest(parts.map(({ entity, values }) => [entity, partOf(values as number[])])),
  };
  return { learn, distance: { value, sources } };
}
