// Many suspects together count sooner than one.
import type { Feed } from '../../feed/feed.js';
import { groupBy, logChoose, median, sum } from '../../feed/lists.js';
import { presetOf } from '../presets/preset.js';
import type { Episode, Symptom } from './episode.js';
import { gravePeriods, Pooling } from './thresholds.js';

/** How many of a feed's entities make a fault shared. */
export const fewestShared = (live: number): number =>
  Math.min(live, Math.max(Pooling.fewest, Math.ceil(Pooling.share * live)));

export interface PoolingContext {
  feed: Feed;
  time: number;
  live: number;
  /** Whether two times are within some periods of each other. */
  isWithin(a: number, b: number, periods: number): boolean;
  /** Whether most entities' ranges in a field were wide at a time, as they are on news. */
  isMoving(field: string, time: number): boolean;
}

/** Picks, from the episodes of one symptom and field, those that are together a fault. */
type Pool = (episodes: Episode[], context: PoolingContext) => Episode[];

/** Breaches are never chance, so enough of them in one period are a fault. */
const breaches: Pool = (episodes, { live }) => (episodes.length >= fewestShared(live) ? episodes : []);

/** Runs that began together, and are together less likely than any such set of entities would be by chance. */
const runs: Pool = (episodes, { feed, live, isWithin }) => {
  const fewest = Math.max(2, fewestShared(live));
  if (episodes.length < fewest) return [];
  const gain = ({ state, evidence }: Episode) => (state === 'faulty' ? Pooling.evidence : evidence - Pooling.lull);
  const reach = Math.floor(gravePeriods(feed) / Pooling.onsetsInGrave);
  let best = { score: +Pooling.evidence, members: [] as Episode[] };
  for (const since of new Set(episodes.map((episode) => episode.since))) {
    const members = episodes.filter((episode) => isWithin(episode.since, since, reach));
    const score = sum(members.map(gain)) - logChoose(Math.max(live, members.length), members.length) / Math.LN10;
    if (members.length >= fewest && score > best.score) best = { score, members };
  }
  return best.members;
};

/** Entities that rest at one value may share a source, and then are one witness. */
const repeats: Pool = (episodes, context) => {
  const sources = groupBy(episodes, ({ observed }) => observed);
  const witnesses = [...sources.values()].map((same) => same.reduce((a, b) => (a.key < b.key ? a : b)));
  return runs(witnesses, context).flatMap(({ observed }) => sources.get(observed) ?? []);
};

/** Steps that much of the feed has just taken, with no wide ranges to show that they are real. */
const steps: Pool = (episodes, { feed, time, live, isWithin, isMoving }) => {
  const fresh = episodes.filter(({ since }) => isWithin(since, time, 1));
  if (fresh.length < Math.max(Pooling.fewest, Pooling.stepShare * live)) return [];
  const isNews = presetOf(feed).news && fresh.some(({ field, since }) => isMoving(field, since));
  return isNews ? [] : fresh;
};

/** Amounts that are off together by more than a holiday or the weather does. */
const drifts: Pool = (episodes, { feed, live }) => {
  const members = episodes.filter(({ state, evidence }) => state === 'faulty' || evidence >= Pooling.driftEvidence);
  if (members.length < Math.max(2, Math.min(live, Pooling.driftFewest), Pooling.driftShare * live)) return [];
  const { low, high } = presetOf(feed).sharedDrift;
  const ratio = median(members.map(({ observed }) => observed));
  return ratio <= low || ratio >= high ? members : [];
};

const POOLS: Partial<Record<Symptom, Pool>> = {
  missing: runs,
  frozen: repeats,
  zero: runs,
  replayed: runs,
  empty: (episodes, context) => (episodes[0].check === 'missing' ? breaches : runs)(episodes, context),
  invalid: breaches,
  duplicate: breaches,
  shift: steps,
  low: drifts,
  high: drifts,
};

/** Round numbers in one field say nothing of another's, so an entity's fields add up. Most symptoms are not so. */
function acrossFields(episodes: readonly Episode[]): Episode[][] {
  const coarse = episodes.filter(({ symptom }) => symptom === 'precision');
  return [...groupBy(coarse, ({ entity }) => entity).values()].filter(
    (fields) => fields.length > 1 && sum(fields.map(({ evidence }) => evidence)) >= Pooling.acrossFields,
  );
}

/** The groups, among episodes that are in no incident, that are each a fault together. */
export function pool(episodes: readonly Episode[], context: PoolingContext): Episode[][] {
  const alike = groupBy(episodes, ({ key, entity }) => key.slice(entity.length));
  const groups = [...alike.values()].map((some) => POOLS[some[0].symptom]?.(some, context) ?? []);
  const pooled = new Set(groups.flat());
  return [...groups.filter(({ length }) => length > 0), ...acrossFields(episodes.filter((one) => !pooled.has(one)))];
}
