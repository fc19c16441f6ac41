import type { Feed } from '../../feed/feed.js';
import { logChoose } from '../../feed/lists.js';
import { counted } from '../../feed/words.js';

/** A trait is named only if chance would show one as striking this rarely, over all the traits tried. */
const SIGNIFICANCE = 0.01;
const LEAST_SHARE = 0.8;

/** The chance that `drawn` of `total` include `hits` or more of the `marked` ones. */
function hypergeometricTail(total: number, marked: number, drawn: number, hits: number): number {
  let term = Math.exp(logChoose(marked, hits) + logChoose(total - marked, drawn - hits) - logChoose(total, drawn));
  let sum = 0;
  for (let k = hits; k <= Math.min(marked, drawn); k++) {
    sum += term;
    term *= ((marked - k) * (drawn - k)) / ((k + 1) * (total - marked - drawn + k + 1));
  }
  return sum;
}

function countTraits(rows: Feed['table']): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { attributes } of rows) {
    for (const [column, value] of Object.entries(attributes)) {
      if (value !== '') counts.set(`${column} = ${value}`, (counts.get(`${column} = ${value}`) ?? 0) + 1);
    }
  }
  return counts;
}

/** What some entities have in common in the entity table, where chance would not produce it. */
export function commonTrait(feed: Feed, entities: readonly string[]): string | undefined {
  const rows = entities.flatMap((entity) => feed.rowOf(entity) ?? []);
  if (rows.length < 2 || rows.length < LEAST_SHARE * entities.length) return undefined;
  const everywhere = countTraits(feed.table);
  const tried = [...everywhere.values()].filter((count) => count >= LEAST_SHARE * rows.length).length;
  const [best] = [...countTraits(rows)]
    .filter(([, hits]) => hits >= LEAST_SHARE * rows.length)
    .map(([trait, hits]) => {
      const marked = everywhere.get(trait) ?? hits;
      return { trait, hits, marked, chance: hypergeometricTail(feed.table.length, marked, rows.length, hits) };
    })
    .sort((a, b) => a.chance - b.chance);
  if (!best || best.chance * tried > SIGNIFICANCE) return undefined;
  const affected = counted(entities.length, feed.settings.words.entity);
  const share = best.hits === entities.length ? `All ${affected}` : `${best.hits} of the ${affected}`;
  return `${share} have ${best.trait}, which ${best.marked} of the ${feed.table.length} in the table have.`;
}
